"""No request holds up the others."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest

import indexer
from indexer.web import server
from indexer.web.common import queueing


def send(address, data):
    connection = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])), 20)
    connection.sendall(data)
    return connection


@pytest.mark.parametrize(
    "half",
    [
        b"",
        b"GET /healthz HTTP/1.1\r\nHo",
        b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET /",
        b"POST /api/search HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
    ],
)
def test_a_half_sent_request_is_hung_up_on(serve, monkeypatch, half):
    monkeypatch.setattr(server, "PATIENCE_SECONDS", 0.1)
    with send(serve(), half) as connection, connection.makefile("rb") as answer:
        assert answer.read().count(b"HTTP/1.1") == half.count(b"\r\n\r\nGET")


def test_a_slow_search_holds_up_no_other_and_an_abandoned_one_is_not_run(serve, monkeypatch):
    monkeypatch.setattr(queueing, "THREADS", 1)
    address, search, asked = serve(), indexer.Index.search, []
    started, finish = threading.Event(), threading.Event()

    def slowly(index, query, *args, **options):
        asked.append(query)
        if query == "slow":
            started.set()
            assert finish.wait(20)
        return search(index, query, *args, **options)

    def get(path):
        with urlopen(address + path, timeout=10) as answer:
            return answer.status

    get("/healthz")
    monkeypatch.setattr(indexer.Index, "search", slowly)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(get, "/api/search?q=slow&ranker=tfidf")
        assert started.wait(20)
        send(address, b"GET /?q=left HTTP/1.1\r\nHost: localhost\r\n\r\n").close()
        assert (get("/healthz"), get("/api/search?q=quick")) == (200, 200)
        finish.set()
        assert (slow.result(), get("/api/search?q=last&ranker=tfidf")) == (200, 200)
    assert asked == ["slow", "quick", "last"]
