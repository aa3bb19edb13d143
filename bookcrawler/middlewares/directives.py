"""Obey noindex, nofollow and noarchive, from meta tags and from X-Robots-Tag."""

import re
from collections.abc import AsyncIterator
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from bookcrawler.component import Component
from bookcrawler.frontier import Fate
from bookcrawler.scheduling.visit import Verdict, visit_of

# In "googlebot: noindex" the word before the colon names a crawler. These words do not.
_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
_SYNONYMS = {"none": ["noindex", "nofollow"], "nocache": ["noarchive"], "nosnippet": ["noarchive"]}


def robot_name(settings: BaseSettings) -> str:
    """The product token by which a site can address this crawler."""
    agent: str = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]
    return re.split("[/ ]", agent)[0].lower()


def directives_of(response: Response, settings: BaseSettings) -> set[str]:
    """The directives that are meant for all crawlers, or for this one."""
    content, us = visit_of(response).content, ("robots", robot_name(settings))
    lines = list(content.robots) if content else []
    for value in response.headers.getlist("X-Robots-Tag"):
        lines.append(("robots", value.decode("latin-1").lower()))
    found: set[str] = set()
    for addressee, line in lines:
        for part in re.split("[,;]", line):
            name, colon, rest = (piece.strip() for piece in part.partition(":"))
            if colon and (name in _WITH_VALUES or not re.fullmatch(r"[a-z][\w-]*", name)):
                continue
            if colon:
                addressee, part = name, rest
            if addressee in us:
                for word in part.split():
                    found.update(_SYNONYMS.get(word, [word]))
    return found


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
