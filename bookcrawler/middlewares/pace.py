"""Keep the gap between requests that share a lease, and lend hosts for side requests."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scrapy import Request
from scrapy.http import Response

from bookcrawler.component import Component
from bookcrawler.frontier import Fate, Lease
from bookcrawler.run import CrawlRun
from bookcrawler.scheduling.visit import Verdict
from bookcrawler.urls import host_of

_BORROW_TIMEOUT = 30  # seconds; also ends a wait of two hosts for each other


class Pace(Component):
    """The gap runs from the end of one request to the start of the next.

    Within a lease, this waits it out. Between leases, the frontier does not hand out the host.
    """

    async def process_request(self, request: Request) -> None:
        lease: Lease | None = request.meta.get("lease")
        if lease is None:
            if request.meta.get("playwright"):
                return  # the browser never reaches the network itself
            raise ValueError(f"{request} would bypass the frontier: yield it rather than await it")
        request.meta["download_slot"] = lease.host
        if lease.answered_at is not None:
            await asyncio.sleep(lease.answered_at + lease.gap - time.monotonic())
        request.meta["sent"] = True

    def process_response(self, request: Request, response: Response) -> Response:
        self._note_end(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._note_end(request)

    def _note_end(self, request: Request) -> None:
        if request.meta.pop("sent", False):
            request.meta["lease"].answered_at = time.monotonic()


@asynccontextmanager
async def lease_for(url: str, held: Lease, run: CrawlRun) -> AsyncIterator[Lease]:
    """The lease for a side request, such as a script: the one `held`, or else its own host's."""
    host = host_of(url)
    if host == held.host:
        yield held
        return
    deadline = time.monotonic() + _BORROW_TIMEOUT
    while (borrowed := run.frontier.hosts.borrow(host)) is None:
        if time.monotonic() > deadline:
            raise Verdict(Fate.FAILED, f"{host} is busy or paused")
        await asyncio.sleep(0.1)
    run.leases.add(borrowed)
    try:
        yield borrowed
    finally:
        run.leases.remove(borrowed)
        run.frontier.hosts.release(borrowed)
