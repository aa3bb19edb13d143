"""Obey noindex, nofollow, noarchive and their kin, from meta tags and from X-Robots-Tag."""

import re
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from bookcrawler.component import Component
from bookcrawler.frontier import Fate
from bookcrawler.middlewares.backoff import parse_date
from bookcrawler.scheduling.visit import Verdict, visit_of

# In "googlebot: noindex" the word before the colon names a crawler. These words do not.
_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
_SYNONYMS = {"none": ["noindex", "nofollow"], "nocache": ["noarchive"], "nosnippet": ["noarchive"]}
_SEPARATOR = re.compile(r";|,(?!\s*\d)")  # but not the comma of "Fri, 25 Jun 2027"
_NAMED = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)")


def robot_name(settings: BaseSettings) -> str:
    """The product token by which a site can address this crawler."""
    agent: str = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]
    return re.split("[/ ]", agent)[0].lower()


def directives_of(response: Response, settings: BaseSettings) -> set[str]:
    """The directives that are meant for all crawlers, or for this one. Notes any expiry too."""
    visit, found = visit_of(response), set[str]()
    for name, value in _addressed_to_us(response, settings):
        if name == "max-snippet" and value == "0":
            found.add("noarchive")
        elif name == "unavailable_after" and (expiry := parse_date(value)) is not None:
            if expiry < time.time():
                found.add("noindex")
            else:
                visit.expires_at = expiry
        else:
            found.update(_SYNONYMS.get(name, [name]))
    return found


def _addressed_to_us(response: Response, settings: BaseSettings) -> Iterator[tuple[str, str]]:
    content, us = visit_of(response).content, ("robots", robot_name(settings))
    lines = list(content.robots) if content else []
    for value in response.headers.getlist("X-Robots-Tag"):
        lines.append(("robots", value.decode("latin-1").lower()))
    for addressee, line in lines:
        for part in _SEPARATOR.split(line):
            if (named := _NAMED.match(part)) and named[1] not in _WITH_VALUES:
                addressee, part = named[1], named[2]
            if addressee in us and (named := _NAMED.match(part)):
                yield named[1], named[2].strip()
            elif addressee in us:
                yield from ((word, "") for word in part.split())


class Directives(Component):
    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        if response is None or visit_of(response).settled:
            return
        visit, directives = visit_of(response), directives_of(response, self.settings)
        async for output in result:
            is_link = isinstance(output, Request)
            if ("nofollow" if is_link else "noindex") not in directives:
                yield output if is_link or output is None else _marked(output, directives)
        if "nofollow" in directives:
            visit.links.clear()
        # On a sitemap or a feed, noindex is routine and withholds nothing.
        if "noindex" in directives and (visit.content or visit.entry.documents):
            visit.withheld = Verdict(Fate.NOINDEX, "the page asks not to be indexed")


def _marked(item: Any, directives: set[str]) -> Any:
    adapter = ItemAdapter(item)
    if "noarchive" in directives and (
        isinstance(item, dict) or "noarchive" in adapter.field_names()
    ):
        adapter["noarchive"] = True
    if "nofollow" in directives and "outlinks" in adapter:
        adapter["outlinks"] = []
    return item
