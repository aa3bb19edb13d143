"""What every route shares: the index as one request may see and change it."""

from dataclasses import dataclass, field

from fastapi import HTTPException, Request

import indexer
from indexer.ingest import Document
from indexer.web.common.access import Access, is_foreign
from indexer.web.common.latency import Latencies
from indexer.web.common.live import LiveIndex
from indexer.web.common.paths import public_url
from indexer.web.common.playground import Playground, Visitor
from indexer.web.common.uploads import find_copy

COOKIE = "bookcrawler_visitor"


@dataclass(frozen=True)
class Site:
    """Apart from `url` and `check_write`, its methods may block: keep them off the event loop."""

    live: LiveIndex
    access: Access
    playground: Playground | None
    latencies: Latencies = field(default_factory=Latencies)

    def visitor(self, request: Request) -> Visitor | None:
        """Who is asking, if this is a playground and they have uploaded to it."""
        return self.playground.find(request.cookies.get(COOKIE, "")) if self.playground else None

    def index(self, request: Request) -> indexer.Index:
        visitor = self.visitor(request)
        return visitor.index(self.live.index) if visitor else self.live.index

    def url(self, request: Request, document: Document) -> str:
        """Only the owner is told where on the server a file is."""
        url, public = document.get("url", ""), public_url(document)
        return url if url != public and self.access.is_owner(request.headers) else public

    def check_write(self, request: Request) -> None:
        if not self.playground:
            self.access.check_write(request.headers)
        elif is_foreign(request.headers):
            raise HTTPException(403, "Another site cannot change a visitor's uploads.")

    def add(self, request: Request, document: Document) -> tuple[str | None, Visitor | None]:
        """The doc_id of a copy that made it needless, and the visitor who now holds it."""
        if self.playground:
            visitor = self.visitor(request) or Visitor()
            if copy := visitor.add(document, self.live.index):
                return copy, None
            self.playground.keep(visitor)
            return None, visitor

        def add_unless_there(index: indexer.Index) -> str | None:
            if not (copy := find_copy(index, document)):
                index.add(document)
            return copy

        return self.live.change(add_unless_there, create=True), None

    def delete(self, request: Request, doc_id: str) -> None:
        if (visitor := self.visitor(request)) and doc_id in visitor.documents:
            return visitor.delete(doc_id)
        if self.playground:
            raise HTTPException(403, "In the playground you can delete only your own uploads.")
        self.live.change(lambda index: index.delete(doc_id))

    def rebuild(self) -> None:
        if self.playground:
            raise HTTPException(403, "In the playground no request changes the shared index.")
        self.live.change(lambda index: index.update(rebuild=True))


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
