import errno
import fcntl
import json
import os
import random

import pytest
from source_files import read_path, write

import indexer
from bookcrawler.output.documents import live_documents
from bookcrawler.versions import supersedes
from indexer.errors import SourceError
from indexer.ingest import compact


def live(folder):
    winners = {}
    for document in read_path(folder):
        earlier = winners.get(document["doc_id"], {})
        if document.get("fetched_at", "9") >= earlier.get("fetched_at", ""):
            winners[document["doc_id"]] = document
    return {doc_id: doc for doc_id, doc in winners.items() if not doc.get("deleted")}


def write_history(folder, seed):
    chance = random.Random(seed)
    for run in range(4):
        records = [
            {"doc_id": str(chance.randrange(8))}
            | chance.choice([{"deleted": True}, {"text": f"{run}.{line}"}, {"text": f"{line}"}])
            | chance.choice([{}, *({"fetched_at": f"2024-01-0{day}T00:00:00Z"} for day in "123")])
            for line in range(6)
        ]
        write(folder / f"{run}.jsonl", "".join(f"{json.dumps(record)}\n" for record in records))


@pytest.mark.parametrize(
    ("later", "earlier", "wins"),
    [
        (None, "2024-01-02T00:00:00Z", True),
        ("2024-01-01T00:00:00Z", None, True),
        ("2024-01-01T00:00:00Z", "2024-01-01T00:00:00Z", True),
        ("2024-01-01T00:00:00Z", "2024-01-01T00:00:00.5Z", False),
        ("2024-01-01T01:00:00+02:00", "2024-01-01T00:00:00", False),
    ],
)
def test_supersedes(later, earlier, wins):
    assert supersedes(later, earlier) is wins


@pytest.mark.parametrize("seed", range(10))
def test_the_crawlers_export_has_the_documents_that_a_build_has(tmp_path, seed):
    write_history(tmp_path, seed)
    zoned = {"doc_id": "8", "text": "old", "fetched_at": "2024-01-01T01:00:00+02:00"}
    write(tmp_path / "8.jsonl", '{"doc_id": "8", "fetched_at": "2024-01-01T00:00:00Z"}\n')
    write(tmp_path / "9.jsonl", f"{json.dumps(zoned)}\n")
    exported = live_documents(tmp_path, "012345678")
    assert {document["doc_id"]: document for document in exported} == live(tmp_path)


@pytest.mark.parametrize("seed", range(20))
def test_the_same_documents_are_live_after_every_step(tmp_path, monkeypatch, seed):
    write_history(tmp_path, seed)
    expected, states = live(tmp_path), []
    # Each step syncs before and after it changes the folder: these are where a crash can stop it.
    monkeypatch.setattr(os, "fsync", lambda _: states.append(live(tmp_path)))
    summary = compact(tmp_path)
    assert states
    assert all(state == expected for state in states)
    assert summary.documents == len(expected)
    assert 0 < summary.lines_removed == 24 - len(read_path(tmp_path))
    assert summary.bytes_after == sum(path.stat().st_size for path in tmp_path.iterdir())
    assert compact(tmp_path).lines_removed == 0


@pytest.mark.parametrize("seed", range(12))
def test_a_crawlers_file_is_left_alone(tmp_path, seed):
    write_history(tmp_path, seed)
    busy = tmp_path / f"{seed % 4}.jsonl"
    expected, content = live(tmp_path), busy.read_bytes()
    with busy.open("ab") as writer:
        fcntl.flock(writer, fcntl.LOCK_EX)
        assert compact(tmp_path).busy_files == (busy.resolve(),)
    assert (live(tmp_path), busy.read_bytes()) == (expected, content)


def test_a_tombstone_for_a_document_in_another_format_stays(tmp_path):
    write(tmp_path / "a.csv", "id,text\n1,x\n")
    write(tmp_path / "b.jsonl", '{"doc_id": "1", "deleted": true}\n')
    compact(tmp_path)
    assert live(tmp_path) == {}


def test_a_bad_line_or_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    write(tmp_path / "a.jsonl", '{"doc_id": "1"}\n{"doc_id": "1"}\n')
    bad = write(tmp_path / "b.jsonl", "oops\n")
    with pytest.raises(SourceError, match=r"b\.jsonl:1"):
        compact(tmp_path)
    bad.unlink()

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SourceError, match="No space left"):
        compact(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]
    assert len(read_path(tmp_path)) == 2


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def test_a_crawl_is_left_with_the_last_line_of_each_page(tmp_path):
    def fetched(day, doc_id, **rest):
        return {"doc_id": doc_id, "fetched_at": f"2024-01-0{day}T00:00:00Z", **rest}

    last = fetched(3, "a", Body="kept as it is"), fetched(3, "b", deleted=True)
    write(tmp_path / "1.jsonl", lines(fetched(1, "a"), fetched(1, "b")))
    write(tmp_path / "2.jsonl", lines(fetched(2, "a"), *last))
    assert compact(tmp_path).lines_removed == 3
    assert [path.read_text() for path in tmp_path.iterdir()] == [lines(*last)]


@pytest.mark.parametrize("seed", range(20))
def test_the_same_documents_are_live_beside_other_sources(tmp_path, seed):
    for number, name in enumerate("abc"):
        write_history(tmp_path / name, 3 * seed + number)
    expected = live(tmp_path)
    assert compact(tmp_path / "b").lines_removed
    assert live(tmp_path) == expected


def test_a_page_that_was_withdrawn_with_all_the_others_leaves_the_index(tmp_path):
    write(tmp_path / "documents/1.jsonl", lines({"doc_id": "1", "text": "ant"}))
    index = indexer.build(tmp_path / "documents", tmp_path / "index")
    write(tmp_path / "documents/2.jsonl", lines({"doc_id": "1", "deleted": True}))
    compact(tmp_path / "documents")
    assert index.update() and len(index) == 0


@pytest.mark.parametrize(
    ("shared", "columns"),
    [
        ({"url": "https://s.example/list"}, {}),
        ({"url": "https://s.example/list", "fetched_at": "2024-01-01T00:00:00Z"}, {}),
        ({"id": 7}, {}),
        ({"doc_id": "parent"}, {"doc_id": "sku"}),
    ],
)
def test_records_that_a_build_may_tell_apart_all_stay(tmp_path, shared, columns):
    content = lines(*(shared | {"sku": number, "title": "Item"} for number in range(3)))
    path = write(tmp_path / "documents/items.jsonl", content)
    if columns:
        assert len(indexer.build(path.parent, tmp_path / "index", columns=columns)) == 3
    assert compact(path.parent).lines_removed == 0
    assert path.read_text() == content


@pytest.mark.parametrize("name", ["id", "doc_id"])
def test_a_file_whose_ids_clash_with_anothers_stays(tmp_path, name):
    write(tmp_path / "a.jsonl", lines({name: 1, "text": "ant"}))
    write(tmp_path / "b.jsonl", lines({name: 1, "text": "bee"}))
    assert compact(tmp_path).lines_removed == 0


def test_a_page_in_the_folder_does_not_make_compaction_lenient(tmp_path):
    write(tmp_path / "README", "Notes")
    versions = "".join(
        f'{{"doc_id": "a", "fetched_at": "2024-01-0{day}T00:00:00Z"}}\n' for day in (1, 2)
    )
    write(tmp_path / "a.jsonl", versions + "bad\n")
    with pytest.raises(SourceError, match=r"a\.jsonl:3"):
        compact(tmp_path)
    write(tmp_path / "a.jsonl", versions)
    assert compact(tmp_path).lines_removed == 1
