"""Bases for Scrapy commands that show a `CrawlError` as a message, and not as a traceback."""

import argparse
import asyncio
import sys
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing

from scrapy import Spider
from scrapy.commands import BaseRunSpiderCommand, ScrapyCommand

from bookcrawler.errors import CrawlError
from bookcrawler.frontier import PageTable, open_database, status
from bookcrawler.frontier.database import SQLITE_FILE
from bookcrawler.run import data_dir
from bookcrawler.wording import printable


class CrawlingCommand(BaseRunSpiderCommand):
    """A command that runs a spider. Scrapy has no public hook for an error in starting one."""

    def _run_crawler(self, spidercls: type[Spider] | str, opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process is not None
        names = sorted(process.spider_loader.list())
        if isinstance(spidercls, str) and spidercls not in names:
            sys.exit(f"There is no spider {spidercls!r}. Choose from: {', '.join(names)}.")
        crawler = self._create_crawler(spidercls)
        task = process.crawl(crawler, **opts.spargs)
        process.start()
        if isinstance(task, asyncio.Task) and task.done() and not task.cancelled():
            try:
                task.result()
            except CrawlError as error:
                sys.exit(printable(str(error)))
        self.exitcode = int(crawler.stats.get_value("finish_reason_error", False))


class FrontierCommand(ScrapyCommand):
    """A command that only reads the frontier."""

    requires_project = True
    requires_crawler_process = False

    @abstractmethod
    def lines(
        self, crawls: dict[str, PageTable], args: list[str], opts: argparse.Namespace
    ) -> Iterator[str]:
        """What to print, given every crawl by its name."""

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        url = self.settings["FRONTIER_URL"]
        folder = data_dir(self.settings)
        if not url and not (folder / SQLITE_FILE).exists():
            sys.exit(f"Nothing has been crawled into {folder}. Name another with -s DATA_DIR=DIR.")
        try:
            with closing(open_database(url, folder)) as db:
                for line in self.lines(status.crawls(db), args, opts):
                    print(printable(line))
        except CrawlError as error:
            sys.exit(str(error))
