import fcntl
import gzip
import json
import random

import pytest
from source_files import documents_of, read_path, write

from bookcrawler.extraction import doc_id_of
from indexer.errors import SourceError
from indexer.ingest import ReadOptions, SourceFile, read_file, read_records
from indexer.ingest.formats import jsonl

A, B = '{"doc_id": "a", "text": "café"}', '{"doc_id": "b", "text": "two"}'
BOTH = [json.loads(A), json.loads(B)]


def batches(file, start=0):
    return list(read_file(file, ReadOptions(), pytest.fail, start))


def test_clean_lines_are_passed_on_as_they_are(tmp_path):
    file = SourceFile.at(write(tmp_path / "a.jsonl", f"{A}\r\n{B}"))
    [batch] = batches(file)
    assert (batch.lines, batch.end) == ([A.encode(), B.encode()], file.size)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.JSONL", f"\ufeff{A}\n\n  \n{B}\n"),
        ("a.jsonl", f"{A}\r{B}\r"),
        ("a.jsonl", f"{A}\r\n{B}\r\n".encode("utf-16")),
        ("a.jsonl", f"[{A},\n{B}]"),
        ("a.jsonl", "\n".join(json.dumps(record, indent=2) for record in BOTH)),
        ("a.jsonl.gz", gzip.compress(f"{A}\n{B}".encode(), mtime=0)),
        ("export", f"{A}\n{B}\n"),
        ("a.json", f"{A}\n{B}\n"),
        ("a.json", f"[{A}][{B}]"),
        ("a.json", f"[{A},{B}]".encode("cp1252")),
        ("a.json", f'{{"count": 2, "data": {{"books": [{A}, {B}]}}}}'),
        ("a.json", '{"a": {"text": "café"}, "b": {"text": "two"}}'),
        ("a.json", '{"id": {"0": "a", "1": "b"}, "text": {"0": "café", "1": "two"}}'),
    ],
)
def test_other_ways_to_save_the_same_records(tmp_path, name, content):
    reports = []
    assert read_path(write(tmp_path / name, content), reports) == BOTH
    assert all("was read as cp1252" in report for report in reports)


@pytest.mark.parametrize(
    ("line", "document"),
    [
        (
            '{"_ID": 7, "Name": " Emma ", "Body": "x", "Link": "u", "Year": 1815}',
            {"doc_id": "7", "title": "Emma", "text": "x", "url": "u", "Year": 1815},
        ),
        ('{"url": "u", "title": 1984}', {"doc_id": doc_id_of("u"), "url": "u", "title": "1984"}),
        ('{"url": "u", "deleted": true}', {"doc_id": doc_id_of("u"), "url": "u", "deleted": True}),
        ('{"id": 2.0, "text": ["a", "b"]}', {"doc_id": "2", "text": "a\nb"}),
        ('{"id": 1, "text": null, "body": "x"}', {"doc_id": "1", "text": "x"}),
        ('{"id": 1, "text": "\\ud83d", "n": NaN}', {"doc_id": "1", "text": "\ufffd", "n": None}),
        (
            '{"id": 1, "fetched_at": "2024-01-31 15:00:00+05:30"}',
            {"doc_id": "1", "fetched_at": "2024-01-31T09:30:00Z"},
        ),
    ],
)
def test_records_become_documents(tmp_path, line, document):
    assert read_path(write(tmp_path / "a.jsonl", line)) == [document]


def test_a_named_column_displaces_no_data(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"doc_id": "1", "text": "short", "Plot": "long"}')
    assert read_path(path, columns={"text": "plot"}) == [
        {"doc_id": "1", "original_text": "short", "text": "long"}
    ]
    with pytest.raises(SourceError, match=r"no column 'Nme'.*'Plot'"):
        read_path(path, columns={"title": "Nme"})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"doc_id": "x", "text": "cut', "not valid JSON"),
        (b'{"doc_id": "x"},', "trailing comma"),
        (b"[1, 2]", "an object"),
        (b"{}", "empty"),
        (b'{"deleted": true}', "needs a doc_id"),
        (b'{"doc_id": [1]}', "cannot be an id"),
        (b'{"doc_id": "x", "fetched_at": "yesterday"}', "fetched_at"),
        (b'{"doc_id": "x", "text": "caf\xe9"}', "not UTF-8"),
        pytest.param(b'{"doc_id": "x", "n": ' + b"[" * 99 + b"]" * 99 + b"}", "nested", id="deep"),
        pytest.param(b'{"n": ' + b"[" * 50_000, "nested", id="deeper"),
    ],
)
def test_a_bad_line_stops_or_is_skipped(tmp_path, line, cause):
    path = write(tmp_path / "a.jsonl", b"\n".join([A.encode(), line, B.encode()]))
    with pytest.raises(SourceError, match=rf"a\.jsonl:2: .*{cause}.*--skip-invalid"):
        read_path(tmp_path)
    reports = []
    assert read_path(path, reports, skip_invalid=True) == BOTH
    assert len(reports) == 1


