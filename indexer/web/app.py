"""Put the routes, the guard and the index together as one ASGI application."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.staticfiles import StaticFiles

from indexer.web.api import insights as insights_api
from indexer.web.api import routes as api
from indexer.web.common import failures
from indexer.web.common.access import Access
from indexer.web.common.base_path import StripBasePath, read_base_path
from indexer.web.common.brand import Brand
from indexer.web.common.browser_guard import STATIC, BrowserGuard
from indexer.web.common.consistency import ReadYourWrites
from indexer.web.common.insights import Insights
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
    insights: bool = False,
    base_path: str = "",
    brand: Brand | None = None,
) -> FastAPI:
    """Serve the index at `path`, which need not exist yet. By default nobody may change it."""
    access = access or Access()
    live = LiveIndex(Path(path))
    base_path = read_base_path(base_path)
    # The insights are kept beside the index, so that they outlast its folder.
    insights_file = live.path.with_name(f"{live.path.name}.insights.sqlite")
    query_log = Insights(insights_file) if insights else None

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with live.following(watch), query_log.saving() if query_log else nullcontext():
            yield

    app = FastAPI(
        title="bookcrawler",
        summary="Search an index, and add or delete its documents.",
        version=version("bookcrawler"),
        routes=[
            *api.searches.routes,
            *api.router.routes,
            *insights_api.router.routes,
            *pages.router.routes,
        ],
        servers=[{"url": base_path}] if base_path else None,
        redirect_slashes=False,
        lifespan=lifespan,
        exception_handlers=failures.HANDLERS,
        # FastAPI's own pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
    )
    app.state.site = Site(
        live, access, Playground() if playground else None, brand or Brand(), query_log
    )
    app.state.base_path = base_path
    app.mount(STATIC.rstrip("/"), StaticFiles(directory=Path(__file__).parent / "static"))
    app.add_middleware(ReadYourWrites, live=live)
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["Authorization"],
            allow_private_network=True,
        )
    app.add_middleware(BrowserGuard, access=access)
    if base_path:
        app.add_middleware(StripBasePath, base_path=base_path)
    return app
