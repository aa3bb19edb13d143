"""The spider that all others extend, and the components that it brings."""

import inspect
import re
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from bookcrawler import settings as project_settings
from bookcrawler.errors import CrawlError
from bookcrawler.extraction import Page, extract_html
from bookcrawler.frontier import Entry, Fate
from bookcrawler.run import CrawlRun
from bookcrawler.scheduling.links import Link
from bookcrawler.scheduling.scope import Scope
from bookcrawler.spiders import arguments
from bookcrawler.urls import normalize

START_PRIORITY = 1000

# Each policy sees a page in the order of these numbers. Scrapy's own parts that are turned off
# would send a request past the frontier, or drop one without a record.
COMPONENTS: dict[str, dict[str, int | str | None]] = {
    "DOWNLOAD_HANDLERS": dict.fromkeys(
        ("http", "https"), "bookcrawler.downloading.handler.HttpHandler"
    ),
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
        "bookcrawler.middlewares.addresses.PublicAddressesOnly": 60,
        "bookcrawler.middlewares.robots.Robots": 100,
        "bookcrawler.middlewares.reading.ReadContent": 200,
        "bookcrawler.middlewares.pace.Pace": 950,
    },
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
        "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
        "bookcrawler.middlewares.collect.Collect": 10,
        "bookcrawler.middlewares.challenges.Challenges": 100,
        "bookcrawler.middlewares.backoff.Backoff": 110,
        "bookcrawler.middlewares.refusals.Refusals": 120,
        "bookcrawler.middlewares.status_codes.StatusCodes": 130,
        "bookcrawler.middlewares.notices.Notices": 140,
        "bookcrawler.middlewares.directives.Directives": 190,
    },
    "ITEM_PIPELINES": {"bookcrawler.pipelines.Validate": 800},
    "EXTENSIONS": {
        "scrapy.extensions.feedexport.FeedExporter": None,
        "bookcrawler.output.feeds.WholeCrawlFeeds": 0,
        "bookcrawler.reporting.progress.Progress": 10,
    },
}


class PoliteSpider(Spider):
    """A spider with a durable frontier, good manners and validated output.

    A subclass gives `name`, `start_urls` and callbacks that yield documents and requests.
    """

    reach = "host"  # "folder", "host" or "web": see `Scope`
    reading = ""  # change it, and the next run reads every page again
    strips_furniture = False  # for a spider whose document is the page's extracted content
    run: CrawlRun

    def __init__(
        self,
        start: str = "",
        max_pages: str | int | None = None,
        refresh: str | bool = False,
        watch: str | bool = False,
        include: str = "",
        exclude: str = "",
        crawl: str = "",
        confirm: str | bool = False,
    ) -> None:
        super().__init__()
        start = start.strip() or " ".join(self.start_urls)
        if not start:
            raise CrawlError(f"Say where to begin: crawl {self.name} -a start=URL")
        self.start_urls = arguments.urls("start", start)
        pages = list(dict.fromkeys(filter(None, map(normalize, self.start_urls))))
        self.max_pages = arguments.count("max_pages", max_pages)
        self.max_documents = self.max_pages
        self.refresh = arguments.flag("refresh", refresh)
        self.watch = arguments.flag("watch", watch)
        self.confirm = arguments.flag("confirm", confirm)
        patterns = arguments.pattern("include", include), arguments.pattern("exclude", exclude)
        self.scope = Scope(pages, self.reach, *patterns)
        # When these change, the URLs that were skipped are judged again.
        self.rules = [self.reach, *patterns, str(self.max_pages), *pages]
        # A file names the crawl by its path, so that adding a line does not start afresh.
        starts = [str(Path(start))] if arguments.is_file(start) else sorted(pages)
        self.crawl_name = " ".join([self.name, *([crawl] if crawl else starts)])

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        for name, value in vars(project_settings).items():  # for use outside this project
            if name.isupper() and not settings.getpriority(name):
                settings.set(name, value, "project")
        settings.set("SCHEDULER", "bookcrawler.scheduling.scheduler.FrontierScheduler", "spider")
        super().update_settings(settings)
        for name, components in COMPONENTS.items():
            priority = max(settings.getpriority(name) or 0, SETTINGS_PRIORITIES["spider"])
            settings.set(name, components | settings.getdict(name), priority)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        known = cls._argument_names()
        if unknown := set(kwargs) - known:
            raise CrawlError(
                f"The {cls.name} spider has no argument {min(unknown)!r}. "
                f"It takes: {', '.join(sorted(known))}."
            )
        spider = super().from_crawler(crawler, *args, **kwargs)
        settings = crawler.settings
        _check_numbers(settings)
        spider.configure(settings)
        if contact := " ".join(settings["CONTACT"].split()):
            settings.set("USER_AGENT", f"{settings['USER_AGENT']} (+{contact})", "cmdline")
        spider.run = CrawlRun(settings, spider.crawl_name)
        # Whoever asks for a log level, or for no log, gets Scrapy's usual behaviour.
        chosen = settings.getpriority("LOG_LEVEL") == SETTINGS_PRIORITIES["cmdline"]
        if settings.getbool("LOG_ENABLED") and not chosen:
            settings.set("LOG_FILE", settings["LOG_FILE"] or str(spider.run.log), "spider")
            settings.set("LOG_LEVEL", "INFO", "spider")
        return spider

    @classmethod
    def _argument_names(cls) -> set[str]:
        ours = [parent for parent in cls.__mro__ if issubclass(parent, PoliteSpider)]
        return {
            name
            for parent in ours
            for name, parameter in inspect.signature(parent).parameters.items()
            if parameter.kind is not parameter.VAR_KEYWORD
        }

    def extractor(self) -> Callable[[str, str], Page]:
        """What reads a page's HTML, given with its URL, in a worker process."""
        return extract_html

    def configure(self, settings: BaseSettings) -> None:
        """Change the settings that depend on the spider's arguments."""

    async def start(self) -> AsyncIterator[Request]:
        for url in self.start_urls:
            yield Request(url, priority=START_PRIORITY)

    def skip_reason(self, entry: Entry) -> tuple[Fate, str] | None:
        """Why a URL is not to be fetched, if it is not."""
        return self.scope.skip_reason(entry)

    def sitemaps(self, start: str, named_by_robots: list[str]) -> list[Link]:
        """The sitemaps to read for a start page."""
        return []


def _check_numbers(settings: BaseSettings) -> None:
    for name, default in vars(project_settings).items():
        if type(default) in (int, float) and not re.fullmatch(r"\d*\.?\d+", str(settings[name])):
            raise CrawlError(f"{name} takes a number such as {default}, not {settings[name]!r}.")
