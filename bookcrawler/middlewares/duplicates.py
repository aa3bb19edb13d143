"""One document per page, however many URLs lead to it."""

import re
from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import Response

from bookcrawler.component import Component
from bookcrawler.extraction import Page
from bookcrawler.frontier import Entry, Fate
from bookcrawler.frontier.fates import SKIPPED
from bookcrawler.frontier.pages import hash64
from bookcrawler.links import Link
from bookcrawler.urls import normalize, path_of
from bookcrawler.visit import Verdict, Visit, visit_of

_HOME = re.compile(r"/((index|default|home)(\.\w+)?)?", re.IGNORECASE)
_MAX_CHAIN = 10


class Duplicates(Component):
    """Withhold a page that another stands in for.

    If that other page later comes to nothing, the frontier queues this one again.
    """

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        items = [item async for item in result]
        if response is not None and items:
            visit = visit_of(response)
            if visit.content and self._has_stand_in(visit, visit.content):
                return
        for item in items:
            yield item

    def _has_stand_in(self, visit: Visit, page: Page) -> bool:
        url = visit.entry.url
        visit.fingerprint = hash64(f"{page.title}\n{page.text}")
        canonical = normalize(page.canonical or "")
        if canonical and self._is_usable(canonical, visit.entry):
            visit.same_as, detail = canonical, f"its canonical link is {canonical}"
            visit.links.insert(0, Link(canonical, priority=1))
        elif twin := self.frontier.pages.with_fingerprint(visit.fingerprint, other_than=url):
            visit.same_as, detail = twin.url, f"it has the same text as {twin.url}"
        else:
            return False
        visit.withheld = Verdict(Fate.DUPLICATE, detail)
        return True

    def _is_usable(self, canonical: str, entry: Entry) -> bool:
        """Whether the canonical URL leads to a document, or may yet."""
        if canonical == entry.url or self.spider.objection(Entry(canonical, depth=1)):
            return False
        # A template that names the home page everywhere would leave one document of a site.
        if _is_home(canonical) and not _is_home(entry.url):
            return False
        target = self.frontier.pages.find(canonical)
        if target is None:
            return True
        for _ in range(_MAX_CHAIN):  # through redirects and further canonical links
            if target is None or target.url == entry.url or target.fate in SKIPPED:
                return False
            if target.documents or target.fate is Fate.QUEUED:
                return True
            target = self.frontier.pages.get(target.same_as)
        return False


def _is_home(url: str) -> bool:
    return "?" not in url and bool(_HOME.fullmatch(path_of(url)))
