"""Evaluating, tuning and pooling on a real index, from Python and from the command line."""

import json

import pandas as pd
import pytest

import indexer
from indexer import OptionError, evaluation
from indexer.cli import main

DOCUMENTS = [
    {"doc_id": "1", "title": "Moby-Dick", "text": "a white whale at sea", "isbn": "x1"},
    {"doc_id": "2", "title": "Twin", "text": "pirate gold", "isbn": "x2"},
    {"doc_id": "3", "title": "Twin", "text": "pirate gold", "isbn": "x3"},
    {"doc_id": "12e345", "title": "=cmd()", "text": "whales and pirates", "isbn": "x4"},
]
QUERIES = {"1": "white whale", "2": "gold", "3": "automobile"}
QRELS = {"1": {"1": 1}, "2": {"3": 1}, "3": {"1": 1}}


@pytest.fixture(scope="module")
def index():
    return indexer.build(DOCUMENTS)


def test_ties_keep_our_order_and_no_hits_count_as_zero(index):
    result = indexer.evaluate(index, QUERIES, QRELS, ["bm25", indexer.BM25(b=0)], measures="MRR")
    assert result.scores()["bm25"].to_dict() == {"1": 1, "2": 0.5, "3": 0}
    assert result.means["MRR"].to_dict() == {"bm25": 0.5, "bm25:b=0": 0.5}
    assert (result.means["p95 ms"] >= result.means["p50 ms"]).all()
    assert result.notes == ["Queries with no hits from bm25, bm25:b=0, counted as 0: 1 ('3')."]


def test_queries_are_plain_words_unless_asked(index):
    def recall(**options):
        result = indexer.evaluate(index, ["whale -white"], {"1": ["1"]}, "bm25", **options)
        return result.means["R@10"].item()

    assert (recall(), recall(syntax=True)) == (1, 0)


def test_ids_that_match_nothing_are_reported(index):
    qrels = {"1": {"1": 1, "gone": 1}, "9": {"2": 1}}
    result = indexer.evaluate(index, QUERIES, qrels, "bm25")
    assert result.means["R@10"].item() == 0.5
    assert result.notes == [
        "Queries with no judgments, left out: 2 ('2', '3').",
        "Judged queries with no text, left out: 1 ('9').",
        "Judged documents that are not in the index, and so never found: 1 ('gone').",
    ]
    with pytest.raises(OptionError, match="No query has judgments"):
        indexer.evaluate(index, QUERIES, {"q1": ["1"]})
    with pytest.raises(OptionError, match=r"such as 'x1'.*--key"):
        indexer.evaluate(index, QUERIES, {"1": ["x1"]})


def test_ids_match_whatever_their_leading_zeros_or_by_the_querys_text(index):
    result = indexer.evaluate(index, QUERIES, {"01": ["0001"], "gold": ["3.0"]}, "bm25")
    assert result.scores("MRR")["bm25"].to_dict() == {"01": 1, "2": 0.5}


def test_smart_queries_go_by_position_only_if_their_judgments_do(index, tmp_path):
    (path := tmp_path / "qry").write_text(".I 001\n.W\nsea\n.I 003\n.W\ngold\n.I 007\n.W\nwhite\n")
    by_position = indexer.evaluate(index, path, {"1": ["1"], "2": ["2"], "3": ["1"]}, "bm25")
    by_name = indexer.evaluate(index, path, {"1": ["1"], "3": ["2"]}, "bm25")
    assert by_position.queries == {"1": "sea", "2": "gold", "3": "white"}
    assert by_name.queries == {"1": "sea", "3": "gold"}


def test_qrels_may_name_documents_by_a_unique_stored_field(index):
    by_header = pd.DataFrame({"query_id": [2], "doc.isbn": ["x3"], "relevance": [1]})
    for qrels in (by_header, evaluation.read_qrels({"2": ["x3"]}, key="isbn")):
        assert indexer.evaluate(index, QUERIES, qrels, "bm25").means["MRR"].item() == 0.5
    with pytest.raises(OptionError, match="2 documents have the title 'Twin'"):
        indexer.evaluate(index, QUERIES, evaluation.read_qrels({"2": ["Twin"]}, key="title"))


def test_reports_escape_what_they_show(index):
    queries = {"<i>": "<script>\x1b[2J gold", "<u>": "sea"}
    runs = {"<b>": "bm25", "theirs": evaluation.read_run({"<i>": ["3"]})}
    result = indexer.evaluate(index, queries, {"<i>": ["3", "<s>"]}, runs)
    page = result._repr_html_()
    assert "&lt;script&gt;" in page and "&lt;b&gt;" in page
    assert not any(tag in page for tag in ("<script>", "<i>", "<u>", "<s>"))
    assert "[2J" in str(result) and "\x1b" not in str(result)


def test_a_cluster_gives_the_same_scores_and_no_latency(tmp_path):
    from distributed import LocalCluster

    index = indexer.build(DOCUMENTS, tmp_path / "index")
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        there = indexer.evaluate(index, QUERIES, QRELS, cluster=cluster.scheduler_address)
    assert there.per_query.equals(indexer.evaluate(index, QUERIES, QRELS).per_query)
    assert "p50 ms" not in there.means


def test_the_proxy_needs_three_fifths_of_the_distinct_stems_and_says_what_it_is(index):
    queries = ["the white whales whale at sea x y", "white whale sea x y z", "pirates gold"]
    assert evaluation.overlap_qrels(index, queries) == {"1": {"1": 1}, "3": {"2": 1, "3": 1}}
    assert "lexical proxy" in str(indexer.evaluate(index, queries))


