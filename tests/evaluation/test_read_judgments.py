"""Topics, qrels and runs in each form that people have them in."""

import gzip
import re

import pandas as pd
import pytest

from indexer import OptionError, SourceError
from indexer.evaluation import Qrels, Run, read_qrels, read_run, read_topics


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


TOPICS = {"1": "war, peace", "2": "café society"}
TOPIC_FILES = [
    ("t.trec", "<top>\n<num> Number: 1\n<title> Topic: war, peace\n<desc> Description:\nNo.\n"
     "</top>\n<top><num>2</num><title>\ncafé society\n</title></top>"),
    ("t.xml", '<track>\n<topic number="1" type="x"><query>war, peace</query></topic>\n'
     '<topic number="2"><query>café society</query></topic></track>'),
    ("t.qry", ".I 1\n.W\nwar,\npeace\n.N\n1. Someone\n.I 2\n.W\ncafé society\n.I 0\n"),
    ("t.jsonl", '{"_id": "1", "text": "war, peace"}\n{"_id": 2, "text": "café society"}\n'),
    ("t.json", '{"1": "war, peace", "2": "café society"}'),
    ("t.json", '{"version": 1, "queries": ["war, peace", "café society"]}'),
    ("t.json", '{"qid": {"0": 1, "1": 2}, "query": {"0": "war, peace", "1": "café society"}}'),
    ("t.csv", 'Query,Query ID\r\n"war, peace",1\r\n,\r\ncafé society,2\r\n'),
    ("t.csv", "My queries;\nid;query\n1;war, peace\n2;café society\n"),
    ("t.csv", 'query\n"war, peace"\ncafé society\n'),
    ("t.tsv", "1\twar, peace\n2\tcafé society\n"),
    ("t.txt", "# mine\nwar, peace\n\ncafé society\n"),
    ("t.txt", "1 war, peace\n2: café society\n"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "text"), TOPIC_FILES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_topic_files(saved, name, text, encoding):
    assert read_topics(saved(name, text, encoding)) == TOPICS


@pytest.mark.parametrize(
    "source",
    [
        TOPICS,
        list(TOPICS.values()),
        list(TOPICS.items()),
        pd.Series(TOPICS),
        pd.DataFrame({"qid": [1.0, 2.0], "query": list(TOPICS.values())}),
    ],
)
def test_topics_in_memory(source):
    assert read_topics(source) == TOPICS


def test_a_topics_fields_can_be_chosen(saved):
    assert read_topics(saved(*TOPIC_FILES[0]), "title+desc")["1"] == "war, peace No."


@pytest.mark.parametrize("queries", [["text", "whale"], ["whale", "title", "no"], ["1984 orwell"]])
def test_no_query_in_a_plain_list_is_taken_for_a_header_or_an_id(saved, queries):
    assert list(read_topics(saved("t.txt", "\n".join(queries))).values()) == queries


GRADED = {"1": {"a": 2, "b": 0}, "2": {"c": 1}}
BINARY = {"1": {"7": 1, "8": 1}, "2": {"9": 1}}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("qrels", "1 0 a 2\n1 Q0 b 0\n\n2\t0\tc  1", GRADED),
        ("qrels.tsv", "1 0 a 2\n1 0 b 0\n2 0 c 1", GRADED),
        ("test.tsv", "query-id\tcorpus-id\tscore\n1\ta\t2\n1\tb\t0\n2\tc\t1\n", GRADED),
        ("q.csv", "Grade;Doc ID;Topic\n2,0;a;1\nno;b;1\n;x;1\nyes;c;2\n", GRADED),
        ("q.csv", "1,a,2\n1,b,0\n2,c,1\n", GRADED),
        ("q.json", '{"1": {"a": 2, "b": 0}, "2": {"c": 1.0}}', GRADED),
        ("q.json", '{"1": [7, 8], "2": ["9"]}', BINARY),
        ("q.json", '[{"id": 1, "relevant": [7, 8]}, {"id": 2, "relevant": [9]}]', BINARY),
        ("qrels.text", "1 7 0 0\n1 8 0 0\n2 9 0 0.000000\n", BINARY),
        ("q.csv", "query_id,doc_id\n1,7\n1,8\n2,9\n", BINARY),
        ("q.csv", "qid,query,doc_id,label\n1,x,7,1\n1,x,8,1\n2,y,9,1\n", BINARY),
    ],
)
def test_qrels_files(saved, name, text, expected):
    assert read_qrels(saved(name, text)) == expected


def test_a_beir_folder_and_a_gzipped_file(tmp_path, saved):
    (tmp_path / "qrels").mkdir()
    saved("qrels/test.tsv", "query-id\tcorpus-id\tscore\n1\ta\t2\n")
    saved("queries.jsonl", '{"_id": "1", "text": "whale", "metadata": {}}\n')
    (tmp_path / "qrels.gz").write_bytes(gzip.compress(b"1 0 a 2\n"))
    assert read_qrels(tmp_path) == read_qrels(tmp_path / "qrels.gz") == {"1": {"a": 2}}
    assert read_topics(tmp_path) == {"1": "whale"}


