"""Queries as people type them: unfinished, spaced another way, with options and with quotes."""

import pytest
from indexes import ids, texts

import indexer

TITLES = [
    "Pride and Prejudice",
    "Rules of Prey",
    "Autovacuum",
    "The Da Vinci Code",
    "Error Control Code",
    "To Kill a Mockingbird",
    "Mocking a Bird",
    "The Catcher in the Rye",
    "The Shining",
    "Cat",
    "Catalogue",
    "Waiting for Godot",
    "God and Waiting",
]


@pytest.fixture(scope="module")
def books():
    return indexer.build({"doc_id": title, "title": title, "text": "A book."} for title in TITLES)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("pride and prej", "Pride and Prejudice"),
        ("autovac", "Autovacuum"),
        ("title:autovac", "Autovacuum"),
        ("waiting for god", "Waiting for Godot"),
        ("the davinci code", "The Da Vinci Code"),
        ("to kill a mocking bird", "To Kill a Mockingbird"),
        ("catcher in the rie", "The Catcher in the Rye"),
        ("the shinning", "The Shining"),
    ],
)
@pytest.mark.parametrize("match", ["any", "all"])
def test_what_was_meant_comes_first(books, query, first, match):
    assert books.search(query, match=match)[0].doc_id == first


def test_results_say_how_the_last_word_was_finished(books):
    results = books.search("pride and prej")
    assert (results.corrected, results.completed) == (None, "pride and prejudice")


@pytest.mark.parametrize("query", ["autovac ", '"autovac"', "autovac zzzz", "autovac?"])
def test_only_a_last_word_that_may_go_on_is_finished(books, query):
    assert not books.search(query)


def test_a_finished_word_is_left_alone(books):
    assert ids(books.search("cat")) == ["Cat"]
    assert not books.search("autovac", correct=False)


def test_the_neighbours_of_a_misspelling_choose_its_correction():
    index = texts("a water glass", "a hater", *["see you later"] * 30)
    assert index.search("qater").corrected == "later"
    assert index.search("qater glass").corrected == "water glass"


@pytest.fixture(scope="module")
def manual():
    return indexer.build(
        {"doc_id": name, "text": text}
        for name, text in {
            "commit": "git commit -m MESSAGE records changes",
            "tag": "git tag names a commit",
            "null": "A NOT NULL constraint",
            "nulls": "NULL and NULL again",
            "json": "The ->> operator, and x := 1",
            "cat": "The jaguar is a cat",
            "car": "A jaguar is a car",
            "suffix": "Words that end in -car",
        }.items()
    )


@pytest.mark.parametrize(
    ("query", "first"),
    [("git commit -m", "commit"), ("NOT NULL", "null"), ("->>", "json"), (":=", "json")],
)
def test_options_and_code_are_words(manual, query, first):
    results = manual.search(query)
    assert (results[0].doc_id, results.excluded) == (first, [])


@pytest.mark.parametrize("query", ["jaguar -car", "jaguar NOT car", "jaguar NOT CAR"])
def test_an_exclusion_still_excludes_and_is_named(manual, query):
    results = manual.search(query)
    assert (ids(results), results.to_dict()["excluded"][0].lower()) == (["cat"], "car")


@pytest.mark.parametrize("options", [{"strict": True}, {"ranker": "boolean"}])
def test_operators_can_be_insisted_on(manual, options):
    assert ids(manual.search("git commit -m", **options)) == ["tag"]
    assert "null" not in ids(manual.search("NOT NULL", **options))


def test_what_quotes_only_imply_is_relaxed_and_said():
    index = texts("Moby Dick by Melville", "She wrote a line", "KeyError is raised")
    asked = index.search('who wrote "Moby Dick"?')
    assert ids(asked) == ["0"] and "in quotes" in asked.notice
    pasted = index.search('File "app.py", line 10 KeyError')
    assert set(ids(pasted)) == {"1", "2"} and "some of it" in pasted.notice
    assert index.search('"Moby Dick" Melville').notice is None
    for query in 'wrote AND "Moby Dick"', '+wrote +"Moby Dick"', '"Dick Moby"':
        assert not index.search(query)
    assert not index.search('who wrote "Moby Dick"', ranker="bm25")


@pytest.mark.parametrize("field", ["title", "text"])
@pytest.mark.parametrize(
    ("typed", "other"),
    [("animation basics", "animal"), ("chó con", "chợ"), ("résumé tips", "resume")],
)
def test_the_form_as_typed_wins(field, typed, other):
    index = indexer.build([{"doc_id": "a", field: other}, {"doc_id": "b", field: typed}])
    assert ids(index.search(typed.split()[0])) == ["b", "a"]
    assert ids(index.search(other)) == ["a", "b"]
