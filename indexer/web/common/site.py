"""What every route shares: the index as one request may see and change it."""

from dataclasses import dataclass, field

from fastapi import HTTPException, Request, Response

import indexer
from indexer.ingest import Document
from indexer.web.common import uploads
from indexer.web.common.access import Access, is_foreign
from indexer.web.common.brand import Brand
from indexer.web.common.insights import Insights
from indexer.web.common.latency import Latencies
from indexer.web.common.live import LiveIndex
from indexer.web.common.paths import public_url
from indexer.web.common.playground import Playground, Visitor, key_from
from indexer.web.common.queueing import SearchQueue

COOKIE = "bookcrawler_visitor"


@dataclass(frozen=True)
class Site:
    """The server's shared state.

    Apart from `url` and `check_write`, its methods may block: keep them off the event loop.
    """

    live: LiveIndex
    access: Access
    playground: Playground | None
    brand: Brand
    insights: Insights | None
    queue: SearchQueue = field(default_factory=SearchQueue)
    latencies: Latencies = field(default_factory=Latencies)

    def visitor(self, request: Request) -> Visitor | None:
        """Who is asking, if this is a playground and they have uploaded to it."""
        return self.playground.find(request.cookies.get(COOKIE, "")) if self.playground else None

    def index(self, request: Request) -> indexer.Index:
        visitor = self.visitor(request)
        return visitor.index(self.live.index) if visitor else self.live.index

    def url(self, request: Request, document: Document) -> str:
        """A document's URL as this request may see it: only the owner is told a file's path."""
        url = document.get("url", "")
        public = public_url(document)
        return url if url != public and self.access.is_owner(request) else public

    def deep_url(self, request: Request, document: Document, link: str) -> str:
        """Like `url`, for a link into the document, whose anchor is kept."""
        return self.url(request, document) + link.removeprefix(document.get("url") or "")

    def check_write(self, request: Request) -> None:
        if not self.playground:
            self.access.check_write(request)
        elif is_foreign(request.headers):
            raise HTTPException(403, "Another site cannot change a visitor's uploads.")

    def set_visitor_cookie(self, request: Request, response: Response) -> str:
        """A playground visitor's key, which `response` hands to them."""
        key = key_from(request.cookies.get(COOKIE, ""))
        secure = request.url.scheme == "https"
        response.set_cookie(COOKIE, key, secure=secure, httponly=True, samesite="lax")
        return key

    def add(self, request: Request, response: Response, document: Document) -> uploads.Outcome:
        if self.playground:
            visitor = self.playground.admit(self.set_visitor_cookie(request, response))
            return visitor.add(document, self.live.index)
        return self.live.change(lambda index: uploads.add(index, document), create=True)

    def delete(self, request: Request, doc_id: str) -> None:
        if (visitor := self.visitor(request)) and doc_id in visitor.documents:
            return visitor.delete(doc_id)
        if self.playground:
            raise HTTPException(403, "In the playground you can delete only your own uploads.")
        self.live.change(lambda index: index.delete(doc_id))

    def check_shared_write(self, request: Request) -> None:
        if self.playground:
            raise HTTPException(403, "In the playground no request changes the shared index.")
        self.access.check_write(request)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
