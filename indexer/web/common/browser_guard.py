"""Turn other sites' requests away, and tell browsers to run nothing but our own scripts."""

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from indexer.web.common.access import Access
from indexer.web.common.failures import failure

STATIC = "/static/"

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),  # A result's site is not told the query.
    (b"cache-control", b"private, no-cache"),
]
# Static files hold nothing of the index, and other sites load the search box from among them.
_OWN_HEADERS = [*_HEADERS, (b"cross-origin-resource-policy", b"same-origin")]


class BrowserGuard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        public = scope["path"].startswith(STATIC)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *(_HEADERS if public else _OWN_HEADERS)]
            await send(message)

        headers = {
            name.decode("latin-1"): text.decode("latin-1") for name, text in scope["headers"]
        }
        answer = self._app
        try:
            self._access.check_host(headers)
            if not public:
                self._access.check_origin(scope["method"], headers)
        except HTTPException as refusal:
            answer = failure(Request(scope), refusal)
        await answer(scope, receive, send_guarded)
