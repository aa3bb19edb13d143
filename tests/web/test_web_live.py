"""The server follows the index on disk."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from web_calls import eventually, found, upload

import indexer
from indexer.cli import main
from indexer.web.common.live import LiveIndex

QUOKKA = '{"doc_id": "new", "text": "a quokka"}\n'


def test_no_search_fails_while_commits_arrive(client, folder):
    def commit():
        index = indexer.open(folder)
        for number in range(8):
            index.add({"doc_id": f"new{number}", "text": "a quokka"})
            index.merge()  # which removes the files that the server has open

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(commit)
        while not writer.done():
            assert len(found(client, "whale")) == 3
        writer.result()
    eventually(lambda: len(found(client, "quokka")) == 8)


def test_an_index_that_was_handed_out_does_not_change(folder):
    live = LiveIndex(folder)
    before = live.index
    live.change(lambda index: index.delete("moby"))
    assert ("moby" in before, "moby" in live.index) == (True, False)


def test_looking_for_a_commit_keeps_what_is_warm(folder):
    live = LiveIndex(folder)
    searcher = live.index._searcher
    live.refresh()
    live.catch_up()
    assert live.index._searcher is searcher


def test_snippets_of_a_long_document_are_kept_off_the_event_loop(folder):
    live = LiveIndex(folder)
    assert live.is_quick
    live.change(lambda index: index.add({"text": "word " * 20_001}))
    assert not live.is_quick


def test_a_damaged_or_removed_index_leaves_the_last_commit_served(client, folder, caplog):
    (folder / "index.json").write_text("{")
    eventually(lambda: "Still serving" in caplog.text)
    assert len(found(client, "whale")) == 3
    shutil.rmtree(folder)
    assert client.post("/api/index/rebuild").status_code == 409
    assert len(found(client, "whale")) == 3
    indexer.build([{"doc_id": "new", "text": "whale"}], folder)
    eventually(lambda: found(client, "whale") == ["new"])


def test_with_no_index_it_says_what_to_do_and_waits_for_one(connect, tmp_path):
    client = connect(tmp_path / "index")
    assert "make crawl index" in client.get("/?q=whale").text
    assert "make index" in client.get("/api/search?q=whale").json()["notice"]
    for path in ("/documents", "/stats", "/api/stats", "/api/suggest?q=a", "/healthz"):
        assert client.get(path).status_code == 200
    assert not (tmp_path / "index").exists()
    indexer.build([{"doc_id": "new", "text": "whale"}], tmp_path / "index")
    eventually(lambda: found(client, "whale") == ["new"])


def test_watch_indexes_new_crawl_output(connect, folder):
    client = connect(folder, watch=True)
    (folder.parent / "documents/later.jsonl").write_text(QUOKKA)
    eventually(lambda: found(client, "quokka") == ["new"])


@pytest.mark.parametrize("uploads", [0, 1])
def test_watch_waits_for_a_first_crawl(connect, tmp_path, uploads):
    client = connect(tmp_path / "index", watch=True)
    if uploads:
        assert upload(client).status_code == 201
    (tmp_path / "documents").mkdir()
    (tmp_path / "documents/first.jsonl").write_text(QUOKKA)
    eventually(lambda: len(found(client, "quokka")) == 1 + uploads)


def test_watch_leaves_an_index_of_records_alone(folder):
    path = indexer.build([{"doc_id": "row", "filename": "a"}], folder.parent / "other").path
    with pytest.raises(indexer.SourceError, match="not built from files"):
        LiveIndex(path).catch_up()
    assert [each["doc_id"] for each in indexer.open(path).documents()] == ["row"]


@contextmanager
def command(folder, *options):
    argv = [sys.executable, "-m", "indexer", "serve", f"--index={folder}", "--port=0", *options]
    env = {name: value for name, value in os.environ.items() if name != "INDEXER_TOKEN"}
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            yield re.search(r"http://(.+):(\d+)/", server.stdout.readline()).groups()
        finally:
            server.terminate()


def delete(port):
    return urlopen(
        Request(f"http://127.0.0.1:{port}/api/documents/moby", method="DELETE"), timeout=20
    )


def test_the_command_binds_to_loopback(folder):
    with command(folder) as (host, port), delete(port) as answer:
        assert (host, answer.status) == ("127.0.0.1", 200)


def test_bound_anywhere_else_the_command_is_read_only(folder):
    with command(folder, "--host=0.0.0.0") as (_, port), pytest.raises(HTTPError, match="403"):
        delete(port)


@pytest.mark.skipif(sys.platform != "linux", reason="several workers need Linux")
def test_workers_share_changes_and_timings_and_leave_the_port_free(folder, capsys):
    with command(folder, "--workers=3") as (_, port):

        def get(path):  # on a new connection, which any worker may take
            with urlopen(f"http://127.0.0.1:{port}{path}", timeout=20) as answer:
                return json.load(answer)

        assert {get("/api/search?q=whale")["total"] for _ in range(20)} == {3}
        delete(port).close()
        assert {get("/api/search?q=whale")["total"] for _ in range(20)} == {2}
        assert get("/api/stats")["latency_ms"]["searches"] == 40
        assert main(["serve", f"--index={folder}", f"--port={port}"]) == 1
        assert "--port" in capsys.readouterr().err
    socket.create_server(("127.0.0.1", int(port))).close()


def test_a_playground_has_one_worker(folder, capsys):
    assert main(["serve", f"--index={folder}", "--port=0", "--playground", "--workers=2"]) == 1
    assert "--workers" in capsys.readouterr().err


def test_a_port_in_use(folder, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", f"--index={folder}", f"--port={taken.getsockname()[1]}"]) == 1
    assert "--port" in capsys.readouterr().err


def test_watching_reports_a_skipped_file_once(folder, caplog):
    (folder.parent / "documents/empty.pdf").write_bytes(b"no PDF")
    served = LiveIndex(folder)
    for _ in range(3):
        served.catch_up()
    assert caplog.text.count("empty.pdf") == 1
