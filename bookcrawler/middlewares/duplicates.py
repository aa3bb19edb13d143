"""One document per page, however many URLs lead to it."""

import re
from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import Response

from bookcrawler.component import Component
from bookcrawler.extraction import Page
from bookcrawler.frontier import Entry, Fate
from bookcrawler.frontier.fates import SKIPPED, WITHDRAWN
from bookcrawler.frontier.pages import hash64
from bookcrawler.scheduling.admission import Admission
from bookcrawler.scheduling.links import Link
from bookcrawler.scheduling.visit import Verdict, Visit, visit_of
from bookcrawler.urls import normalize, path_of

_HOME = re.compile(r"/((index|default|home)(\.\w+)?)?", re.IGNORECASE)


class Duplicates(Component):
    """Withhold a page that names another as canonical, or that has the same text as another.

    If that original later changes or goes, the frontier queues this page again.
    """

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        items = [item async for item in result]
        if response is not None and items:
            visit = visit_of(response)
            if visit.content and self._withhold_if_duplicate(visit, visit.content):
                return
        for item in items:
            yield item

    def _withhold_if_duplicate(self, visit: Visit, page: Page) -> bool:
        visit.fingerprint = hash64(f"{page.title}\n{page.text}")
        canonical = normalize(page.canonical or "")
        if canonical and (original := self._leads_to(canonical, visit)):
            visit.same_as = original
            detail = f"its canonical link is {canonical}"
            visit.links.insert(0, Link(canonical, priority=1))
        elif twin := self.frontier.pages.with_fingerprint(visit.fingerprint, visit.entry.url):
            visit.same_as = twin.url
            detail = f"it has the same text as {twin.url}"
        else:
            return False
        visit.withheld = Verdict(Fate.DUPLICATE, detail)
        return True

    def _leads_to(self, canonical: str, visit: Visit) -> str | None:
        """The other page that a canonical link ends at, if it has a document or may yet get one."""
        url = visit.entry.url
        # A template that names the home page everywhere would leave one document of a site.
        if canonical == url or (_is_home(canonical) and not _is_home(url)):
            return None
        target = self.frontier.pages.find(canonical)
        if target is None:
            as_link = Entry(canonical, depth=visit.entry.depth + 1)
            return None if visit.trap or Admission(self.crawler).skip_reason(as_link) else canonical
        for page in self.frontier.pages.chain(target):
            if page.url == url or page.fate in SKIPPED:
                break
            if (page.documents and page.fate not in WITHDRAWN) or page.fate is Fate.QUEUED:
                return page.url
        return None


def _is_home(url: str) -> bool:
    return "?" not in url and bool(_HOME.fullmatch(path_of(url)))
