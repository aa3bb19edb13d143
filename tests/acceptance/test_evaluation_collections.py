"""Public test collections evaluate from their own files, and bm25 reaches the usual scores."""

from functools import cache
from pathlib import Path

import pytest

import indexer

DATA = Path(__file__).parents[3] / "shared/data"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="needs ../shared")


@cache
def bm25_ndcg(documents, queries, qrels):
    index = indexer.build(DATA / documents)
    outcome = indexer.evaluate(index, DATA / queries, DATA / qrels, "bm25", depth=10)
    assert not any("left out" in note or "not in the index" in note for note in outcome.notes)
    return outcome.scores("nDCG@10")["bm25"]


def from_beir(name):
    return bm25_ndcg(f"judged/{name}/corpus.jsonl", f"judged/{name}", f"judged/{name}")


@pytest.mark.parametrize(("name", "floor"), [("cranfield", 0.36), ("npl", 0.43), ("scifact", 0.68)])
def test_bm25_reaches_the_floor(name, floor):
    assert from_beir(name).mean() >= floor


@pytest.mark.parametrize(
    ("name", "files", "queries"),
    [
        ("cranfield", ("cran.all.1400", "cran.qry", "cranqrel"), 225),
        ("npl", ("doc-text.trec", "query-text.trec", "qrels"), 93),
    ],
)
def test_the_original_files_score_as_the_converted_ones(name, files, queries):
    scores = bm25_ndcg(*(f"trec/{name}/{file}" for file in files))
    assert len(scores) == queries
    # Not exactly: Cranfield's original also has authors and sources, which are searched.
    assert scores.mean() == pytest.approx(from_beir(name).mean(), abs=0.01)
    assert scores.corr(from_beir(name)) > 0.95