def test_cranfields_codes_are_turned_round_and_no_others(saved):
    path = saved("judged", "1 184 1 \n1 29 4 \n1 486 -1\n2 12 2\n2 486 -1\n")
    qrels = read_qrels(path)
    assert qrels == {"1": {"184": 4, "29": 1, "486": 0}, "2": {"12": 3, "486": 0}}
    assert "Cranfield" in qrels.notes[0]
    assert read_qrels(path, cranfield=False)["1"]["184"] == 1
    assert read_qrels(saved("plain", "1 184 1\n1 29 4\n"))["1"] == {"184": 1, "29": 4}


def test_written_qrels_keep_their_key_and_notes_and_replace_nothing(tmp_path):
    qrels = Qrels({"1": {'War, "Peace"': 2}}, "title", ["A proxy, no more."])
    qrels.write(tmp_path / "qrels.tsv")
    read = read_qrels(tmp_path / "qrels.tsv")
    assert (read, read.key, read.notes) == (qrels, "title", qrels.notes)
    with pytest.raises(FileExistsError):
        qrels.write(tmp_path / "qrels.tsv")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("run", "1 Q0 a 1 0.5 x more junk\n1\tQ0\tc\t2\t2e0\tx\n1 Q0 b 3 0.5 x\n"),
        ("run.tsv", "1\tc\t1\n1\tb\t2\n1\ta\t3\n"),
        ("run.tsv", "1\tb\t2\n1\ta\t3\n1\tc\t1\n"),
        ("run.tsv", "1\tc\t9.5\n1\tb\t2\n1\ta\t1\n"),
        ("run.csv", "qid,docno,rank\n1,a,3\n1,c,1\n1,b,2\n"),
        ("run.csv", "qid;docno;score\n1;a;0,5\n1;c;2\n1;b;0,75\n"),
        ("run.json", '{"1": {"a": 1, "b": 2, "c": 3}}'),
        ("run.json", '{"1": ["c", "b", "a"]}'),
    ],
)
def test_run_files_with_ties_by_falling_doc_id(saved, name, text):
    assert list(read_run(saved(name, text)).rankings["1"]) == ["c", "b", "a"]


def test_a_written_run_keeps_the_order_of_its_ties(tmp_path):
    ranking = {"a": 250.0, "b": 250.0, "c": 0.0, "d": 0.0, "e": 0.0}
    Run("my run", {"1": ranking}).write(tmp_path / "run")
    assert (tmp_path / "run").read_text().startswith("1 Q0 a 1 250 myrun\n")
    read = read_run(tmp_path / "run").rankings["1"]
    assert list(read) == list(ranking)
    assert pd.Series(read, dtype="float32").is_unique
    with pytest.raises(OptionError, match="cannot hold"):
        Run("x", {"1": {"a b": 1}}).write(tmp_path / "run")


@pytest.mark.parametrize(
    ("read", "name", "text", "message"),
    [
        (read_topics, "t.csv", "id,query\n1,a\n1,b\n", "t.csv:3: a second query has the id '1'"),
        (read_topics, "t.csv", "id,query\n1,a\n2,b,c\n3,d\n", "t.csv:3: the row has 3 cells"),
        (read_topics, "t.csv", "id,wording\n1,a\n", "no column holds the queries' text"),
        (read_topics, "t.txt", "\n", "no queries"),
        (read_topics, "t.json", '{"1": "a",\n}', "t.json:2: not valid JSON"),
        (read_topics, "t.xlsx", "PK", "Save it as CSV"),
        (read_qrels, "q", "1 0 a 1\n1 0 b\n", "q:2: expected"),
        (read_qrels, "q", "1 0 a 1\n1 0 a 2\n", "q:2: 'a' has another grade"),
        (read_qrels, "q", "1 0 a 0.5\n", "'0.5' is not a grade"),
        (read_qrels, "q", "1 Q0 a 1 0.5 tag\n", "expected `query 0 document grade`"),
        (read_qrels, "q.csv", "qid,docid,verdict\n1,a,0\n", "no column holds the grades"),
        (read_run, "r", "1 0 a 1\n", "expected `query Q0"),
        (read_run, "r", "1 Q0 a 1 nan x\n", "r:1: 'nan' is not a score"),
        (read_run, "r", "1 Q0 a 1 2 x\n1 Q0 a 2 1 x\n", "r:2: 'a' is ranked twice"),
    ],
)
def test_bad_input_names_the_place_and_the_cause(saved, read, name, text, message):
    with pytest.raises(SourceError, match=re.escape(message)):
        read(saved(name, text))
