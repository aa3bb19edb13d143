"""`scrapy report`."""

import argparse
from collections.abc import Iterator

from bookcrawler.errors import CrawlError
from bookcrawler.frontier import PageTable
from bookcrawler.reporting.commands import FrontierCommand
from bookcrawler.reporting.outcomes import report


class Command(FrontierCommand):
    def syntax(self) -> str:
        return "[options] [part of a crawl's name]"

    def short_desc(self) -> str:
        return "Show what each crawl did: outcomes, broken links, empty fields"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--limit", type=int, default=20, metavar="N", help="examples to list (default: 20)"
        )

    def lines(
        self, crawls: dict[str, PageTable], args: list[str], opts: argparse.Namespace
    ) -> Iterator[str]:
        chosen = [name for name in crawls if all(word in name for word in args)]
        if not chosen:
            raise CrawlError(f"No such crawl. There are: {'; '.join(crawls) or 'none'}.")
        for position, name in enumerate(chosen):
            if position:
                yield ""
            yield f"Crawl: {name}"
            yield from report(crawls[name], opts.limit)
