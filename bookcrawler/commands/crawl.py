"""`scrapy crawl`, with a message instead of a traceback when a crawl cannot start."""

import argparse
import asyncio
import sys
from typing import Any

from scrapy import Spider
from scrapy.commands import crawl

from bookcrawler.errors import CrawlError
from bookcrawler.wording import printable


class Command(crawl.Command):
    def _run_crawler(self, spidercls: type[Spider] | str, opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process is not None
        if isinstance(spidercls, str) and spidercls not in (names := self._spider_names()):
            sys.exit(f"There is no spider {spidercls!r}. Choose from: {', '.join(names)}.")
        crawler = self._create_crawler(spidercls)
        task: Any = process.crawl(crawler, **opts.spargs)
        process.start()
        done = isinstance(task, asyncio.Task) and task.done() and not task.cancelled()
        if error := done and task.exception():
            if not isinstance(error, CrawlError):
                raise error
            sys.exit(printable(str(error)))
        self.exitcode = int(crawler.stats.get_value("finish_reason_error", False))
