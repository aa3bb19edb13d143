"""Let no process answer from before a change that another has already confirmed."""

from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from indexer.web.common.live import LiveIndex


class ReadYourWrites:
    def __init__(self, app: ASGIApp, live: LiveIndex) -> None:
        self._app, self._live = app, live

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._live.is_behind:
            await run_in_threadpool(self._live.heed)
        await self._app(scope, receive, send)
