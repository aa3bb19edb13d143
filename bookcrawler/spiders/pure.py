"""The publications of one organisation on an Elsevier Pure research portal."""

import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from scrapy import Request
from scrapy.http import Response

from bookcrawler.errors import CrawlError
from bookcrawler.items import Publication
from bookcrawler.spiders.base import START_PRIORITY, PoliteSpider
from bookcrawler.spiders.selectors import texts
from bookcrawler.urls import resolve

MEMBERS, LISTINGS, PUBLICATIONS = 2, 1, 0  # priorities: the order of the crawl

_ORGANISATION = re.compile(r".*?/organi[sz]ations/[^/?]+")
_EMAIL = re.compile(r"[\w.+%-]{1,64}@[\w-]+(\.[\w-]+)*\.[^\W\d_]{2,}")
_DOI = re.compile(r"10\.\d{4,9}/\S+")


class PureSpider(PoliteSpider):
    name = "pure"
    custom_settings = {"DOWNLOAD_DELAY": 5}  # noqa: RUF012

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        found = [_ORGANISATION.match(url) for url in self.start_urls]
        if not all(found):
            raise CrawlError(
                "Start at an organisation's page: -a start=https://PORTAL/en/organisations/NAME/"
            )
        self._organisations = [match[0] for match in found if match]

    async def start(self) -> AsyncIterator[Request]:
        for url in self._organisations:
            yield Request(f"{url}/persons/", self.parse_members, priority=START_PRIORITY)
            # It may be capped, but it also has the work of those who have left.
            yield Request(f"{url}/publications/", self.parse_listing, priority=LISTINGS)

    def parse_members(self, response: Response) -> Iterator[Request]:
        for href in texts(response, "li.grid-result-item h3.title a[rel=Person]::attr(href)"):
            listing = f"{_folder(href)}publications/"
            yield response.follow(listing, self.parse_listing, priority=LISTINGS)
        yield from _other_pages(response, self.parse_members, MEMBERS)

    def parse_listing(self, response: Response) -> Iterator[Request]:
        for href in texts(response, "li.list-result-item h3.title a::attr(href)"):
            yield response.follow(_folder(href), self.parse_publication, priority=PUBLICATIONS)
        yield from _other_pages(response, self.parse_listing, LISTINGS)

    def parse_publication(self, response: Response) -> Iterator[Publication]:
        def cited(name: str) -> list[str]:
            return _without_emails(texts(response, f"meta[name=citation_{name}]::attr(content)"))

        def shown(css: str) -> list[str]:
            return _without_emails(texts(response, css))

        persons = ".introduction .relations.persons"
        profiles = (
            resolve(response.url, _folder(href))
            for href in texts(response, f"{persons} a[href*='/persons/']::attr(href)")
        )
        dates = cited("publication_date") + shown(".properties .status .date")
        year = re.search(r"\b[12]\d{3}\b", " ".join(dates))
        doi = _DOI.search(unquote(" ".join(cited("doi") + shown(".doi a::attr(href)"))))
        keywords = shown(".keyword-group .relations.keywords span")
        yield Publication(
            url=response.url,
            title=next(iter(cited("title") + shown("h1")), ""),
            text="\n".join(shown(".rendering_researchoutput_abstractportal .textblock")),
            keywords=list(dict.fromkeys(keywords or _split(cited("keywords"), ";"))),
            authors=cited("author") or _split(shown(persons), ","),
            author_urls=list(dict.fromkeys(filter(None, profiles))),
            year=int(year[0]) if year else None,
            doi=doi[0] if doi else None,
            journal=next(iter(cited("journal_title")), None),
            published=next(filter(None, map(_iso_day, dates)), None),
        )


def _other_pages(response: Response, callback: Callable[..., Any], rank: int) -> Iterator[Request]:
    # The numbered links too, since the selector for "next" is not checked against a real portal.
    for href in texts(response, "nav.pages a.nextLink::attr(href), nav.pages a.step::attr(href)"):
        yield response.follow(href, callback, priority=rank)


def _folder(href: str) -> str:
    """Older records are linked without the final slash."""
    return re.split("[?#]", href)[0].rstrip("/") + "/"


def _without_emails(values: list[str]) -> list[str]:
    return [kept for value in values if (kept := " ".join(_EMAIL.sub("", value).split()))]


def _split(values: list[str], separator: str) -> list[str]:
    return [part.strip() for value in values for part in value.split(separator) if part.strip()]


def _iso_day(date: str) -> str | None:
    """2020-10-16 from "2020/10/16" or "16 Oct 2020". A year or a month alone is not a day."""
    for layout in ("%Y/%m/%d", "%d %b %Y"):
        with suppress(ValueError):
            return datetime.strptime(date.replace("Sept", "Sep"), layout).date().isoformat()
    return None
