"""Any site: every page and PDF under the start URLs' folders, or out across the web."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

from scrapy.http import Response
from scrapy.settings import BaseSettings

from bookcrawler.downloading import browser
from bookcrawler.errors import CrawlError
from bookcrawler.extraction import Page, extract_html
from bookcrawler.frontier import Entry, Fate
from bookcrawler.items import WebPage
from bookcrawler.output.furniture import Furniture
from bookcrawler.scheduling.links import Link, serialize_request
from bookcrawler.scheduling.visit import Verdict, media_type, visit_of
from bookcrawler.spiders import arguments, sitemaps
from bookcrawler.spiders.base import PoliteSpider
from bookcrawler.urls import origin_of, path_of, resolve, without_secrets

_SITEMAP = serialize_request(
    callback="parse_sitemap", meta={"download_maxsize": sitemaps.MAX_BYTES}
)


class SiteSpider(PoliteSpider):
    name = "site"
    custom_settings = {  # noqa: RUF012
        "DEPTH_LIMIT": 100,
        "SPIDER_MIDDLEWARES": {
            "bookcrawler.middlewares.duplicates.Duplicates": 170,
            "bookcrawler.middlewares.traps.Traps": 180,
        },
    }

    def __init__(
        self,
        scope: str = "folder",
        sitemap: str = "1",
        render: str = "0",
        keep: str = "",
        drop: str = "",
        **others: Any,
    ) -> None:
        if scope not in ("folder", "host", "web"):
            raise CrawlError(f"-a scope takes folder, host or web, not {scope!r}.")
        self.reach = scope
        super().__init__(**others)
        self._own_sitemaps = arguments.urls("sitemap", sitemap) if "." in str(sitemap) else []
        self._use_sitemaps = bool(self._own_sitemaps) or arguments.flag("sitemap", sitemap)
        self.render = arguments.flag("render", render)
        self._keep, self._drop = arguments.selector("keep", keep), arguments.selector("drop", drop)
        self.strips_furniture = not keep
        options = ["rendered"] if self.render else []
        options += self._own_sitemaps
        if keep or drop:
            options.append(f"keep={keep} drop={drop}")
        self.reading = without_secrets(" ".join(options))

    def extractor(self) -> Callable[[str, str], Page]:
        return partial(extract_html, keep=self._keep, drop=self._drop)

    def configure(self, settings: BaseSettings) -> None:
        if self.render:
            browser.configure(settings)

    def skip_reason(self, entry: Entry) -> tuple[Fate, str] | None:
        # A sitemap may be kept anywhere, as on a CDN. The pages that it lists have to be in scope.
        return None if entry.request == _SITEMAP else super().skip_reason(entry)

    def sitemaps(self, start: str, named_by_robots: list[str]) -> list[Link]:
        if not self._use_sitemaps:
            return []
        named = self._own_sitemaps or named_by_robots or [sitemaps.DEFAULT_PATH]
        urls = (resolve(f"{origin_of(start)}/", reference) for reference in named)
        return [Link(url, _SITEMAP, priority=-1) for url in urls if url]

    def parse(self, response: Response) -> Iterator[WebPage]:
        visit = visit_of(response)
        page = visit.content
        if page is None:
            if sitemaps.is_xml_sitemap(sitemaps.unpack(response.body)):
                self.parse_sitemap(response)
            else:
                kind = media_type(response) or "not given"
                visit.withheld = Verdict(Fate.UNREADABLE, f"its type is {kind}")
            return
        visit.entry.shell = int(page.looks_like_shell and not self.render)
        self.crawler.stats.inc_value("spider/shells", visit.entry.shell)
        # Handed over as they are: a Request for each link would cost more than the page does.
        visit.links += map(Link, page.links)
        if page.title or page.text:
            yield WebPage(**self._furniture.strip({"url": visit.entry.url, **page.fields()}))
        else:
            visit.withheld = Verdict(Fate.UNREADABLE, "it is blank")

    @cached_property
    def _furniture(self) -> Furniture:
        return Furniture(self.crawler)

    def parse_sitemap(self, response: Response) -> None:
        visit = visit_of(response)
        for reference, is_sitemap in sitemaps.locations(sitemaps.unpack(response.body)):
            if url := resolve(response.url, reference):
                visit.links.append(Link(url, _SITEMAP, priority=-1) if is_sitemap else Link(url))
        # Many sites answer every unknown URL with a page, and so /sitemap.xml too.
        if not visit.links and not (
            visit.content and path_of(response.url) == sitemaps.DEFAULT_PATH
        ):
            visit.withheld = Verdict(Fate.UNREADABLE, "the sitemap lists no URLs")
            self.run.warnings.append(f"the sitemap {response.url} lists no URLs.")
