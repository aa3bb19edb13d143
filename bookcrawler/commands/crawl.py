"""`scrapy crawl`."""

from scrapy.commands import crawl

from bookcrawler.reporting.commands import CrawlingCommand


class Command(CrawlingCommand, crawl.Command):
    pass
