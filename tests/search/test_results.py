"""Results are data, and a query's work is bounded."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from indexes import ids, kernels, texts

import indexer
from indexer.engine import program
from indexer.kernels import compiler

BOOKS = [
    {"doc_id": "a", "title": "Dune", "text": "A desert planet.", "price": 3, "shelf": "SF"},
    {"doc_id": "b", "title": "Dune again", "text": "Dune, dune.", "price": 4, "shelf": "SF"},
    {"doc_id": "c", "title": "Emma", "text": "What a match.", "price": 9, "shelf": "Old"},
]


def test_results_and_hits_outlast_their_index_in_a_pickle():
    results = indexer.build(BOOKS).search("dnue -emma", 1, offset=1, facets="shelf")
    copy, [hit] = pickle.loads(pickle.dumps(results)), results
    assert copy.to_dict() == results.to_dict() and copy.understood == results.understood
    assert copy.range_of("price") == (3, 4)
    for same in copy[0], pickle.loads(pickle.dumps(hit)):
        for name in "rank", "fields", "title_html", "snippet_html", "passages", "field_scores":
            assert getattr(same, name) == getattr(hit, name)
        assert same.explain() == hit.explain()


def test_another_process_searches_an_index_on_disk(tmp_path):
    index = indexer.build(BOOKS, tmp_path)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert list(pool.submit(index.search, "dune").result()) == list(index.search("dune"))
    with pytest.raises(pickle.PicklingError, match="path"):
        pickle.dumps(index.copy())


def test_a_condition_in_the_query_ranks_as_the_same_filter_does():
    index = indexer.build(BOOKS)
    assert list(index.search("dune price:<5")) == list(index.search("dune", filter="price:<5"))


def test_whole_numbers_past_a_floats_precision_stay_exact():
    posts = [2**63 + 1, 2**63 + 2, 2**53 + 1, 2**53, -(2**53) - 1, 0.5]
    index = indexer.build({"doc_id": str(n), "text": "x", "post": n} for n in posts)
    for post in posts:
        assert ids(index.search("", filter={"post": post})) == [str(post)]
    assert ids(index.search(f"post:>{2**53}", sort="post")) == list(map(str, sorted(posts)[3:]))
    assert index.search("x", facets="post").facets["post"] == dict.fromkeys(posts, 1)
    assert index.search("x").range_of("post") == (min(posts), max(posts))


def test_a_query_of_too_much_work_is_refused_before_it_runs(monkeypatch):
    monkeypatch.setattr(program, "MOST_WORK", 20_000)
    index = texts(*["the end of a day"] * 100)
    assert index.search('"the of a"~50').total == 100
    with pytest.raises(indexer.QueryError, match="limit on work"):
        index.search(" OR ".join(f'"the of a"~{slop}' for slop in range(50, 90)))


def test_each_kernel_always_gets_the_types_that_it_was_compiled_for(monkeypatch, tmp_path):
    """`run_as` skips Numba's check, so here every call makes it."""
    import numba

    def checked(dispatcher, first):
        def call(*args):
            assert list(map(numba.typeof, args)) == list(map(numba.typeof, first))
            return dispatcher(*args)

        return call

    monkeypatch.setattr(compiler, "entry_point", checked)
    sections = [{"start": 0, "anchor": "a"}, {"start": 5, "anchor": "b"}]
    long = {"doc_id": "d", "text": "dune e-mail " * 500, "sections": sections}
    with kernels(True):
        for path in None, tmp_path / "segments", tmp_path / "one.json":
            index = indexer.build([*BOOKS, long], path)
            index.delete("a")
            index = indexer.open(path) if path else index
            for ranker in indexer.RANKERS:
                for query in "dune plan", '"dune dune" price:<5', "du* -emma":
                    results = index.search(query, ranker=ranker, facets="shelf")
                    pickle.dumps([results, index.search(query, sort="price"), index.suggest(query)])
