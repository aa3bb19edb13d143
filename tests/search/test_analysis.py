"""Text to terms."""

import random
from collections import Counter

import pytest
from indexes import ids, kernels, texts

import indexer
from indexer import Analyzer


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The Running DOGS", ["run", "dog"]),
        ("Café CAFE\u0301 ｃａｆｅ", ["cafe"] * 3),
        ("Straße cœur Łódź", ["strass", "coeur", "lodz"]),
        ("Acme™ co\u00adoperate", ["acm", "cooper"]),
        ("philosopher’s don't O'Brien", ["philosoph", "dont", "obrien", "o", "brien"]),
        ("C++, C#", ["c++", "c", "c#", "c"]),
        ("os.path.join()", ["os.path.join", "os", "path", "join"]),
        ("self.__init__", ["self.__init__", "__init__", "self", "init"]),
        ("UTF-8 3.11 3-11", ["utf8", "utf", "8", "3.11", "3", "11", "3-11", "3", "11"]),
        ("e-mails", ["email", "e", "mail"]),
        ("U.S.A. 1,000", ["usa", "u", "s", "1000", "1", "000"]),
        ("がっこう", ["がっ", "っこ", "こう", "が", "っ", "こ", "う"]),
        ("हिन्दी", ["हिन्दी"]),
        ("🙂 -- \x00", ["🙂"]),
    ],
)
def test_terms(text, terms):
    assert Analyzer().terms(text) == terms


@pytest.mark.parametrize("compiled", [False, True])
def test_the_builder_finds_the_same_tokens_as_a_query(compiled):
    """The builder's kernel cuts text at ASCII punctuation without consulting the tokenizer."""
    chance, analyzer = random.Random(1), Analyzer()
    pieces = [
        *"aBst1 0_+#-.'@&,(/é’\u0301\u00ad索引ﬁ™กำ\n",
        "the",
        "000",
        "++",
        "Internationalised",
    ]
    bodies = ["".join(chance.choices(pieces, k=chance.randint(0, 25))) for _ in range(400)]
    with kernels(compiled):
        index = texts(*bodies, format="json")
    expected = Counter(
        (token.term, str(number), token.position)
        for number, body in enumerate(bodies)
        for token in analyzer.tokens(body)
    )
    found = Counter(
        (row.term, row.doc_id, position)
        for term in index.vocabulary()["term"]
        for row in index.postings(term).itertuples()
        for position in row.positions
    )
    assert found == expected


def test_a_length_counts_neither_stop_words_nor_whole_forms():
    assert texts("the e-mail of os.path").stats().mean_length == 4


def test_many_distinct_words_outgrow_the_first_table():
    words = [f"internationalised{number}" for number in range(9000)]
    index = texts(" ".join(words[:5000]), " ".join(words[4000:]))
    assert index.vocabulary()["df"].value_counts().to_dict() == {1: 8000, 2: 1000}


@pytest.mark.parametrize(
    ("document", "query"),
    [
        ("倒排索引是搜索引擎的核心", "搜索引擎"),
        ("黑猫很可爱", "猫"),
        ("東京タワーへ行きます", "ﾀﾜｰ"),
        ("ภาษาไทยไม่มีช่องว่าง", "ช่องว่าง"),
        ("ភ្នំពេញជារាជធានី", "រាជធានី"),
        ("서울에서 삽니다", "서울"),
        ("ISBN 978-0-7475-3269-9", "9780747532699"),
        ("ISBN 9780747532699", "978-0-7475-3269-9"),
        ("write to ann@example.org today", "ann@example.org"),
        ("Ελλάδα", "ελλαδα"),
        ("أحمد", "احمد"),
        ("سنة ١٩٨٤", "1984"),
        ("1984", "१९८४"),
    ],
)
def test_a_word_is_found(document, query):
    assert ids(texts(document, "搜索 ช่อง other words").search(query, correct=False)) == ["0"]


def test_piled_marks_are_cut_to_the_stream_safe_limit():
    """Left whole, they would take hours to put in canonical order."""
    assert Analyzer().terms("ж" + "\u0323\u0316" * 500_000) == ["ж" + "\u0323\u0316" * 15]


@pytest.mark.parametrize(("whole", "parts"), [("C++", "C"), ("__init__", "init"), ("3.11", "11 3")])
def test_the_whole_form_comes_first_and_its_parts_after(whole, parts):
    documents = [
        {"doc_id": "parts", "title": parts, "text": f"{parts} and {parts} and {parts} again"},
        {"doc_id": "whole", "title": "Notes", "text": f"Among many other things, {whole} is here."},
        *({"doc_id": str(number), "title": "Other", "text": "filler words"} for number in range(5)),
    ]
    index = indexer.build(documents)
    assert ids(index.search(whole)) == ["whole", "parts"]
    assert ids(index.search(f"+{whole}")) == ["whole"]


def test_analyzers_by_name():
    assert Analyzer("german").terms("Die Häuser") == ["haus"]
    assert Analyzer("plain").terms("the cats") == ["cats"]
    assert Analyzer("porter").terms("generously") == ["gener"]
    with pytest.raises(indexer.OptionError, match="plain, porter, lemma"):
        Analyzer("klingon")


def test_lemma_uses_wordnet_or_says_how_to_get_it(wordnet):
    if wordnet:
        assert Analyzer("lemma").terms("mice were running") == ["mouse", "be", "run"]
    else:
        with pytest.raises(indexer.IndexerError, match=r"nltk\.downloader wordnet"):
            Analyzer("lemma")


def test_stop_words_can_be_turned_off_or_replaced_and_the_index_remembers(tmp_path):
    documents = [{"doc_id": "0", "text": "the cat"}, {"doc_id": "1", "text": "the dog"}]
    assert ids(indexer.build(documents).search("the cat")) == ["0"]
    assert ids(indexer.build(documents, stop_words=False).search("the cat")) == ["0", "1"]
    indexer.build(documents, tmp_path, analyzer="plain", stop_words=["Cat"])
    assert ids(indexer.open(tmp_path).search("dog cat")) == ["1"]
    assert indexer.build(documents, tmp_path).analyzer.name == "plain"


def test_naming_the_analyzer_or_its_stop_words_keeps_the_other(tmp_path):
    def built(**options):
        analyzer = texts("le chat", path=tmp_path, **options).analyzer
        return analyzer.name, analyzer.terms("le chat")

    assert built() == ("english", ["le", "chat"])
    assert built(analyzer="french") == ("french", ["chat"])
    assert built(stop_words=["chat"]) == ("french", ["le"])
    assert built(analyzer="plain") == ("plain", ["le"])
