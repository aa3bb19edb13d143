"""`scrapy runspider`, which reports a crawl that cannot start as `scrapy crawl` does."""

from scrapy.commands import runspider

from bookcrawler.commands import crawl


class Command(runspider.Command):
    _run_crawler = crawl.Command._run_crawler
