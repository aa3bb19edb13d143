"""Serve under a path, whether a proxy passes it on or takes it off."""

import re

from fastapi.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from indexer.errors import OptionError


def read_base_path(given: str) -> str:
    """The path with a slash before it and none after; empty for the root."""
    path = f"/{given.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", path, re.ASCII):
        raise OptionError(f"{given!r} is not a plain path, such as /search.")
    return path


class StripBasePath:
    def __init__(self, app: ASGIApp, base_path: str) -> None:
        self._app = app
        self._base_path = base_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        answer = self._app
        if path == self._base_path:  # The pages' addresses are relative, so they need the slash.
            query = scope["query_string"].decode("latin-1")
            answer = RedirectResponse(f"{path}/?{query}" if query else f"{path}/")
        elif path.startswith(f"{self._base_path}/"):
            scope = {**scope, "path": path.removeprefix(self._base_path)}
        await answer(scope, receive, send)
