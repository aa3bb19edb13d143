"""Every ranker and query form gives what scoring every document gives."""

import random
from collections import Counter
from functools import partial

import numpy as np
import oracle
import pytest
from indexes import first_stage, ids, in_segments, kernels
from oracle import Oracle, assert_same_ranking, spell

import indexer
from indexer.query import Or, Word
from indexer.search.request import Request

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
    index = in_segments(documents, 1 + 2 * (seed % 2), fields=oracle.DECLARED)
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
@pytest.mark.parametrize(
    ("seed", "size", "rounds"), [*((seed, None, 12) for seed in range(6)), (7, 1200, 3)]
)
def test_every_ranker_and_query_form(seed, size, rounds):
    chance, index, truth = setting(seed, size)
    for name, parameters in RANKERS * rounds:
        query = oracle.random_query(chance)
        if not labels_exist(query, truth):
            continue
        most = chance.choice([None, None, 3])
        search = partial(
            index.search,
            spell(query),
            ranker=first_stage(name, **parameters),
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
        query, most = ("bare", terms), chance.randint(0, 9)
        search = partial(
            index.search, f"{spell(query)} price:<={most}", ranker="bm25", correct=False
        )
        cheap = truth.rank(query, "bm25", lambda each, most=most: each.get("price", 99) <= most)
        assert_same_ranking(search, cheap, k=chance.choice([1, 5]))


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("boost", [1e-320, 1e-150, 1000])
def test_no_boost_is_too_small_or_too_large_to_prune_by(boost):
    _, index, _ = setting(10, size=400)
    query = Or([Word(word, boost=boost) for word in oracle.WORDS[:3]])
    assert (
        ids(index.search(query, 5, ranker="bm25"))
        == ids(index.search(query, 400, ranker="bm25"))[:5]
    )


@pytest.mark.usefixtures("either_way")
def test_a_rare_term_is_looked_up_in_a_long_list():
    documents = [
        {"doc_id": f"d{n:03}", "title": "", "text": "ant " * (1 + n % 5) + "yak " * (n % 50 == 0)}
        for n in range(300)
    ]
    query = "bare", [("word", None, "ant"), ("word", None, "yak")]
    search = partial(indexer.build(documents, analyzer="plain").search, "ant yak", ranker="bm25")
    assert_same_ranking(search, Oracle(documents).rank(query, "bm25"), k=3)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", [20, 21])
def test_sorting_and_facets(seed):
    chance, index, truth = setting(seed, size=60)
    by_id = {document["doc_id"]: document for document in truth.documents}
    for _ in range(25):
        query = oracle.random_query(chance)
        ranked = [by_id[doc_id] for doc_id, _ in truth.rank(query, "bm25")]
        field, descending = chance.choice(["price", "colour", "sizes"]), chance.random() < 0.5
        having = sorted(
            (d for d in ranked if field in d),
            key=lambda d: (max if descending else min)(oracle.listed(d, field)),
            reverse=descending,
        )
        expected = [d["doc_id"] for d in having + [d for d in ranked if field not in d]]
        options = {"sort": "-" * descending + field, "facets": [field], "offset": 1}
        results = index.search(spell(query), 7, ranker="bm25", correct=False, **options)
        assert ids(results) == expected[1:8]
        assert results.facets[field] == Counter(
            v for d in having for v in {*oracle.listed(d, field)}
        )


@pytest.mark.usefixtures("either_way")
def test_the_later_stages_only_add_to_the_first():
    chance, index, truth = setting(33, size=200)
    fresh = indexer.build(truth.documents, fields=oracle.DECLARED)
    for _ in range(40):
        query = oracle.random_query(chance)
        search = partial(index.search, spell(query), correct=False)
        first, hits = dict(truth.rank(query, "auto")), search(k=999)
        if not first or not labels_exist(query, truth):
            continue
        assert set(ids(hits)) == set(first)
        assert all(hit.score > first[hit.doc_id] - 1e-6 for hit in hits)
        assert list(hits) == list(fresh.search(spell(query), 999, correct=False))
        assert [hit for at in (0, 20, 40, 60) for hit in search(k=20, offset=at)] == hits[:80]
        for hit in hits[:60:20]:
            assert hit.explain().value == pytest.approx(hit.score, abs=1e-12)


@pytest.mark.usefixtures("either_way")
def test_proximity():
    chance, index, truth = setting(35, size=80)
    by_id = {document["doc_id"]: document for document in truth.documents}
    for _ in range(30):
        words = ["ant", *chance.choices([*oracle.WORDS[:5], "the"], k=chance.randint(1, 4))]
        for hit in index.search(" ".join(words), 5, correct=False):
            gain = sum(part.value for part in hit.explain().parts if part.name == "proximity")
            assert gain == pytest.approx(truth.proximity(by_id[hit.doc_id], words), abs=1e-9)


@pytest.mark.usefixtures("either_way")
def test_a_tree_deeper_than_the_usual_working_memory():
    _, index, truth = setting(37, size=70)
    query = "word", None, "ant"
    for depth, word in enumerate(oracle.WORDS * 2):
        query = ("and", "or")[depth % 2], [("word", None, word), query]
    search = partial(index.search, spell(query), ranker="bm25", correct=False)
    assert_same_ranking(search, truth.rank(query, "bm25"))


@pytest.mark.parametrize("seed", [2, 3])
def test_the_shortcut_ranks_as_the_binder_does(seed):
    chance, index, _ = setting(seed, 70)
    index.configure(synonyms=[oracle.WORDS[:2], [" ".join(oracle.WORDS[2:4]), oracle.WORDS[4]]])
    searcher, taken = index._searcher, Counter()
    words = [*oracle.WORDS, oracle.WORDS[5].title(), "the", "of", "absent", "AND", "OR", "red", "3"]
    words += ["TO", "NOT", "-m", "a-b", "{}", "\0"]
    forms = ["{}", '"{}"', "title:{}", "text:{}", "+({}) +{} -{}", '{} OR "{}"', "{} NOT ({})"]
    forms += ["+({}) +sizes:[2 TO 7]", "price:<5 {}", "colour:{}", "nothing:{}", "price:{}"]
    for _ in range(4000):
        form, between = chance.choice(forms), chance.choice([" ", " AND "])
        lists = (chance.choices(words, k=chance.randint(1, 3)) for _ in range(3))
        text = form.format(*map(between.join, lists))
        ranker = searcher.bound(indexer.BM25(k1=chance.choice([0, 1.7]), b=0.4))
        plan = searcher.plan(Request(text, correct=False, syntax=chance.random() < 0.8), ranker)
        if plan.program is not plan.interpretation.program:
            taken[form] += 1
            short, long = (
                searcher.engine.runner.top(p, 50)
                for p in (plan.program, plan.interpretation.program)
            )
            assert np.array_equal(short[:2], long[:2]), text
            assert (
                len(
                    {
                        searcher.engine.collect(p)
                        for p in (plan.program, plan.interpretation.program)
                    }
                )
                == 1
            )
            plan.spares.append(plan.program)
    assert set(taken) == set(forms[:9]) and taken.total() > 200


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