def test_a_bad_record_in_an_array_names_its_line(tmp_path):
    path = write(tmp_path / "a.json", f'[\n {A},\n {{"text": oops}},\n {B}\n]')
    with pytest.raises(SourceError, match=r"a\.json:3: not valid JSON"):
        read_path(path)
    assert read_path(path, [], skip_invalid=True) == BOTH


def test_files_that_were_cut_short_are_errors(tmp_path):
    with pytest.raises(SourceError, match="records may be missing"):
        read_path(write(tmp_path / "a.json", f"[{A},"))
    with pytest.raises(SourceError, match="not a whole gzip file"):
        read_path(write(tmp_path / "a.jsonl.gz", gzip.compress(A.encode())[:-9]))


def test_resuming_names_the_true_line(tmp_path):
    path = write(tmp_path / "a.jsonl", f"{A}\n{A}\n")
    [first] = batches(SourceFile.at(path))
    write(path, f"{A}\n{A}\n{B}\n")
    assert documents_of(batches(SourceFile.at(path), first.end)) == BOTH[1:]
    write(path, f"{A}\n{A}\n{B}\noops\n")
    with pytest.raises(SourceError, match=r"a\.jsonl:4:"):
        batches(SourceFile.at(path), first.end)


def test_an_unfinished_line_waits_for_its_writer(tmp_path):
    path = write(tmp_path / "a.jsonl", f"{A}\n{B[:9]}")
    file = SourceFile.at(path)
    with path.open("a") as writer:
        fcntl.flock(writer, fcntl.LOCK_EX)
        [while_locked] = batches(file)
        writer.write(f"{B[9:]}\n")
    [after_growing] = batches(file)
    assert while_locked == after_growing
    assert while_locked.documents == BOTH[:1]
    assert documents_of(batches(SourceFile.at(path), while_locked.end)) == BOTH[1:]


CRAWL_FILE = "20240131T093000123456Z-0a1b2c.jsonl"


def test_the_half_line_of_a_killed_crawl_is_reported_and_left(tmp_path):
    path = tmp_path / CRAWL_FILE
    for cut in range(1, len(A.encode())):
        write(path, f"{B}\n".encode() + A.encode()[:cut])
        reports = []
        [batch] = read_file(SourceFile.at(path), ReadOptions(), reports.append)
        assert (batch.documents, batch.end) == (BOTH[1:], len(B) + 1)
        assert len(reports) == 1
        assert "killed" in reports[0]
    assert read_path(write(path, f"{A}\n{B}")) == BOTH


@pytest.mark.parametrize(("name", "end"), [("mine.jsonl", ""), (CRAWL_FILE, "\n")])
def test_any_other_half_line_is_an_error(tmp_path, name, end):
    with pytest.raises(SourceError, match=":2: not valid JSON"):
        read_path(write(tmp_path / name, f"{A}\n{B[:9]}{end}"))


def test_a_replaced_file_is_not_read_at_stale_offsets(tmp_path):
    file = SourceFile.at(write(tmp_path / "a.jsonl", A))
    write(tmp_path / "new", B).replace(file.path)
    with pytest.raises(SourceError, match="replaced"):
        batches(file)


def test_line_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "BATCH_BYTES", 8)
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 16)
    with pytest.raises(SourceError, match="past the limit"):
        read_path(write(tmp_path / "a.jsonl", A))


@pytest.mark.parametrize("seed", range(10))
def test_the_fast_path_agrees_with_reading_record_by_record(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(jsonl, "BATCH_BYTES", 300)
    chance = random.Random(seed)
    oddities = [
        {"doc_id": 5},
        {"doc_id": ""},
        {"doc_id": None},
        {"url": ""},
        {"url": " u"},
        {"title": 1},
        {"title": "t "},
        {"text": None},
        {"text": ["x"]},
        {"Link": "u"},
        {"name": "n"},
        {"fetched_at": "2024-01-31"},
        {"fetched_at": "2024-01-31T00:00:00Z"},
        {"n": {"m": [1]}},
    ]
    records = [
        {"doc_id": str(number), "text": "x"} | (chance.choice(oddities) if number % 9 == 0 else {})
        for number in range(400)
    ]
    path = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
    expected = documents_of(read_records(records, ReadOptions(), pytest.fail))
    assert read_path(path) == expected
    assert documents_of(read_records(expected, ReadOptions(), pytest.fail)) == expected
