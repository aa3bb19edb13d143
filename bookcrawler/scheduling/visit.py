"""One page's trip through the components, and the verdict that can end it early."""

from dataclasses import dataclass, field
from typing import Any

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from bookcrawler.extraction import Page
from bookcrawler.frontier import Entry, Fate, Lease
from bookcrawler.scheduling.links import Link


class Verdict(IgnoreRequest):
    """Raised by a policy to settle a page's fate. QUEUED means: not now, but keep its place."""

    def __init__(self, fate: Fate, detail: str = "") -> None:
        super().__init__(f"{fate}: {detail}")
        self.fate = fate
        self.detail = detail


class Unchanged(IgnoreRequest):
    """The server says that the page is as we last saw it."""


@dataclass(slots=True, eq=False)
class Visit:
    """What the policies have found out about a page. Nothing here is saved until it is settled."""

    lease: Lease
    entry: Entry
    content: Page | None = None  # None unless the response is in a format that is read
    answered: bool = False  # from here on, an unexpected error is ours and not the network's
    was_read: bool = False  # the spider has seen the whole page
    links: list[Link] = field(default_factory=list)
    sitemaps: list[Link] = field(default_factory=list)  # from robots.txt, so on no page
    redirect: str | None = None
    trap: str | None = None  # why the links are not worth following
    withheld: Verdict | None = None  # why a page that was read gives no document
    documents: list[Any] = field(default_factory=list)
    fingerprint: int | None = None
    same_as: str | None = None
    validators: tuple[str | None, str | None] = (None, None)  # ETag, Last-Modified
    expires_at: float | None = None  # when the page wants to leave the index
    error: BaseException | None = None  # from reading the content, or from a pipeline
    settled: bool = False


def visit_of(message: Request | Response) -> Visit:
    visit: Visit = message.meta["visit"]
    return visit


def header(response: Response, name: str) -> str:
    """A response header as text; empty if it is absent."""
    return (response.headers.get(name) or b"").decode("latin-1").replace("\0", "").strip()


def media_type(response: Response) -> str:
    return header(response, "Content-Type").partition(";")[0].strip().lower()
