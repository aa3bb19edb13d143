"""Gather all that a spider makes of a page, so that the page can be settled in one step."""

from collections.abc import AsyncIterator
from typing import Any, cast

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from bookcrawler.component import Component
from bookcrawler.frontier import Fate
from bookcrawler.scheduling.links import link_of
from bookcrawler.scheduling.scheduler import FrontierScheduler
from bookcrawler.scheduling.visit import Verdict, visit_of


class Collect(Component):
    """The last spider middleware: requests become links, and items go through the pipelines."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._stored, signals.item_scraped)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._failed, signals.item_error)

    def process_spider_input(self, response: Response) -> None:
        visit_of(response).answered = True

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        if response is None or visit_of(response).settled:
            return
        visit = visit_of(response)
        items = []
        try:
            async for output in result:
                if isinstance(output, Request):
                    visit.links.append(link_of(output, self.spider))
                elif output is not None:
                    items.append(output)
            _check_distinct(items)
        except Exception as error:
            self.process_spider_exception(response, error)
            raise
        if visit.settled:
            return
        visit.was_read = True
        # Scrapy would run the pipelines later, with no word of when a page's items are through.
        for item in items:
            await self.crawler.engine.scraper.start_itemproc_async(item, response=response)
        self._scheduler.settle(visit, visit.error)
        return
        yield  # Scrapy needs a generator, though nothing is passed on.

    def process_spider_exception(self, response: Response, exception: Exception) -> None:
        if response is not None and not visit_of(response).settled:
            ending = Verdict(Fate.QUEUED) if isinstance(exception, CloseSpider) else exception
            self._scheduler.settle(visit_of(response), ending)

    @property
    def _scheduler(self) -> FrontierScheduler:
        return cast(FrontierScheduler, self.crawler.engine.scheduler)

    def _stored(self, item: object, response: Response | None) -> None:
        if response is not None:
            visit_of(response).documents.append(item)

    def _dropped(self, response: Response | None, exception: Exception) -> None:
        if response is not None:
            visit_of(response).withheld = Verdict(Fate.REJECTED, str(exception))

    def _failed(self, response: Response | None, failure: Failure) -> None:
        if response is not None:
            visit_of(response).error = failure.value


def _check_distinct(items: list[Any]) -> None:
    urls = [url for item in items if (url := ItemAdapter(item).get("url"))]
    if len(set(urls)) < len(urls):
        raise ValueError("items share a url, so one would replace the other; add a #fragment")
