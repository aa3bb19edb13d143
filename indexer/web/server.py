"""Run the application under uvicorn, in one process or several."""

import asyncio
import gc
import multiprocessing
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.process import BaseProcess

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PATIENCE_SECONDS = 10  # for the whole of a request's head, and between the pieces of its body
SHUTDOWN_SECONDS = 5


class _ImpatientProtocol(HttpToolsProtocol):
    """Hangs up on a half-sent request, for which uvicorn would wait for ever.

    There is one timer for a connection, so that a request pays only for reading the clock.
    """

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


class _Server(uvicorn.Server):
    """It stops its fellow processes with itself, so that the port is free when it ends."""

    fellows: Sequence[BaseProcess] = ()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for fellow in self.fellows:
            fellow.terminate()
        await super().shutdown(sockets)
        for fellow in self.fellows:
            fellow.join(SHUTDOWN_SECONDS + 1)


def configure(app: FastAPI, loop: str = "auto") -> _Server:
    config = uvicorn.Config(
        app,
        loop=loop,
        http=_ImpatientProtocol,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return _Server(config)


def run(app: FastAPI, listeners: Sequence[socket.socket]) -> None:
    """A process for each listener. They are forked, so they share the index as it was warmed."""
    # A request gives up the interpreter at each kernel and system call. While another thread
    # indexes, it would wait out Python's usual 5 ms every time.
    sys.setswitchinterval(0.0002)
    gc.collect()
    gc.freeze()  # A full collection would walk every object of Numba's, with requests waiting.
    server = configure(app)

    def serve(listener: socket.socket) -> None:
        for other in listeners:  # The kernel hands connections to any that is still open.
            if other is not listener:
                other.close()
        server.run([listener])

    def serve_as_fellow(listener: socket.socket) -> None:
        threading.Thread(target=_stop_with_parent, args=[server], daemon=True).start()
        with suppress(KeyboardInterrupt):
            serve(listener)

    fellows = [
        multiprocessing.get_context("fork").Process(target=serve_as_fellow, args=[listener])
        for listener in listeners[1:]
    ]
    for fellow in fellows:
        fellow.start()
    server.fellows = fellows
    try:
        serve(listeners[0])
    finally:
        for fellow in fellows:
            fellow.terminate()


def _stop_with_parent(server: uvicorn.Server) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    server.should_exit = True
