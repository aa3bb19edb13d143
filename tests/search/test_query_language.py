"""How queries are read."""

import random

import pytest
from indexes import ids

import indexer


@pytest.fixture(scope="module")
def index():
    rows = [
        ("a", "Moby Dick", "a white whale at sea", 5, "Sea Stories", "1851-10-18"),
        ("b", "Whale Songs", "songs of the blue whale", 15, "Poetry", "2019-12-31T23:00:00Z"),
        ("c", "White Fang", "a white wolf is running", 10, "Stories", "3 Feb 2020"),
    ]
    names = ("doc_id", "title", "text", "price", "Shelf Name", "published")
    return indexer.build([dict(zip(names, row, strict=True)) for row in rows])


@pytest.mark.parametrize(
    ("query", "understood"),
    [
        ("a b", "a OR b"),
        ("a OR b AND NOT c", "a OR (b AND NOT c)"),
        ("a b NOT c", "(a OR b) AND NOT c"),
        ("a OR b -c", "(a OR b) AND NOT c"),
        ("+a b", "a AND MAYBE b"),
        ("“a b” c d", '"a b" AND c AND d'),
        ('"a b"~3 OR c*', '"a b"~3 OR c*'),
        ("a b price: <10", "(a OR b) AND price:<10"),
        ("TITLE:(a OR b)", "title:a OR title:b"),
        ("a and b", "a OR and OR b"),
        ("(a AND", "a OR and"),
        ('5" disk', '5" OR disk'),
        ("nofield:a --verbose", "nofield:a OR --verbose"),
        ("NOT(a)", "NOT a"),
    ],
)
def test_understood(index, query, understood):
    assert index.search(query, correct=False).understood == understood


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("NOT whale", "c"),
        ("+the wolf", "c"),
        ("whale -the", "ab"),
        ("the", "b"),
        ("runn*", "c"),
        ("text:fang", ""),
        ('text:"white fang"', ""),
        ('title:"white fang"', "c"),
        ('"whale white"~2', "a"),
        ('"sea moby"~100', ""),
        ("shelf_name:stories", "c"),
        ("shelf_name:sea", "a"),
        ("price:10", "c"),
        ("price:>=£10", "bc"),
        ("price:{5 TO *]", "bc"),
        ("price:5..10", "ac"),
        ("price:(5 OR 15)", "ab"),
        ("price:([1 TO 6] OR >= 15)", "ab"),
        ("price:(-10)", ""),
        ("price:(NOT 10)", "ab"),
        ("price:5-10", "ac"),
        ("price:≥10", "bc"),
        ("price: 5, whale", "a"),
        ("published:2019-2020", "bc"),
        ("published:2019-12", "b"),
        ("of-the", "b"),
        ("published:2019", "b"),
        ("published:>2019", "c"),
        ("published:<=2019-12-31", "ab"),
        ('published:"Feb 2020"', "c"),
        ("published:[1800 TO 2019-11]", "a"),
    ],
)
def test_matches(index, query, expected):
    assert "".join(sorted(ids(index.search(query, correct=False)))) == expected


def test_plain_words_have_no_syntax(index):
    assert sorted(ids(index.search('whale NOT "wolf', syntax=False))) == ["a", "b", "c"]


def test_a_repeated_word_counts_again_only_in_plain_text(index):
    once = index.search("wolf", ranker="bm25")[0].score
    assert index.search("wolf wolf", ranker="bm25")[0].score == once
    assert index.search("wolf wolf", ranker="bm25", syntax=False)[0].score == 2 * once


@pytest.mark.parametrize(
    ("query", "column"),
    [("whale AND", 7), ("a (b", 3), ("a b)", 4), ('a "b', 3), ("colour:red", 1), ("price:abc", 7)],
)
def test_strict_points_at_the_place(index, query, column):
    with pytest.raises(indexer.QueryError, match=f"character {column}:") as raised:
        index.search(query, strict=True)
    assert str(raised.value).splitlines()[-1] == " " * (column + 1) + "^"


@pytest.mark.parametrize(
    "query", ["a " * 5001, "(" * 60 + "a" + ")" * 60, "NOT " * 60 + "a", f'"{"sea " * 501}"']
)
def test_a_query_past_a_limit_is_refused(index, query):
    with pytest.raises(indexer.QueryError, match=r"limit|nested"):
        index.search(query)


def test_many_repeats_of_a_clause_add_up(index):
    [once], [often] = index.search("wol*"), index.search("wol* " * 200)
    assert often.score == pytest.approx(200 * once.score) == often.explain().value


def test_no_typed_query_fails(index):
    chance = random.Random(7)
    pieces = [
        *"()\"“”+-*:~[]{}<>=.\\'_ 索🙂\x00\ud800",
        " ",
        " ",
        " ",
        "AND",
        " AND ",
        " OR ",
        "NOT ",
    ]
    pieces += [
        "title:",
        "price:",
        "price:(",
        "published:",
        "shelf_name:",
        " TO ",
        "whale",
        "the",
        "whael",
    ]
    pieces += ["3", "2020-13", "9999", "1e999", "nan", "c++", "~2", "..", "poetry", "'s"]
    for _ in range(4000):
        query = "".join(chance.choices(pieces, k=chance.randint(1, 9)))
        results = index.search(query, ranker=chance.choice(list(indexer.RANKERS)))
        assert len(results) == results.total, query
        assert isinstance(results.understood, str)
        assert all(hit.snippet_html and hit.explain().value >= 0 for hit in results)
        assert isinstance(index.suggest(query), list)


@pytest.mark.parametrize(
    "options",
    [
        {"k": -1},
        {"k": 1.5},
        {"offset": -1},
        {"ranker": "pagerank"},
        {"sort": "title"},
        {"facets": ["colour"]},
        {"filter": {"price": "cheap"}},
        {"filter": {"colour": "red"}},
        {"filter": "colour:red"},
    ],
)
def test_a_bad_option_is_an_error(index, options):
    with pytest.raises(indexer.IndexerError):
        index.search("whale", **options)
