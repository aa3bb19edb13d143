import shutil

import pytest
from source_files import write
from versioned import QUERIES, jsonl, rankings

import indexer
from indexer.cluster import searching
from indexer.errors import IndexerError, OptionError, QueryError


@pytest.fixture
def index(tmp_path, address, monkeypatch):
    """Several segments, with replaced and deleted documents in each."""
    monkeypatch.setattr(searching, "MAX_BATCH", 5)
    source = write(tmp_path / "a.jsonl", jsonl(1, 900, ids=3000))
    index = indexer.build(source, tmp_path / "index", cluster=address)
    assert len(searching.shard(index._snapshot, 2)) == 2
    return index


def test_every_ranker_ranks_as_it_does_locally(index, address):
    for ranker in (*indexer.RANKERS, indexer.BM25(k1=2, b=0.3)):
        found = index.search_many(QUERIES, ranker=ranker, cluster=address)
        assert rankings(found) == rankings(index.search_many(QUERIES, ranker=ranker)), ranker


def test_every_option_works_as_it_does_locally(index, address):
    for options in (
        {"k": 0},
        {"k": 1000, "syntax": False, "correct": False},
        {"k": 5, "offset": 7, "facets": "shelf"},
        {"filter": {"shelf": "north", "price": (None, 20)}},
        {"sort": "-price", "offset": 3},
        {"sort": "shelf", "ranker": "bm25", "filter": "price:>5"},
    ):
        found = index.search_many(QUERIES, cluster=address, **options)
        expected = index.search_many(QUERIES, **options)
        assert rankings(found) == rankings(expected), options
        assert found[1].to_dict() == expected[1].to_dict()
        assert [(r.total, r.corrected) for r in found] == [(r.total, r.corrected) for r in expected]


def test_an_evaluation_scores_the_local_rankings(index, address):
    queries = {"1": "whale voyage", "2": "winter garden"}
    qrels = {id: {hit.doc_id: 1 for hit in index.search(q, 30)[::3]} for id, q in queries.items()}
    found = indexer.evaluate(index, queries, qrels, ["bm25", "auto"], cluster=address)
    expected = indexer.evaluate(index, queries, qrels, ["bm25", "auto"])
    assert [run.rankings for run in found.runs.values()] == [
        run.rankings for run in expected.runs.values()
    ]


@pytest.mark.parametrize("records", [[], [{"id": 1, "text": "whale"}]])
def test_an_index_with_fewer_segments_than_workers(tmp_path, address, records):
    index = indexer.build(records, tmp_path / "index")
    assert rankings(index.search_many(["whale", "sea"], cluster=address)) == rankings(
        index.search_many(["whale", "sea"])
    )


def test_a_mistake_in_a_query_is_the_usual_error(index, address):
    with pytest.raises(QueryError):
        index.search_many(["whale", "(whale"], strict=True, cluster=address)
    with pytest.raises(OptionError, match="colour"):
        index.search_many(["whale"], sort="colour", cluster=address)


def test_workers_must_see_the_same_commit(index, tmp_path, address):
    indexer.open(tmp_path / "index").add({"id": "new", "text": "whale"})
    with pytest.raises(IndexerError, match="another commit"):
        index.search_many(["whale"], cluster=address)
    shutil.rmtree(tmp_path / "index")
    with pytest.raises(IndexerError, match="all machines share"):
        index.search_many(["whale"], cluster=address)


def test_an_index_in_memory_is_refused():
    with pytest.raises(OptionError, match="in memory"):
        indexer.build([{"text": "whale"}]).search_many(["whale"], cluster="tcp://127.0.0.1:1")
