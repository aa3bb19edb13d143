"""Put the routes, the guard and the index together as one ASGI application."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.staticfiles import StaticFiles

from indexer.web.api import routes as api
from indexer.web.common import failures
from indexer.web.common.access import Access
from indexer.web.common.guard import STATIC, Guard
from indexer.web.common.live import LiveIndex
from indexer.web.common.playground import Playground
from indexer.web.common.site import Site
from indexer.web.pages import routes as pages


def create_app(
    path: str | os.PathLike[str],
    access: Access | None = None,
    *,
    watch: bool = False,
    playground: bool = False,
) -> FastAPI:
    """Serve the index at `path`, which need not exist yet. By default nobody may change it."""
    access, live = access or Access(), LiveIndex(Path(path))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with live.following(watch):
            yield

    app = FastAPI(
        title="bookcrawler",
        summary="Search an index, and add or delete its documents.",
        version=version("bookcrawler"),
        routes=[*api.router.routes, *pages.router.routes],
        lifespan=lifespan,
        exception_handlers=failures.HANDLERS,
        # FastAPI's own pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
    )
    app.state.site = Site(live, access, Playground() if playground else None)
    app.mount(STATIC.rstrip("/"), StaticFiles(directory=Path(__file__).parent / "static"))
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["Authorization"],
            allow_private_network=True,
        )
    app.add_middleware(Guard, access=access)
    return app
