"""Leave endless runs of pages, such as a calendar's, that only ever change their dates."""

import calendar
import re
from urllib.parse import unquote

from scrapy.http import Response

from bookcrawler.component import Component
from bookcrawler.extraction import Page
from bookcrawler.frontier.pages import hash64
from bookcrawler.scheduling.visit import visit_of
from bookcrawler.urls import host_of

_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?")
_DATE_NUMBER = re.compile(r"\d\d?|[12]\d\d\d")
_DATE_WORDS = {
    name.lower()
    for names in (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
    for name in names
}
_OPENING = 4000  # characters compared word by word; of the rest, only its length counts


def gist(page: Page, url: str) -> int:
    """A hash of a page's words, less dates and whatever merely echoes its URL."""
    words = set(_WORD.findall(f"{page.title} {page.text[:_OPENING]}".lower()))
    words -= _DATE_WORDS | set(_WORD.findall(unquote(url).lower()))
    kept = sorted(word for word in words if not _DATE_NUMBER.fullmatch(word))
    return hash64(" ".join([host_of(url), str(len(page.text) // _OPENING), *kept]))


class Traps(Component):
    """Once TRAP_LIMIT pages share a gist, the next is still stored but its links are not followed.

    A link that some other page holds too is followed from there.
    """

    def process_spider_input(self, response: Response) -> None:
        visit, limit = visit_of(response), self.settings.getint("TRAP_LIMIT")
        if visit.content and limit:
            visit.entry.gist = gist(visit.content, visit.entry.url)
            if self.frontier.pages.count_with_gist(visit.entry.gist, limit) == limit:
                visit.trap = f"only pages that say the same as {limit} others link to it"
