"""Recognise a page that is only a notice: one that forwards elsewhere, or announces an outage."""

import re

from scrapy.http import Response

from bookcrawler.component import Component
from bookcrawler.frontier import Fate
from bookcrawler.middlewares.status_codes import redirect
from bookcrawler.scheduling.visit import Verdict, visit_of
from bookcrawler.urls import normalize

_OUTAGE = re.compile(
    r"(down for|under|undergoing|closed for) (scheduled )?maintenance|be right back"
    r"|(temporarily|service) unavailable|error establishing a database connection",
    re.IGNORECASE,
)
_NOTICE_LENGTH = 600  # characters; a page that only forwards or apologises says little


class Notices(Component):
    def process_spider_input(self, response: Response) -> None:
        visit = visit_of(response)
        if visit.error:  # from `ReadContent`, which ran before the status was judged
            raise visit.error
        page = visit.content
        if page is None or len(page.text) > _NOTICE_LENGTH:
            return
        if page.refresh and normalize(page.refresh) not in (None, visit.entry.url):
            raise redirect(visit, page.refresh, self.settings, permanent=True)
        # Stored, the notice would replace one document and make duplicates of all the others.
        if visit.entry.documents and _OUTAGE.search(f"{page.title} {page.text[:100]}"):
            raise Verdict(Fate.FAILED, "a maintenance notice has taken its place")
