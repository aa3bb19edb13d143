"""`-o` and `-O` files: complete after any run, and safe to open in a spreadsheet."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

import orjson
from scrapy import Spider
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FeedExporter, FeedSlot

from bookcrawler.errors import CrawlError
from bookcrawler.extraction import doc_id_of
from bookcrawler.output.documents import live_documents
from bookcrawler.run import CrawlRun
from bookcrawler.spiders.base import PoliteSpider


class SpreadsheetSafeCsvExporter(CsvItemExporter):
    """Put an apostrophe before text that a spreadsheet would run as a formula."""

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        if isinstance(cell, list | dict):
            return orjson.dumps(cell).decode()
        if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
            return f"'{cell}"
        return cell


class WholeCrawlFeeds(FeedExporter):
    """`-o` appends this run's items as they come. `-O` gets the whole crawl's, at the end.

    Otherwise a resumed run, or one with nothing due, would overwrite a full file with a part.
    """

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        await self._export(item, spider, overwriting=False)

    async def close_spider(self, spider: Spider) -> None:
        if any(feed["mode"] == "overwrite" for feed in self.feeds.values()):
            run = cast(PoliteSpider, spider).run
            if run.error:  # the documents cannot be listed, so leave the old file as it is
                self.slots = [slot for slot in self.slots if not self._overwrites(slot)]
            else:
                # A CSV file takes its columns from its first row.
                blank = {name: None for document in _documents(run) for name in document}
                for document in _documents(run):
                    await self._export(blank | document, spider, overwriting=True)
        await super().close_spider(spider)

    def _overwrites(self, slot: FeedSlot) -> bool:
        return bool(self.feeds[slot.uri_template]["mode"] == "overwrite")

    async def _export(self, item: object, spider: Spider, overwriting: bool) -> None:
        """Write to the `-O` feeds or to the `-o` feeds, by hiding the others from Scrapy."""
        others = [slot for slot in self.slots if self._overwrites(slot) != overwriting]
        self.slots = [slot for slot in self.slots if slot not in others]
        try:
            await super().item_scraped(item, spider)
        except OSError as error:
            self.slots = []
            cast(PoliteSpider, spider).run.error = CrawlError(
                f"Cannot write {error.filename or 'the feed'}: {error.strerror}. The documents "
                "are safe: run the command again with another -O file."
            )
        finally:
            self.slots += others


def _documents(run: CrawlRun) -> Iterator[dict[str, Any]]:
    urls = (url for entry in run.frontier.pages.scan() for url in entry.documents.split())
    return live_documents(run.documents.path.parent, map(doc_id_of, urls))
