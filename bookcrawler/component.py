"""What the crawler's middlewares, pipelines and extensions have in common."""

from typing import Self, cast

from scrapy.crawler import Crawler

from bookcrawler.spiders.base import PoliteSpider


class Component:
    """A Scrapy component with the spider, its run, the settings and the stats at hand."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.settings = crawler.settings
        self.stats = crawler.stats
        self.spider = cast(PoliteSpider, crawler.spider)
        self.run = self.spider.run
        self.frontier = self.run.frontier

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
