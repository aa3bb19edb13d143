"""Every ranker and query form gives what scoring every document gives."""

import random
from collections import Counter
from functools import partial

import oracle
import pytest
from indexes import ids, in_segments, kernels
from oracle import Oracle, assert_same_ranking, spell

import indexer

RANKERS = [
    ("auto", {}),
    ("bm25", {}),
    ("bm25", {"k1": 2.5, "b": 1.0}),
    ("bm25", {"k1": 0.0, "b": 0.0}),
    ("bm25f", {"weights": {"tags": 0.5, "text": 3}, "b": 0.4}),
    ("tfidf", {}),
    ("tfidf", {"idf": "plain"}),
    ("tfidf-fields", {"weights": {"title": 0.5, "tags": 0.3, "text": 0.2}}),
    ("tfidf-length", {}),
    ("boolean", {}),
]


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def either_way(request):
    with kernels(request.param):
        yield


def setting(seed, size=None):
    """Odd seeds give several segments, with deleted and replaced documents."""
    chance = random.Random(seed)
    documents = oracle.random_corpus(chance, size or chance.choice([3, 25, 70]))
    index = in_segments(documents, 1 + 2 * (seed % 2), analyzer="plain", fields=oracle.DECLARED)
    live = {document["doc_id"]: document for document in documents}
    if seed % 2:
        gone, replaced = chance.sample(sorted(live), len(live) // 6), chance.choice(sorted(live))
        index.delete(gone)
        live = {doc_id: document for doc_id, document in live.items() if doc_id not in gone}
        live[replaced] = oracle.random_document(chance, replaced)
        index.add(live[replaced])
    return chance, index, Oracle(live.values())


def labels_exist(query, truth):
    """A label that no document has is read as a word, and then scores."""
    present = {document.get("colour") for document in truth.documents}
    return all(f"colour:{each}" not in spell(query) for each in set(oracle.COLOURS) - present)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", range(6))
def test_every_ranker_and_query_form(seed):
    chance, index, truth = setting(seed)
    for name, parameters in RANKERS * 12:
        query = oracle.random_query(chance)
        if not labels_exist(query, truth):
            continue
        most = chance.choice([None, None, 3])
        search = partial(
            index.search,
            spell(query),
            ranker=indexer.make_ranker(name, **parameters),
            correct=False,
            filter=most and {"price": (None, most)},
        )
        keep = lambda document, most=most: not most or document.get("price", 99) <= most  # noqa: E731
        expected = truth.rank(query, name, keep, **parameters)
        assert_same_ranking(search, expected, chance.choice([0, 0, 2]), chance.choice([1, 3, 10]))
        for hit in search(k=2):
            assert hit.explain().value == pytest.approx(hit.score, abs=1e-12)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", [10, 11])
def test_pruning_on_long_lists(seed):
    chance, index, truth = setting(seed, size=400)
    for _ in range(12):
        words = chance.choices(oracle.WORDS, k=chance.randint(1, 7))
        terms = [("word", None, word) for word in words]
        for query in ("bare", terms), ("and", terms[:3]), ("phrase", None, words[:2], 0):
            search = partial(index.search, spell(query), ranker="bm25", correct=False)
            assert_same_ranking(search, truth.rank(query, "bm25"), k=chance.choice([1, 5]))


@pytest.mark.usefixtures("either_way")
def test_a_rare_term_is_looked_up_in_a_long_list():
    documents = [
        {"doc_id": f"d{n:03}", "title": "", "text": "ant " * (1 + n % 5) + "yak " * (n % 50 == 0)}
        for n in range(300)
    ]
    query = "bare", [("word", None, "ant"), ("word", None, "yak")]
    search = partial(indexer.build(documents, analyzer="plain").search, "ant yak", ranker="bm25")
    assert_same_ranking(search, Oracle(documents).rank(query, "bm25"), k=3)


@pytest.mark.parametrize("seed", [20, 21])
def test_sorting_and_facets(seed):
    chance, index, truth = setting(seed, size=60)
    by_id = {document["doc_id"]: document for document in truth.documents}
    for _ in range(25):
        query = oracle.random_query(chance)
        ranked = [by_id[doc_id] for doc_id, _ in truth.rank(query, "bm25")]
        field, descending = chance.choice(["price", "colour"]), chance.random() < 0.5
        having = sorted(
            (d for d in ranked if field in d), key=lambda d: d[field], reverse=descending
        )
        expected = [d["doc_id"] for d in having + [d for d in ranked if field not in d]]
        options = {"sort": "-" * descending + field, "facets": [field], "offset": 1}
        results = index.search(spell(query), 7, ranker="bm25", correct=False, **options)
        assert ids(results) == expected[1:8]
        assert results.facets[field] == Counter(d[field] for d in having)


@pytest.mark.parametrize("ranker", ["bm25", "auto"])
def test_the_short_path_and_the_parser_agree(ranker):
    chance, index, _ = setting(31, size=80)
    for _ in range(60):
        words = chance.choices(
            [*oracle.WORDS[:6], "the", "of", "Ant", "nosuch"], k=chance.randint(1, 4)
        )
        for query in " ".join(words), " AND ".join(words), f'"{" ".join(words)}"':
            options = {"ranker": ranker, "correct": False, "syntax": chance.random() < 0.8}
            short, parsed = (
                index.search(query, **options),
                index.search(query, filter="", **options),
            )
            assert list(short) == list(parsed), query
            assert [hit.snippet_html for hit in short] == [hit.snippet_html for hit in parsed]


def test_a_document_too_long_for_narrow_postings():
    """70,000 positions need 32 bits, and beside 70,000 rows so does a frequency of 40,000."""
    long = {"doc_id": "long", "text": "ant " * 40_000 + "bee " * 30_000 + "cow dog"}
    with kernels(True):
        index = indexer.build(
            [long, *({"doc_id": str(n), "text": "dog cow"} for n in range(70_000))]
        )
    assert ids(index.search('"bee cow dog"')) == ["long"]
    assert index.postings("ant")["tf"].tolist() == [40_000]
    assert index.postings("cow").set_index("doc_id")["positions"]["long"] == [70_000]
