import fcntl
import gzip
import os
import signal
import socket
from dataclasses import replace

import pytest
from source_files import write
from versioned import assert_same_index, jsonl

import indexer
from indexer.cluster import building, connection, shares
from indexer.errors import IndexerError, SourceError
from indexer.index.commit import Settings
from indexer.index.ledger import backlog
from indexer.ingest import FieldBudget, ReadOptions, SourceFile, find_files


@pytest.fixture
def documents(tmp_path):
    folder = tmp_path / "documents"
    write(folder / "a.jsonl", jsonl(1, 600))
    write(folder / "b.jsonl.gz", gzip.compress(jsonl(2, 200)))
    write(folder / "c.csv", "id,title,text\nd1,Whale,A table of whales\n")
    write(folder / "d.jsonl", jsonl(3, 300).decode().encode("utf-16"))
    write(folder / "e.jsonl", b"\xef\xbb\xbf" + jsonl(4, 300).replace(b"\n", b"\r\n").strip())
    for number in range(20):
        write(folder / f"pages/{number}.md", f"# Page {number}\n\nA whale in the harbour.")
    return folder


def test_a_build_that_loses_a_worker_ranks_as_a_local_one(
    documents, tmp_path, dask_client, address
):
    write(documents / "0.jsonl", "not JSON\n")
    killed = []

    def kill_a_busy_worker(message):
        """Called when the first share comes back, with later ones under way."""
        if not message.endswith("Skipped."):  # Shared ids are reported at the end.
            return
        pids = dask_client.run(os.getpid)
        running, held = dask_client.processing(), dask_client.has_what()
        worker = max(pids, key=lambda each: len(running[each]) + len(held[each]))
        assert running[worker] or held[worker]
        os.kill(pids[worker], signal.SIGKILL)
        killed.append(pids[worker])

    index = indexer.build(
        documents, tmp_path / "index", cluster=address, skip_invalid=True, report=kill_a_busy_worker
    )
    dask_client.wait_for_workers(2, timeout=60)
    assert len(killed) == 1
    assert killed[0] not in dask_client.run(os.getpid).values()
    assert_same_index(index, indexer.build(documents, skip_invalid=True), indexer.RANKERS)
    assert not indexer.check(tmp_path / "index").problems


def test_later_builds_read_only_what_is_new(documents, tmp_path, address):
    def build():
        messages = []
        index = indexer.build(
            documents, tmp_path / "index", cluster=address, report=messages.append, **options
        )
        assert_same_index(index, indexer.build(documents, tmp_path / "local", **options))
        skipped = [message for message in messages if message.endswith("Skipped.")]
        return [message.partition(": ")[0].rpartition("/")[2] for message in skipped]

    options = {"skip_invalid": True, "analyzer": "plain", "fields": {"shelf": "prose"}}
    with (documents / "a.jsonl").open("ab", buffering=0) as crawl:
        fcntl.flock(crawl, fcntl.LOCK_EX)
        crawl.write(b'bad\n{"doc_id": "unfinished", ')
        assert build() == ["a.jsonl:601"]
        crawl.write(b'"text": "whale"}\n' + jsonl(5, 300, ids=900) + b"bad\n")
    assert build() == ["a.jsonl:903"]
    assert build() == []
    (documents / "e.jsonl").unlink()
    build()


def test_a_bad_line_is_named_and_nothing_is_committed(documents, tmp_path, address):
    before = len(indexer.build(documents, tmp_path / "index"))
    write(documents / "f.jsonl", jsonl(6, 500, ids=5000) + b'{"doc_id": 1,}\n')
    with pytest.raises(SourceError, match=r"f\.jsonl:501: not valid JSON"):
        indexer.build([documents, documents / "f.jsonl"], tmp_path / "index", cluster=address)
    assert len(indexer.open(tmp_path / "index")) == before


def test_the_client_does_not_index_the_workers_segments_again(tmp_path, address, monkeypatch):
    source = write(tmp_path / "a.jsonl", jsonl(1, 1000, ids=10**9))
    monkeypatch.setattr("indexer.segment.SegmentBuilder.add", pytest.fail)
    indexer.build(source, tmp_path / "index", cluster=address)
    assert len(list(tmp_path.glob("index/*.segment"))) >= 6


def test_shares_hold_every_byte_once_and_in_order(documents):
    files = find_files([documents], pytest.fail)
    divided = list(shares.divide(backlog(files, {}).unread, 3, None))
    pieces = [piece for share in divided for piece in share]
    read = [(p.file.path.name, p.file.path.read_bytes()[p.start : p.file.size]) for p in pieces]
    assert b"".join(data for _, data in read) == b"".join(f.path.read_bytes() for f in files)
    names = [name for name, _ in read]
    assert {name for name in names if names.count(name) > 1} == {"a.jsonl", "e.jsonl"}
    assert all(data.endswith(b"\n") for name, data in read if name == "a.jsonl")
    assert len(divided[-1]) >= 20


@pytest.mark.parametrize("change", [{"size": 10**6}, {"mtime_ns": 1}, None])
def test_a_file_that_a_worker_lacks_is_not_passed_over(tmp_path, change):
    file = SourceFile.at(write(tmp_path / "a.txt", "Alpha"), in_folder=True)
    file = replace(file, **change or {"path": tmp_path / "elsewhere.txt"})
    with pytest.raises(SourceError, match="not on every worker"):
        building.build_share(
            [shares.Piece(file, 0, 2)], Settings(), ReadOptions(), FieldBudget((), ())
        )


def test_a_file_that_is_replaced_meanwhile_stops_the_build(tmp_path, address):
    source = write(tmp_path / "a.jsonl", b"bad\n" + jsonl(1, 600))

    def swap(message):
        write(tmp_path / "new", source.read_bytes()).replace(source)

    with pytest.raises(SourceError, match="replaced"):
        indexer.build(source, cluster=address, skip_invalid=True, report=swap)


def test_workers_of_another_version_are_refused(documents, address, monkeypatch):
    monkeypatch.setattr(connection, "_versions", lambda: "bookcrawler 0.0")
    with pytest.raises(IndexerError, match=r"Install bookcrawler 0\.0 there"):
        indexer.build(documents, cluster=address)


@pytest.mark.parametrize("given", ["tcp://127.0.0.1:{}", "pigeon://127.0.0.1:{}", ""])
def test_a_wrong_address_gives_the_next_step(documents, given, monkeypatch):
    distributed = pytest.importorskip("distributed", reason="Dask is not installed")
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.2)
    clients, start = [], distributed.Client.start

    def start_and_note(client, **options):
        clients.append(client)
        start(client, **options)

    monkeypatch.setattr(distributed.Client, "start", start_and_note)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(IndexerError, match="dask scheduler"):
            indexer.build(documents, cluster=given.format(deaf.getsockname()[1]))
    assert [client.status for client in clients] == ["closed"]
