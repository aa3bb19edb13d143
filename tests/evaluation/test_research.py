"""Runs, measures and sweeps as researchers' other tools have them."""

import gzip
from collections import namedtuple

import ir_measures
import pandas as pd
import pytest

import indexer
from indexer import evaluation
from indexer.cli import main

TEXTS = {"d1": "wing flutter", "d2": "wing", "é 3": "flutter of a long thin wing tip", "d4": "cat"}
QUERIES = {"1": "wing flutter", "2": "cat", "3": "zebra"}
QRELS = {"1": {"d2": 2, "é 3": 1, "d1": 0}, "2": {"d4": 1}}


@pytest.fixture(scope="module")
def index():
    return indexer.build({"doc_id": doc_id, "text": text} for doc_id, text in TEXTS.items())


def mrr(run, qrels):
    return evaluation.evaluate_runs(run, qrels, measures="MRR").means.to_numpy().item()


def test_pairs_hits_and_results_are_runs(index):
    pairs, results = [("d2", 1.5), ("d1", 2.5)], index.search("wing flutter")
    scored = namedtuple("ScoredDoc", "doc_id score")
    for ranking in pairs, list(map(list, pairs)), dict(pairs).items(), [scored(*p) for p in pairs]:
        assert mrr({"1": ranking}, {"1": {"d2": 1}}) == 0.5
    for ranking in results, results.hits, results.to_pandas():
        assert mrr({"1": ranking}, {"1": {results[1].doc_id: 1}}) == 0.5


def test_a_run_is_the_searches_as_one_table(index):
    topics = pd.DataFrame({"qid": list(QUERIES), "query": list(QUERIES.values())})
    expected = [
        (qid, hit.doc_id, hit.rank - 1, hit.score)
        for qid, text in QUERIES.items()
        for hit in index.search(text, ranker="bm25", correct=False)
    ]
    for queries in QUERIES, topics, QUERIES.values():
        table = index.run(queries, ranker="bm25")
        assert list(table[["qid", "docno", "rank", "score"]].itertuples(False, None)) == expected
    assert ir_measures.RR.calc_aggregate(QRELS, table) == mrr(table, QRELS) == 0.75
    assert index.run({}).empty and index.run(["zebra"]).empty


def test_any_measure_of_ir_measures_or_trec_eval(index):
    names = "ndcg_cut.10,P.1,2,recip_rank,Judged@2,P(rel=2,judged_only=True)@2,infAP"
    means = indexer.evaluate(index, QUERIES, QRELS, "bm25", measures=names).means
    theirs = "nDCG@10 P@1 P@2 RR Judged@2 P(rel=2,judged_only=True)@2 infAP".split()
    run = index.run(QUERIES, ranker="bm25")
    expected = [ir_measures.parse_measure(name).calc_aggregate(QRELS, run) for name in theirs]
    assert means.iloc[0, :7].tolist() == pytest.approx(expected)


def test_any_parameter_is_swept(index):
    swept = evaluation.sweep(index, QUERIES, QRELS, "auto", proximity=[0, 1])
    assert swept.table.index.tolist() == [0, 1] and len(swept.to_dict()["scores"]) == 2
    grid = {"b": [0.0, 1.0], "fb_terms": [1, 2, 3], "fb_docs": [1, 2]}
    swept = evaluation.sweep(index, QUERIES, QRELS, "bm25+rm3", **grid)
    ranker = indexer.BM25(b=1) >> indexer.RM3(fb_docs=1, fb_terms=3)
    alone = indexer.evaluate(index, QUERIES, QRELS, ranker).means
    assert swept.table.loc[(3, 1), 1.0] == alone.iloc[0, 0] and "b=1" in str(swept)
    assert alone.index.tolist() == ["bm25+rm3:b=1,fb_docs=1,fb_terms=3"]
    with pytest.raises(indexer.OptionError, match="no parameter mu"):
        evaluation.sweep(index, QUERIES, QRELS, mu=[1])


def test_under_beir_a_query_does_not_find_itself(index, tmp_path):
    (qrels := tmp_path / "test.tsv").write_text("query-id\tcorpus-id\tscore\nd2\td1\t1\n")
    result = indexer.evaluate(index, {"d2": "wing"}, qrels, "bm25", measures="MRR", depth=1)
    assert result.means["MRR"].item() == mrr({"d2": ["d2", "d1"]}, qrels) == 1
    assert (
        evaluation.sweep(index, {"d2": "wing"}, qrels, k1=1, b=1, measure="P@1").table.iloc[0, 0]
        == 1
    )
    assert mrr({"d2": ["d2", "d1"]}, {"d2": {"d1": 1}}) == 0.5


def test_tabs_keep_quotes_and_spaces(tmp_path):
    (path := tmp_path / "topics.tsv").write_text('1\t"white whale"\n2\t"sea dog" tales\n')
    topics = {"1": '"white whale"', "2": '"sea dog" tales'}
    assert evaluation.read_topics(path) == topics
    pd.Series(topics).to_csv(path, sep="\t", header=False)
    assert evaluation.read_topics(path) == topics
    for line in "1\t0\tmy doc 7\t2\n", "1\tmy doc 7\t2\n":
        (path := tmp_path / "qrels.txt").write_text(line)
        assert evaluation.read_qrels(path) == {"1": {"my doc 7": 2}}
    path.write_text("1 0\td7\t2\n")
    assert evaluation.read_qrels(path) == {"1": {"d7": 2}}


def test_runs_are_written_whole_and_as_named(tmp_path):
    indexer.build([{"id": "a", "text": "wing"}, {"id": "b", "text": "cat"}], tmp_path / "index")
    (tmp_path / "q.tsv").write_text("1\twing\n2\tcat zebra yak emu\n")
    paths = [f"--index={tmp_path}/index", f"--queries={tmp_path}/q.tsv", f"--write-runs={tmp_path}"]
    assert main(["eval", *paths, "--ranker", "bm25"]) == 0
    run = evaluation.read_run(tmp_path / "bm25.run")
    assert list(run.rankings) == ["1", "2"]
    run.write(tmp_path / "run.gz")
    assert gzip.decompress((tmp_path / "run.gz").read_bytes()).startswith(b"1 Q0 a 1 ")