def test_a_pool_is_safe_in_a_spreadsheet_and_reads_back_as_qrels(index, tmp_path):
    sheet = evaluation.pool(index, {"1": "whale", "2": "gold"}, qrels={"2": {"3": 2}})
    assert sheet["doc_id"].tolist() == ["1", "12e345", "2", "3"]
    assert sheet["relevance"].isna().tolist() == [True, True, True, False]
    sheet.loc[1, "relevance"] = 1
    evaluation.write_pool(sheet, path := tmp_path / "pool.csv")
    assert "'12e345,1,'=cmd()" in path.read_text()
    assert evaluation.read_qrels(path) == {"1": {"12e345": 1}, "2": {"3": 2}}
    assert evaluation.read_topics(path) == {"1": "whale", "2": "gold"}
    with pytest.raises(FileExistsError):
        evaluation.write_pool(sheet, path)


def rivals(wanted_in_title):
    """For each query, one document has its word in the title and the other in the text."""
    documents = [
        {"doc_id": f"{field}{n}", "title": "filler", "text": "filler", field: f"w{n}"}
        for n in range(len(wanted_in_title))
        for field in ("title", "text")
    ]
    qrels = {n: [f"{'title' if yes else 'text'}{n}"] for n, yes in enumerate(wanted_in_title)}
    return documents, {n: f"w{n}" for n in qrels}, qrels


def test_a_sweep_agrees_with_evaluating_each_setting():
    index = indexer.build(
        [{"doc_id": "long", "text": "whale whale " + "sea " * 40}, {"doc_id": "b", "text": "whale"}]
    )
    swept = evaluation.sweep(index, ["whale"], {"1": ["b"]}, k1=[1, 2], b=[0, 1], measure="MRR")
    assert swept.table.to_dict("index") == {0: {1: 0.5, 2: 0.5}, 1: {1: 1, 2: 1}}
    assert swept.best == indexer.BM25(k1=1, b=1)


@pytest.mark.parametrize("ranker", ["bm25f", "tfidf-fields"])
def test_a_fit_finds_the_field_that_matters(ranker):
    documents, queries, qrels = rivals([False] * 4)
    start = indexer.make_ranker(ranker, weights={"title": 3, "text": 1})
    fit = evaluation.fit(indexer.build(documents), queries, qrels, start, measure="MRR", folds=2)
    assert (fit.before, fit.held_out, fit.training) == (0.5, 1, 1)
    assert fit.ranker.weights["title"] <= fit.ranker.weights["text"]


def test_the_held_out_score_never_sees_its_own_queries():
    documents, queries, qrels = rivals([True, False])
    fit = evaluation.fit(indexer.build(documents), queries, qrels, "bm25f", measure="MRR", folds=2)
    assert (fit.training, fit.held_out) == (0.75, 0.5)
    assert "no better" in fit.notes[-1]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    documents, queries, qrels = rivals([False] * 5)
    monkeypatch.chdir(tmp_path)
    indexer.build(documents, "data/index")
    (tmp_path / "q.json").write_text(json.dumps(queries))
    (tmp_path / "r.json").write_text(json.dumps(qrels))

    def run(arguments, status=0):
        assert main(["eval", *arguments.split()]) == status
        return capsys.readouterr()[status]

    return run


JUDGED = "--queries q.json --qrels r.json"


def test_written_runs_score_as_the_rankers_did(command):
    ours = command(f"{JUDGED} --ranker bm25,bm25f:b=0.5,title=3 --write-runs . -m MRR --json")
    theirs = command("--qrels r.json --run bm25.run bm25f_b=0.5_title=3.run -m MRR --json")
    for answer in (ours, theirs):
        assert [row["MRR"] for row in json.loads(answer)["means"]] == [1, 0.5]
    assert "Holm" in command(f"{JUDGED} --ranker bm25f --run bm25.run --per-query")


def test_fitted_settings_are_saved_only_when_asked(command):
    assert "held_out" in command(f"{JUDGED} --fit --ranker bm25f")
    assert indexer.open().ranker == indexer.Auto()
    fitted = json.loads(command(f"{JUDGED} --fit --ranker bm25f --save --json"))
    assert indexer.open().ranker == indexer.make_ranker(fitted["ranker"])
    assert indexer.open().search("w1")[0].doc_id == "text1"


def test_sweep_pool_and_proxy_on_the_command_line(command):
    assert len(json.loads(command(f"{JUDGED} --sweep --k1 1 --b 0 1 --json"))["scores"]) == 2
    assert "10 rows to judge" in command("--queries q.json --pool pool.csv")
    assert "may hold judgments" in command("--queries q.json --pool pool.csv", 1)
    assert "lexical proxy" in command("--queries q.json")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give --queries"),
        ("--queries missing.tsv", "missing.tsv"),
        (f"{JUDGED} --ranker bm25:k=2", "no parameter k"),
        (f"{JUDGED} --ranker bm25f:title=x", "must be a number"),
        (f"{JUDGED} --depth 0", "depth must be"),
        (f"{JUDGED} --sweep --depth -1", "depth must be"),
        (f"{JUDGED} --pool new.csv --depth 0", "depth must be"),
        (f"{JUDGED} --level 0", "relevance level"),
        (f"{JUDGED} --fit --folds 9", "9 folds and 5 queries"),
        (f"{JUDGED} --fit --ranker tfidf", "nothing to fit"),
        (f"{JUDGED} --save", "--save goes with --fit"),
    ],
)
def test_mistakes_get_a_message(command, arguments, message):
    assert message in command(arguments, 1)
