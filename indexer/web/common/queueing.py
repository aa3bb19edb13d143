"""Run searches that may be slow in a few threads, and only for clients that still wait."""

from collections.abc import Callable
from typing import TypeVar

from anyio import Semaphore
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

THREADS = 8  # They share one interpreter with the event loop, which more of them would starve.

T = TypeVar("T")


class SearchQueue:
    def __init__(self) -> None:
        self._turns = Semaphore(THREADS)

    async def run(self, request: Request, search: Callable[[], T]) -> T:
        async with self._turns:
            if await request.is_disconnected():
                raise ClientDisconnect
            return await run_in_threadpool(search)
