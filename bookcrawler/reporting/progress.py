"""What the user sees of a run: a progress line, then a summary with warnings."""

import asyncio
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from scrapy import signals
from scrapy.crawler import Crawler

from bookcrawler.component import Component
from bookcrawler.errors import CrawlError
from bookcrawler.frontier import Fate, status
from bookcrawler.frontier.fates import READ
from bookcrawler.wording import moment, plural, printable, tally

_COUNT_UP_TO = 10_000  # waiting pages; counting a huge frontier would slow the crawl
_EXAMPLES = 5
_CLEAR_LINE = "\r\x1b[K"
_REPORT = "`bookcrawler report`" if sys.argv[0].endswith("bookcrawler") else "`scrapy report`"


class Progress(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._live = sys.stderr.isatty() and bool(self.settings["LOG_FILE"])
        self._began = time.monotonic()
        self._ticker: asyncio.Task[None] | None = None
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._closed, signals.engine_stopped)  # after the feeds

    def _opened(self) -> None:
        self._ticker = asyncio.create_task(self._tick())

    async def _tick(self) -> None:
        """Redraw the progress line on a terminal; elsewhere, print it when it has changed."""
        shown = ""
        held_back = dict(self.run.held_back)
        with suppress(CrawlError):  # the scheduler meets and reports the same error
            while True:
                await asyncio.sleep(0.5 if self._live else 10)
                waiting = status.queued_count(self.frontier.pages, _COUNT_UP_TO)
                line = f"{self._counts()}, {_capped(waiting)} waiting"
                if self.run.held_back != held_back:
                    held_back = dict(self.run.held_back)
                    self._say(self._held_back())
                if self._live:
                    line = f"{_CLEAR_LINE}{line}, {self._elapsed()}"
                    print(line, end="", file=sys.stderr, flush=True)
                elif line != shown:
                    print(line, file=sys.stderr)
                    shown = line

    def _closed(self) -> None:
        if self._ticker:
            self._ticker.cancel()
        if self.run.error:
            lines = [f"{self._counts()}.", f"ERROR: {self.run.error}"]
            failed = True
        else:
            stopped = status.stopped_hosts(self.frontier.pages)
            empty = self._came_to_nothing(stopped)
            lines = [*self._summary(stopped), *self._warnings(stopped, empty), *self._held_back()]
            failed = empty or bool(self.run.held_back)
        if failed:
            self.stats.set_value("finish_reason_error", True)  # Scrapy then exits with 1
        self._say(lines)

    def _came_to_nothing(self, stopped: dict[str, str]) -> bool:
        """Whether a finished run leaves no documents, or lost a host before it had read any."""
        if self.stats.get_value("finish_reason") != "finished":
            return False
        if stopped and not self._count("stored") and not self._count("unchanged"):
            return True
        return not self.frontier.pages.has_documents()

    def _say(self, lines: Iterable[str]) -> None:
        clear = _CLEAR_LINE if self._live else ""
        print(clear + printable("\n".join(lines)), file=sys.stderr)

    def _count(self, kind: str) -> int:
        return int(self.stats.get_value(f"documents/{kind}", 0))

    def _group(self, prefix: str) -> dict[str, int]:
        stats = self.stats.get_stats().items()
        return {key.removeprefix(prefix): count for key, count in stats if key.startswith(prefix)}

    def _elapsed(self) -> str:
        seconds = round(time.monotonic() - self._began)
        return f"{seconds} s" if seconds < 120 else f"{seconds // 60} min"

    def _counts(self) -> str:
        parts = [
            plural(sum(self._group("pages/").values()), "page"),
            f"{plural(self._count('stored'), 'document')} stored",
            *(f"{n:,} {kind}" for kind in ("unchanged", "deleted") if (n := self._count(kind))),
            plural(self._count("rejected"), "reject"),
        ]
        return ", ".join(parts)

    def _summary(self, stopped: dict[str, str]) -> Iterator[str]:
        pages = self.frontier.pages
        outcomes = self._group("pages/")
        waiting = status.queued_count(pages, _COUNT_UP_TO)
        if not outcomes and not stopped and not waiting:
            due_at = status.next_due(pages)
            until = f" before {moment(due_at)}" if due_at else ""
            yield f"Nothing is due{until}. Add -a refresh=1 to check every page now."
            return
        yield f"{self._counts()} in {self._elapsed()}."
        empty = self._group("documents/empty/expected/") | self._group("documents/empty/optional/")
        rows = {
            "pages": tally(outcomes),
            "links skipped": tally(self._group("skipped/")),
            "empty fields": tally(empty) or ("none" if self._count("read") else ""),
            "documents": self.run.documents.path if self.run.documents.path.exists() else "",
            "rejects": self.run.rejects.path if self._count("rejected") else "",
            "log": self.settings["LOG_FILE"],
        }
        yield from (f"  {label + ':':<15}{value}" for label, value in rows.items() if value)
        if waiting and not stopped:
            yield f"Still waiting: {_capped(waiting)}. Run the same command again to go on."

    def _warnings(self, stopped: dict[str, str], came_to_nothing: bool) -> Iterator[str]:
        for host, reason in list(stopped.items())[:_EXAMPLES]:
            yield f"WARNING: stopped crawling {host}: {reason}."
        if len(stopped) > _EXAMPLES:
            yield f"WARNING: and {len(stopped) - _EXAMPLES:,} more hosts; see {_REPORT}."
        for name, count in self._group("documents/empty/expected/").items():
            if count == self._count("read"):
                yield f"WARNING: {name} is empty in every document. Has the site's markup changed?"
        if errors := self.stats.get_value("spider/errors"):
            yield f"WARNING: the spider raised {plural(errors, 'error')}; the log has them."
        elif self.stats.get_value("log_count/ERROR"):
            yield "WARNING: Scrapy reported errors; the log has them."
        if shells := self.stats.get_value("spider/shells"):
            yield f"WARNING: {plural(shells, 'page')} seemed to need JavaScript. Try -a render=1."
        yield from (f"WARNING: {warning}" for warning in self.run.warnings[:_EXAMPLES])
        if came_to_nothing:
            yield "WARNING: nothing was stored."
            yield from self._start_pages()

    def _held_back(self) -> Iterator[str]:
        days = self.settings.getfloat("REMOVAL_PATIENCE") / (24 * 3600)
        for host, (missing, total) in self.run.held_back.items():
            yield (
                f"ERROR: {missing:,} of {plural(total, 'page')} on {host} are gone or empty, so "
                "their removal is held back and they are tried again soon. It goes through if "
                f"that lasts {days:.2g} days, or now with -a confirm=1."
            )

    def _start_pages(self) -> Iterator[str]:
        pages = self.frontier.pages
        for entry in map(pages.get, status.start_ids(pages, _EXAMPLES)):
            if entry and entry.fate in READ:
                yield f"  {entry.url} was read, but led to no document; see {_REPORT}."
            elif entry and entry.fate is not Fate.QUEUED:
                yield f"  {entry.url}: {entry.fate} ({entry.detail})"
                if entry.fate is Fate.OUT_OF_SCOPE:
                    yield f"  To crawl it, start there: -a start={entry.url}"


def _capped(count: int) -> str:
    return f"{count:,}+" if count == _COUNT_UP_TO else f"{count:,}"
