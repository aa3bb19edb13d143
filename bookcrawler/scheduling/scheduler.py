"""Scrapy's scheduler, answering from the frontier."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from bookcrawler.component import Component
from bookcrawler.errors import CrawlError
from bookcrawler.frontier import Entry, Lease
from bookcrawler.frontier.fates import SKIPPED
from bookcrawler.frontier.hosts import MIN_GAP
from bookcrawler.frontier.pages import hash64
from bookcrawler.middlewares.backoff import verdict_on_error
from bookcrawler.scheduling.admission import Admission
from bookcrawler.scheduling.links import link_of, request_of
from bookcrawler.scheduling.settlement import Settlement
from bookcrawler.scheduling.visit import Visit

_POLL = 0.25  # seconds between looks at a frontier that other workers may be changing
_WAKE_UP = Request("data:,")  # scheduling anything makes the engine ask for the next request


class FrontierScheduler(Component, BaseScheduler):
    """Gives the engine a request only while holding its host, so no request waits in memory."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._admission = Admission(crawler)
        self._settlement = Settlement(crawler)
        self._alarm: asyncio.TimerHandle | None = None
        self._heartbeat: asyncio.Task[None] | None = None
        self._visits = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        scheduler = cls(crawler)
        crawler.signals.connect(scheduler._close_run, signals.engine_stopped)
        return scheduler

    def open(self, spider: Spider) -> None:
        with self._stopping_on_error():
            self.run.heartbeat()
            self._queue_what_is_due()
            self._heartbeat = asyncio.create_task(self._beat())

    def _queue_what_is_due(self) -> None:
        limits = [self.settings[name] for name in ("DEPTH_LIMIT", "URLLENGTH_LIMIT", "TRAP_LIMIT")]
        rules = str(hash64(" ".join(map(str, self.spider.rules + limits))))
        last_rules, last_reading = self.frontier.register(rules, self.spider.reading)
        if rules != last_rules:
            for entry in self.frontier.pages.scan():
                if entry.fate in SKIPPED and not self._admission.skip_reason(entry):
                    self.frontier.readmit(entry.url)
                elif entry.documents and self.spider.scope.excludes(entry):
                    self.frontier.readmit(entry.url)  # which removes it, with no request
        if self.spider.reading != last_reading or self._documents_were_removed():
            self.frontier.reread()
        # Only now, so that a run that is killed above leaves the change to the next.
        self.frontier.save_options(rules, self.spider.reading)
        if self.spider.refresh:
            self.frontier.refresh()
        self.frontier.retry_starts()
        self.frontier.retry_missing()
        self.frontier.queue_due(stopped_for=0)

    def _documents_were_removed(self) -> bool:
        """Whether the user has emptied the documents folder, but left the frontier beside it."""
        if self.settings["FRONTIER_URL"]:
            return False  # the documents may be on another machine
        had_documents = self.frontier.pages.has_documents()
        return had_documents and not any(self.run.documents.path.parent.rglob("*.jsonl"))

    async def _beat(self) -> None:
        while not self.run.error:
            await asyncio.sleep(min(1, self.frontier.hosts.lease_seconds / 4))
            with self._stopping_on_error():
                self.run.heartbeat()
                if self.spider.watch:
                    if self._settlement.removals.is_due():
                        self._settlement.removals.review()
                    if not self.frontier.has_work():
                        self._settlement.furniture.sweep()
                    self.frontier.queue_due(self.settings.getfloat("RETRY_FAILED_AFTER"))

    def close(self, reason: str) -> None:
        for pending in (self._alarm, self._heartbeat):
            if pending:
                pending.cancel()
        if not self.run.error:
            with self._stopping_on_error():
                self._settlement.removals.review()
                self._settlement.furniture.sweep()
                if reason == "finished":
                    self.frontier.end_refresh()

    def _close_run(self) -> None:
        self.run.close()

    def enqueue_request(self, request: Request) -> bool:
        """Take a start request. Those that a page leads to arrive with its visit."""
        if request is not _WAKE_UP:
            with self._stopping_on_error():
                self.frontier.add(self._admission.starts([link_of(request, self.spider)]))
        return True

    def has_pending_requests(self) -> bool:
        with self._stopping_on_error():
            return self._has_room() and (self.spider.watch or self.frontier.has_work())
        return False

    def _has_room(self) -> bool:
        """Whether one more visit may start, without the run going past `max_pages`."""
        limit = self.spider.max_documents
        done = sum(self.stats.get_value(f"documents/{kind}", 0) for kind in ("stored", "unchanged"))
        return not self.run.error and (limit is None or done + self._visits < limit)

    def next_request(self) -> Request | None:
        with self._stopping_on_error():
            if self._has_room():
                claim = self.frontier.claim(self.settings.getfloat("BACKOFF_MAX_WAIT"))
                if isinstance(claim, tuple):
                    return self._request(*claim)
                self._wake_engine_in(min(claim, _POLL))
        return None

    def _request(self, lease: Lease, entry: Entry) -> Request | None:
        self.run.leases.add(lease)
        self._visits += 1
        visit = Visit(lease, entry)
        # A shorter DOWNLOAD_DELAY is for one's own site, not for those that it links to.
        floor = 0 if self.spider.scope.is_start_site(entry.url) else MIN_GAP
        lease.min_gap = max(floor, self.settings.getfloat("DOWNLOAD_DELAY"))
        self.spider.scope.learn_folders(lease.host, self.frontier.pages)
        try:
            self._admission.check(entry)  # the rules may have changed since it was queued
            url = entry.location or self.run.secret_urls.get(entry.url) or entry.spelling
            request = request_of(url or entry.url, entry.request, self.spider)
        except Exception as error:
            self.settle(visit, error)
            self._wake_engine_in(0)
            return None
        request.errback = partial(self._on_failure, visit)
        request.meta.update(visit=visit, lease=lease)
        if entry.etag:
            request.headers["If-None-Match"] = entry.etag.encode("latin-1")
        if entry.last_modified:
            request.headers["If-Modified-Since"] = entry.last_modified.encode("latin-1")
        return request

    def _on_failure(self, visit: Visit, failure: Failure) -> None:
        error = failure.value
        if isinstance(error, Exception) and not visit.answered:
            error = verdict_on_error(error, visit.lease, self.settings)
        self.settle(visit, error)

    def settle(self, visit: Visit, ending: BaseException | None = None) -> None:
        """End a visit, which either ran its course or was cut short by `ending`."""
        visit.settled = True
        with self._stopping_on_error():
            try:
                if isinstance(ending, CrawlError):
                    raise ending  # no fault of the page, which stays queued
                self._settlement.settle(visit, ending)
            finally:
                self.run.leases.discard(visit.lease)
                self._visits -= 1

    def _wake_engine_in(self, seconds: float) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm = asyncio.get_running_loop().call_later(seconds, self._wake_engine)

    def _wake_engine(self) -> None:
        if self.crawler.engine.running:
            self.crawler.engine.crawl(_WAKE_UP)

    @contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        """With a full disk or a lost database, wind down: all that is settled is safe."""
        try:
            yield
        except CrawlError as error:
            self.run.error = self.run.error or error
            self._wake_engine_in(0)
        except Exception as error:
            self.spider.logger.exception("The frontier failed")
            self.run.error = self.run.error or CrawlError(f"{error!r}; see {self.run.log}.")
            self._wake_engine_in(0)
