"""Read-your-writes: once one process has confirmed a change, every process answers with it."""

from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from indexer.web.common.live import LiveIndex


class ReadYourWrites:
    def __init__(self, app: ASGIApp, live: LiveIndex) -> None:
        self._app = app
        self._live = live

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._live.is_behind:
            await run_in_threadpool(self._live.adopt_changes)
        await self._app(scope, receive, send)
