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
_NAMED = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)")  # a crawler or a directive, then a colon


def robot_name(settings: BaseSettings) -> str:
    """The product token by which a site can address this crawler."""
    agent: str = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]
    return re.split("[/ ]", agent)[0].lower()


def directives_of(response: Response, settings: BaseSettings) -> set[str]:
    """The directives that are meant for all crawlers, or for this one. Notes any expiry too."""
    found: set[str] = set()
    for name, value in _addressed_to_us(response, settings):
        if name == "max-snippet" and value == "0":
            found.add("noarchive")
        elif name == "unavailable_after" and (expiry := parse_date(value)) is not None:
            if expiry < time.time():
                found.add("noindex")
            else:
                visit_of(response).expires_at = expiry
        else:
            found.update(_SYNONYMS.get(name, [name]))
    return found


def _addressed_to_us(response: Response, settings: BaseSettings) -> Iterator[tuple[str, str]]:
    """Each directive that is meant for us, with its value, which most of them lack."""
    content = visit_of(response).content
    us = ("robots", robot_name(settings))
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
        visit = visit_of(response)
        directives = directives_of(response, self.settings)
        async for output in result:
            if isinstance(output, Request):
                if "nofollow" not in directives:
                    yield output
            elif output is not None and "noindex" not in directives:
                _apply(directives, output)
                yield output
        if "nofollow" in directives:
            visit.links.clear()
        # On a sitemap or a feed, noindex is routine and withholds nothing.
        if "noindex" in directives and (visit.content or visit.entry.documents):
            visit.withheld = Verdict(Fate.NOINDEX, "the page asks not to be indexed")


def _apply(directives: set[str], item: object) -> None:
    """Mark an item as `noarchive`, and empty its outlinks, as the directives ask."""
    adapter = ItemAdapter(item)
    has_field = isinstance(item, dict) or "noarchive" in adapter.field_names()
    if "noarchive" in directives and has_field:
        adapter["noarchive"] = True
    if "nofollow" in directives and "outlinks" in adapter:
        adapter["outlinks"] = []
