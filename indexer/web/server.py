"""Run the application under uvicorn, which by itself waits for ever on a half-sent request."""

import asyncio
import gc
import socket
import sys

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PATIENCE_SECONDS = 10  # for the whole of a request's head, and between the pieces of its body


class _ImpatientProtocol(HttpToolsProtocol):
    """One timer for a connection, so that a request pays only for reading the clock."""

    _waiting_since: float | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._waiting_since = self.loop.time()
        self._check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._waiting_since = self._waiting_since or self.loop.time()
        super().data_received(data)

    def on_body(self, body: bytes) -> None:
        self._waiting_since = self.loop.time()
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._waiting_since = None
        super().on_message_complete()

    def _check(self) -> None:
        self._timer = self.loop.call_later(PATIENCE_SECONDS / 4, self._check)
        if self._waiting_since is None:
            return
        if self.flow.read_paused:  # The delay is ours.
            self._waiting_since = self.loop.time()
        elif self.loop.time() - self._waiting_since > PATIENCE_SECONDS:
            self.transport.close()


def configure(app: FastAPI, loop: str = "auto") -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        loop=loop,
        http=_ImpatientProtocol,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def run(app: FastAPI, listener: socket.socket) -> None:
    # A request gives up the interpreter at each kernel and system call. While another thread
    # indexes, it would wait out Python's usual 5 ms every time.
    sys.setswitchinterval(0.0002)
    gc.collect()
    gc.freeze()  # A full collection would walk every object of Numba's, with requests waiting.
    configure(app).run([listener])
