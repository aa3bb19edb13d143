"""Titles, labels and popularity, as a shopper means them."""

import pytest
from indexes import ids

import indexer

BOOKS = [
    ("it", "It", "Stephen King", "A clown haunts a town.", 900_000),
    ("it-too", "It", "Alexa Chung", "On style.", 8_000),
    ("carrie", "Carrie", "Stephen King", "A girl moves things.", 500_000),
    ("on-king", "Stephen King: A Life", "Ann Lee", "Stephen King wrote It. King lives on.", 300),
    ("emma", "Emma", "Jane Austen", "A matchmaker errs.", 600_000),
    ("persuasion", "Persuasion", "Jane Austen", "A captain returns.", 500_000),
    ("club", "The Jane Austen Club", "Bo Ray", "Jane Austen fans read Jane Austen.", 4_000),
    ("texas", "Austin Nights", "Jane Doe", "Jane goes to Austin.", 90),
    ("guide", "A Guide to Emma", "Bo Ray", "Emma by Jane Austen: Austen's Emma explained.", 20),
    ("dune", "Dune", "Al Poe", "Sand.", 12),
    ("dunes", "Dune Messiah", "Frank Herbert", "Dune again.", 2_000_000),
    ("wizard", "Tom Reed and the Stone", "Jo Marsh", "A boy learns magic.", 6_000_000),
    ("quiz", "Tom Reed Quiz", "Al Poe", "Questions on Tom Reed.", 15),
]


@pytest.fixture(scope="module")
def index():
    names = "doc_id", "title", "writer", "text", "readers"
    return indexer.build([dict(zip(names, book, strict=True)) for book in BOOKS])


@pytest.fixture(scope="module")
def popular(index):
    copy = index.copy()
    copy.configure(popularity="readers")
    return copy


@pytest.mark.parametrize(
    ("query", "first"),
    [("emma jane austen", "emma"), ("austen emma", "emma"), ("stephen king it", "it")],
)
def test_a_title_with_its_author(index, query, first):
    assert index.search(query)[0].doc_id == first


@pytest.mark.parametrize(
    ("query", "books"),
    [("jane austen", {"emma", "persuasion"}), ("Stephen King", {"it", "carrie"})],
)
def test_an_authors_books_come_before_books_about_them(index, query, books):
    assert set(ids(index.search(query, 2))) == books


def test_a_real_word_is_searched_with_the_name_that_it_is_like(index):
    results = index.search("jane austin")
    assert (results.corrected, results.suggestion) == (None, "jane austen")
    assert {"emma", "texas"} <= set(ids(results))


def test_popularity_settles_what_the_words_leave_open(index, popular):
    assert index.search("tom reed")[0].doc_id == "quiz"
    assert popular.search("tom reed")[0].doc_id == "wizard"
    assert ids(popular.search("it", 2)) == ["it", "it-too"]
    assert popular.search("dune")[0].doc_id == "dune"


def test_popularity_is_a_number_field_and_is_kept(tmp_path, index):
    with pytest.raises(indexer.OptionError, match="readers"):
        index.copy().configure(popularity="writer")
    documents = list(index.documents())
    indexer.build(documents, tmp_path, popularity="readers")
    assert indexer.build(documents, tmp_path).search("tom reed")[0].doc_id == "wizard"
    assert (
        indexer.build(documents, tmp_path, popularity=False).search("tom reed")[0].doc_id == "quiz"
    )


def test_match_says_which_words_a_hit_needs(index):
    options = {"sort": "-readers", "facets": "writer"}
    assert index.search("jane reed", **options).total == 7
    strict = index.search("jane austen", match="all", **options)
    assert (ids(strict)[0], strict.total, strict.match) == ("emma", 4, "all")
    assert ids(index.search("jane austen", match="best", **options)) == ids(strict)
    loose = index.search("jane reed", match="best")
    assert (loose.total, loose.match, index.search("jane reed", match="all").total) == (7, "any", 0)
    assert ids(index.search("captain OR clown town", match="all", sort="readers")) == [
        "persuasion",
        "it",
    ]
    with pytest.raises(indexer.OptionError, match="best"):
        index.search("jane", match="most")


def test_suggestions_are_things_that_exist_the_popular_first(index, popular):
    assert index.suggest("jane au")[0] == "Jane Austen"
    assert popular.suggest("tom r", 2) == ["Tom Reed and the Stone", "tom reed"]
    assert index.suggest("a guide to") == ["A Guide to Emma"]


def test_what_the_text_repeats_is_searched_once():
    blurb = "A whale sinks a ship in the southern sea. The crew drifts for ninety days."
    once = {"doc_id": "once", "text": blurb}
    twice = {"doc_id": "twice", "text": blurb, "description": blurb}
    teaser = {"doc_id": "teaser", "text": blurb, "description": f"{blurb} Read on, sailor."}
    index = indexer.build([once, twice, teaser])
    scores = {hit.doc_id: hit.score for hit in index.search("whale", ranker="bm25")}
    assert scores["once"] == scores["twice"]
    assert sorted(ids(index.search('description:"ninety days"'))) == ["teaser", "twice"]
    assert ids(index.search("sailor")) == ["teaser"]


def test_an_authors_own_book_comes_before_an_anthology(index):
    shelf = index.copy()
    writers = ["Al Poe", "Bo Ray", "Stephen King"]
    shelf.add({"doc_id": "tales", "title": "Tales", "writer": writers, "text": "By Stephen King."})
    assert ids(shelf.search("stephen king"))[2] == "tales"


def test_a_title_may_have_a_second_one_after_or(index):
    shelf = index.copy()
    shelf.add({"doc_id": "moby", "title": "The Whale, or A Long Chase at Sea", "text": "Ahab."})
    shelf.add({"doc_id": "songs", "title": "Whale Songs", "text": "Ahab."})
    assert ids(shelf.search("whale")) == ["moby", "songs"]


def test_a_slip_that_shares_a_common_stem_is_corrected():
    books = [{"title": f"Harry Potter {n}"} for n in range(9)]
    books += [{"title": f"Mata Hari {n}"} for n in range(4)]
    assert indexer.build(books).search("hary poter").corrected == "harry potter"
