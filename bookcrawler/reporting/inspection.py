"""What the commands that only read the frontier have in common."""

import argparse
import sys
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing

from scrapy.commands import ScrapyCommand

from bookcrawler.errors import CrawlError
from bookcrawler.frontier import Pages, open_database, status
from bookcrawler.frontier.database import SQLITE_FILE
from bookcrawler.run import data_dir
from bookcrawler.wording import printable


class Inspection(ScrapyCommand):
    requires_project = True
    requires_crawler_process = False

    @abstractmethod
    def lines(
        self, crawls: dict[str, Pages], args: list[str], opts: argparse.Namespace
    ) -> Iterator[str]: ...

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        url, folder = self.settings["FRONTIER_URL"], data_dir(self.settings)
        if not url and not (folder / SQLITE_FILE).exists():
            sys.exit(f"Nothing has been crawled into {folder}. Name another with -s DATA_DIR=DIR.")
        try:
            with closing(open_database(url, folder)) as db:
                for line in self.lines(status.crawls(db), args, opts):
                    print(printable(line))
        except CrawlError as error:
            sys.exit(str(error))
