"""Corrections, suggestions and synonyms."""

import random
from collections import Counter
from itertools import product

import pytest
from indexes import ids, texts
from rapidfuzz.distance import OSA

import indexer


@pytest.fixture(scope="module")
def index():
    rows = {
        "Harry Potter": "A wizard must receive his letter; call loop.create_task in sqlite3.",
        "Photography for Beginners": "Photos and photons. A photo of a cat in 1984.",
        "Letters": "The latter letter came by phone.",
    }
    return indexer.build(
        {"doc_id": t, "title": t, "text": text, "shelf": "Fiction"} for t, text in rows.items()
    )


@pytest.mark.parametrize(
    ("query", "corrected"),
    [
        ("wizrad", "wizard"),
        ("Recieve the leter", "receive the letter"),
        ("harrypotter", "harry potter"),
        ("harrypotter AND wizzard", '"harry potter" AND wizard'),
        ("title:poter", "title:potter"),
        ("wizrad's", "wizard's"),
        ("loop.createt_ask", "loop.create_task"),
        ("reeceive", "receive"),
        ("sqliet3", "sqlite3"),
    ],
)
def test_corrected(index, query, corrected):
    results = index.search(query)
    assert (results.query, results.corrected) == (query, corrected)
    assert results[0].doc_id == "Harry Potter"
    assert index.search(query, correct=False).corrected is None


@pytest.mark.parametrize(
    "query",
    [
        "latter",
        "wizards",
        '"wizrad"',
        "wizrad*",
        "cat -wizrad",
        "1985",
        "sqlite4",
        "car",
        "shelf:fictoin",
        "zzzzqqqq",
    ],
)
def test_left_alone(index, query):
    assert index.search(query).corrected is None


@pytest.mark.parametrize(
    ("analyzer", "text", "word", "typo"),
    [
        ("english", "a horse", "house", "hosre"),
        ("english", "be serious", "Nervous", "serios"),
        ("plain", "some where", "somewhere", "wehre"),
        ("french", "le poisson", "poison", "poissno"),
    ],
)
def test_a_real_word_that_the_index_lacks_is_left_alone(analyzer, text, word, typo):
    index = texts(text, analyzer=analyzer)
    assert index.search(word).corrected is None
    assert index.search(typo).corrected == text.split()[1]


def test_a_name_is_not_changed_to_a_word_that_is_only_somewhat_like_it():
    index = texts("Fortunata", *["fortunate, going to the porch"] * 300)
    assert index.search("Fortunata golang pytorch").corrected is None


def test_a_name_run_into_its_number_is_found_apart():
    index = texts("an iPhone 15 in 10 kg boxes", "16 of 11 kgs")
    assert index.search("iphone15 10kg").corrected == "iphone 15 10 kg"
    assert index.search("iphone16 11kg").corrected is None


def test_a_word_that_the_index_all_but_lacks_is_searched_with_its_correction():
    results = texts("recieve", *["receive"] * 300).search("recieve")
    assert (results.corrected, results.total) == ("receive recieve", 301)


def test_a_misspelling_with_the_right_stem_is_named_too():
    index = texts("it occurred, considerable")
    assert index.search("occured").corrected == "occurred"
    assert index.search("occurring considerably").corrected is None


def test_no_near_word_is_missed():
    chance = random.Random(5)
    words = {"".join(chance.choices("bcdfghklmnжц", k=chance.randint(3, 6))) for _ in range(2500)}
    words |= {"b" * n for n in range(57, 67)}
    surface_forms = texts(" ".join(words), analyzer="plain")._searcher.engine.surface_forms
    for word in [*chance.sample(sorted(words), 40), "b" * 58, "b" * 60]:
        for edits in 1, 2:
            expected = {
                other: d for other in words if 0 < (d := OSA.distance(word, other)) <= edits
            }
            assert surface_forms.neighbours(word, edits) == expected


def test_the_commonest_words_with_a_prefix():
    chance = random.Random(6)
    words = ["".join(chance.choices("bcd", k=chance.randint(1, 5))) for _ in range(2000)]
    surface_forms = texts(" ".join(words), analyzer="plain")._searcher.engine.surface_forms
    ranked = sorted(Counter(words).items(), key=lambda item: (-item[1], item[0]))
    for prefix, most in product(["", "b", "cd", "x"], [0, 1, 7, 500]):
        expected = [item for item in ranked if item[0].startswith(prefix)][:most]
        assert list(surface_forms.starting_with(prefix, most).items()) == expected


def test_suggestions(index):
    assert set(index.suggest("pho")) >= {
        "photo",
        "photography",
        "phone",
        "Photography for Beginners",
    }
    assert index.suggest("his l") == ["his letter"]
    assert index.suggest("wizard l") == []  # No document has such words side by side.
    assert index.suggest("Harry P") == ["Harry Potter"]
    assert index.suggest("") == index.suggest("qq") == []
    assert len(index.suggest("p", k=2)) == 2


def test_a_completion_is_chosen_to_go_with_the_words_before_it():
    index = texts(*["potential"] * 5, "harry potter", "harry potter", "harry has potential")
    assert index.suggest("pot") == ["potential", "potter"]
    assert index.suggest("harry pot") == ["harry potter"]


def test_a_deleted_word_is_neither_suggested_nor_corrected_to():
    index = texts("confidential", "one", "two", "three")
    index.delete("0")
    assert index.suggest("conf") == []
    assert index.search("confidental").corrected is None


def test_synonyms_from_a_file(tmp_path):
    (tmp_path / "synonyms.txt").write_text(
        "# ours\r\ncar, automobile # US\r\n\r\nNYC, new york\r\n", "utf-8-sig"
    )
    index = texts(
        "a car",
        "a car park",
        "automobiles",
        "New York",
        "nyc",
        "york is new",
        synonyms=tmp_path / "synonyms.txt",
    )
    assert ids(index.search("cars")) == ["0", "1", "2"]
    assert ids(index.search("nyc")) == ["4", "3"]
    assert "4" in ids(index.search("new york"))
    assert ids(index.search('"a car"')) == ["0", "1"]
    index.configure(synonyms=[])
    assert ids(index.search("cars")) == ["0", "1"]
    for bad in [["car automobile"]], {"car": "automobile"}, True:
        with pytest.raises(indexer.OptionError, match="commas"):
            index.configure(synonyms=bad)


def test_synonyms_from_wordnet(wordnet):
    if wordnet:
        assert ids(texts("an automobile", "a boat", synonyms="wordnet").search("cars")) == ["0"]
        assert ids(texts("helium", "he sails", synonyms="wordnet").search("he")) == ["1"]
    else:
        with pytest.raises(indexer.IndexerError, match=r"nltk\.downloader wordnet"):
            texts("an automobile", synonyms="wordnet")
