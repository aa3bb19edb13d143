"""`scrapy runspider`."""

from scrapy.commands import runspider

from bookcrawler.reporting.commands import CrawlingCommand


class Command(CrawlingCommand, runspider.Command):
    pass
