"""`scrapy why URL`."""

import argparse
from collections.abc import Iterator

from scrapy.exceptions import UsageError

from bookcrawler.frontier import PageTable
from bookcrawler.reporting.commands import FrontierCommand
from bookcrawler.reporting.history import why
from bookcrawler.urls import as_typed, normalize, other_spellings


class Command(FrontierCommand):
    def syntax(self) -> str:
        return "[options] <url>"

    def short_desc(self) -> str:
        return "Say why a page is or is not among the documents"

    def lines(
        self, crawls: dict[str, PageTable], args: list[str], opts: argparse.Namespace
    ) -> Iterator[str]:
        if len(args) != 1 or not (url := normalize(as_typed(args[0]) or "")):
            raise UsageError("Give one URL, such as https://example.com/page.")
        for spelling in (url, *other_spellings(url)):
            if knowing := [name for name, pages in crawls.items() if pages.find(spelling)]:
                for name in knowing:
                    yield f"Crawl: {name}"
                    yield from why(crawls[name], spelling)
                return
        yield url
        yield "  never seen: it is in no sitemap, and no page that was read has a link to it"
        yield "  (links marked nofollow do not count). To crawl it, add it to -a start."
