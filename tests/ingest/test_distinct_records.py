"""Different records never become one document, however they are given."""

import json

import pandas
import pytest
from source_files import write

import indexer
from bookcrawler.extraction import doc_id_of

URL = "https://a.example/x"
CHUNKS = [{"url": URL, "chunk": n, "text": text} for n, text in enumerate(["cat", "dog", "fox"])]


def texts(index):
    return {document["doc_id"]: document["text"] for document in index.documents()}


def jsonl(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def test_records_that_share_a_url_have_the_same_ids_in_every_form(tmp_path):
    expected = texts(indexer.build(pandas.DataFrame(CHUNKS)))
    assert sorted(expected.values()) == ["cat", "dog", "fox"] and expected[doc_id_of(URL)] == "cat"
    assert texts(indexer.build(CHUNKS * 2)) == expected
    assert texts(indexer.build(write(tmp_path / "a.json", json.dumps(CHUNKS)))) == expected
    for count in 1, 2, 3:
        growing = write(tmp_path / "a.jsonl", jsonl(*CHUNKS[:count]))
        index = indexer.build(growing, tmp_path / "index")
    assert texts(index) == expected
    write(growing, jsonl(*CHUNKS, {"url": URL, "deleted": True}))
    assert index.update() and len(index) == 0


@pytest.mark.parametrize(
    "mark", [{"fetched_at": "2024-01-01T00:00:00Z"}, {"doc_id": doc_id_of(URL)}, {"id": 1}]
)
def test_records_with_a_time_or_an_id_are_versions(tmp_path, mark):
    records = [chunk | mark for chunk in CHUNKS]
    for source in records, write(tmp_path / "a.jsonl", jsonl(*records)):
        assert list(texts(indexer.build(source)).values()) == ["fox"]


@pytest.mark.parametrize(
    "keyed",
    [
        {"1": {"title": "a", "text": "cat"}, 2: {"text": "dog"}},
        {"1": "cat", 2: "dog"},
        {"id": {0: 1, 1: 2}, "text": {0: "cat", 1: "dog"}},
    ],
)
def test_a_mapping_of_many_records(keyed):
    assert texts(indexer.build(keyed)) == {"1": "cat", "2": "dog"}


def test_a_mapping_of_one_record():
    assert len(indexer.build({"a": {"question": "Why?"}, "b": {"question": "How?"}})) == 2
    assert len(indexer.build({"question": "Why?", "answer": "Because."})) == 1
    assert len(indexer.build({"shop": {"city": "Oslo"}, "owner": {"age": 50}})) == 1


def test_a_page_that_exhausts_its_parser_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr("bookcrawler.extraction.worker.MEMORY", 250 * 2**20)
    costly = "".join(f"<p><font color=#{n:06x}>line</p>" for n in range(9000))
    write(tmp_path / "a.html", costly)
    write(tmp_path / "b.html", "<p>Whales eat krill.")
    reports = []
    index = indexer.build(tmp_path, report=reports.append)
    assert list(texts(index).values()) == ["Whales eat krill."]
    assert len(reports) == 1 and "a.html" in reports[0]
    with pytest.raises(indexer.SourceError, match=r"a\.html"):
        indexer.ingest.read_upload("a.html", costly.encode())
