"""Field kinds, filters, sorting and facets."""

from datetime import date

import pytest
from indexes import ids

import indexer

BOOKS = [
    {
        "doc_id": "a",
        "text": "book",
        "authors": ["Émile Zola", "Ann Lee"],
        "year": 1885,
        "new": True,
    },
    {
        "doc_id": "b",
        "text": "book",
        "authors": ["emile zola"],
        "year": "1877",
        "isbn": "0123456789",
    },
    {"doc_id": "c", "text": "book", "authors": 1984, "year": "unknown", "shop": {"city": "Leeds"}},
    {"doc_id": "d", "text": "book", "year": 1990, "seen": "2024-05-01", "blurb": "long words " * 9},
    {
        "doc_id": "e",
        "text": "book",
        "year": None,
        "seen": ["June 3rd 2023", 2021],
        "link": "https://x.org/y",
    },
]


@pytest.fixture(scope="module")
def index():
    return indexer.build(BOOKS)


def test_kinds_are_inferred_and_one_odd_value_changes_none(index):
    assert index.fields == {
        "text": "prose",
        "blurb": "prose",
        "authors": "label",
        "isbn": "label",
        "new": "label",
        "shop.city": "label",
        "year": "number",
        "seen": "date",
    }
    assert len(index) == 5
    assert index.document("c")["year"] == "unknown"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"authors": "EMILE ZOLA"}, "ab"),
        ({"authors": ["Ann Lee", 1984]}, "ac"),
        ({"authors": "Zola"}, ""),
        ({"year": (1880, None)}, "ad"),
        ({"year": [1877, 1990]}, "bd"),
        ({"year": "<1880", "authors": "Émile Zola"}, "b"),
        ({"new": True}, "a"),
        ({"seen": (date(2023, 6, 4), None)}, "d"),
        ({"seen": 2021}, "e"),
        ("shop.city:leeds OR isbn:0123456789", "bc"),
    ],
)
def test_filters(index, given, expected):
    assert "".join(sorted(ids(index.search("book", filter=given)))) == expected
    assert "".join(ids(index.search("", filter=given))) == expected


def test_labels_are_searched_and_links_are_not(index):
    assert sorted(ids(index.search("zola leeds"))) == ["a", "b", "c"]
    assert not index.search("x.org", correct=False)


def test_documents_without_the_value_sort_last(index):
    assert ids(index.search("book", sort="year"))[:3] == ["b", "a", "d"]
    assert ids(index.search("book", sort="-year"))[:3] == ["d", "a", "b"]
    assert ids(index.search("book", sort="seen"))[:2] == ["e", "d"]


def test_facets_count_all_matches(index):
    results = index.search("book", k=1, facets={"authors": 1, "seen": None})
    assert results.facets == {"authors": {"emile zola": 2}, "seen": {2021: 1, 2023: 1, 2024: 1}}
    assert results.range_of("year") == (1877, 1990)
    assert results.range_of("seen") == ("2021-01-01", "2024-05-01")


def test_declared_kinds_and_weights():
    index = indexer.build(BOOKS, fields={"year": "label", "blurb": "stored"})
    assert index.fields["year"] == "label"
    assert not index.search("words", correct=False)
    documents = [
        {"doc_id": "0", "text": "ant", "note": "bee"},
        {"doc_id": "1", "text": "bee", "note": "ant"},
    ]
    for ranker in "auto", "bm25f", "tfidf-fields":
        for field, first in ("note", "1"), ("text", "0"):
            weighted = indexer.build(documents, fields={field: indexer.Field("prose", 5)})
            assert weighted.search("ant", ranker=ranker)[0].doc_id == first
    with pytest.raises(indexer.OptionError, match="not a field kind"):
        indexer.build(BOOKS, fields={"year": "integer"})


def test_too_many_fields_are_refused():
    with pytest.raises(indexer.SourceError, match="stored"):
        indexer.build([{"doc_id": "0", "text": "a", "counts": {str(n): n for n in range(1001)}}])


@pytest.mark.parametrize("fields", [None, {"price": "number"}])
def test_a_price_written_with_its_sign_is_a_number(fields):
    prices = {"a": "$1,200.50", "b": "$5", "c": "$30"}
    index = indexer.build(
        [{"doc_id": key, "text": "book", "price": price} for key, price in prices.items()],
        fields=fields,
    )
    assert ids(index.search("price:>10", sort="price")) == ["c", "a"]


def test_an_isbn_held_as_a_number_is_found():
    index = indexer.build([{"doc_id": "a", "text": "book", "isbn": 9780747532699}])
    assert ids(index.search("978-0-7475-3269-9")) == ["a"]
