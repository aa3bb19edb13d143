"""Keep the served index at its latest commit."""

import copy
import logging
import mmap
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import indexer
from indexer.api.sources import log_skipped
from indexer.display import printable

REFRESH_SECONDS = 0.2
WATCH_SECONDS = 2.0
LONG_DOCUMENT = 20_000  # terms

T = TypeVar("T")
log = logging.getLogger("indexer")


@dataclass(frozen=True, slots=True)
class WatchStatus:
    sources: list[str]  # empty for a visitor
    trouble: str  # why it has stalled, if it has


def _is_quick(index: indexer.Index) -> bool:
    """Whether no search has a query to embed, or a long document to take a snippet from."""
    return index.settings.model is None and index.max_doc_len <= LONG_DOCUMENT


class LiveIndex:
    """An `index` that has been handed out never changes, so a request sees one commit throughout.

    The next commit is opened in a copy, which shares the unchanged segments, and takes over only
    when it is warm. Until there is an index on disk, an empty one stands in.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self._crawl_folder = self.path.parent / "documents"
        self._watching = False
        self._errors: dict[str, str] = {}  # of the background jobs that are failing, by name
        self._write_lock = threading.Lock()
        self._switch_lock = threading.Lock()
        # Forked processes share this memory, in which each change leaves a new random token.
        self._last_change = mmap.mmap(-1, 8)
        self._adopted = bytes(8)  # the token of the last change that this process serves
        self._report_once = cache(log_skipped)  # What is skipped is tried again in every round.
        try:
            self.index = indexer.open(self.path)
        except indexer.NoIndexError:
            self.index = indexer.build([])
        self.index.warm_up()
        self.is_quick = _is_quick(self.index)

    @property
    def exists(self) -> bool:
        return self.index.path is not None

    def change(self, work: Callable[[indexer.Index], T], create: bool = False) -> T:
        """Do `work` on the latest commit, and serve the outcome before returning."""
        with self._write_lock:
            try:
                draft = self._latest()
            except indexer.NoIndexError:
                # An index that has gone from the disk is never replaced by an empty one.
                if self.exists or not create:
                    raise
                draft = indexer.build([], self.path)
            before = draft.commit_id
            outcome = work(draft)
        self.refresh()
        if draft.commit_id != before:
            self._last_change[:] = os.urandom(8)
        return outcome

    @property
    def is_behind(self) -> bool:
        """Whether a request, perhaps to another process, has made a change not yet served here."""
        return self._last_change[:] != self._adopted

    def adopt_changes(self) -> None:
        token = self._last_change[:]
        with suppress(indexer.IndexerError, OSError):  # The background job reports it.
            self.refresh()
        self._adopted = token

    def refresh(self) -> None:
        # While an index is deleted and built again, its last commit goes on being served.
        with self._switch_lock, suppress(indexer.NoIndexError):
            latest = self._latest()
            if latest.commit_id != self.index.commit_id:
                latest.warm_up()
                self.is_quick = _is_quick(latest)
            self.index = latest

    def catch_up(self) -> None:
        """Index what is new in the sources: the index's own, or else the crawl beside it."""
        self.refresh()
        if self.index.sources:
            self.change(lambda index: index.update(report=self._report_once))
        elif self.index.has_records:
            raise indexer.SourceError("This index was not built from files, so none are watched.")
        elif any(self._crawl_folder.glob("*.jsonl")):
            indexer.build(self._crawl_folder, self.path, report=self._report_once)
            self.refresh()

    def watch_status(self, for_owner: bool) -> WatchStatus | None:
        """Sources and errors name files on the server, so only its owner is told them."""
        if not self._watching:
            return None
        trouble = self._errors.get("catch_up", "")
        if for_owner:
            return WatchStatus(self.index.sources or [str(self._crawl_folder)], trouble)
        return WatchStatus([], trouble and "The server's log says why.")

    def _latest(self) -> indexer.Index:
        if not self.exists:
            return indexer.open(self.path)
        draft = copy.copy(self.index)
        draft.refresh()
        return draft

    @contextmanager
    def following(self, watch: bool) -> Iterator[None]:
        """Notice other processes' commits and, with `watch`, index new crawl output."""
        self._watching = watch
        stop = threading.Event()
        jobs = [(self.refresh, REFRESH_SECONDS)]
        if watch:
            jobs.append((self.catch_up, WATCH_SECONDS))
        for job, seconds in jobs:
            threading.Thread(target=self._repeat, args=(job, seconds, stop), daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _repeat(self, job: Callable[[], None], seconds: float, stop: threading.Event) -> None:
        name = job.__name__
        took = 0.0
        # A job rests three times as long as it worked, which leaves most of the time to requests.
        while not stop.wait(max(seconds, min(3 * took, 10 * seconds))):
            start = time.monotonic()
            try:
                job()
                self._errors.pop(name, None)
            except Exception as error:  # Whatever went wrong, the next commit may put it right.
                if (trouble := printable(str(error))) != self._errors.get(name):
                    self._errors[name] = trouble
                    expected = isinstance(error, indexer.IndexerError | OSError)
                    log.warning(f"Still serving the last commit. {trouble}", exc_info=not expected)
            took = time.monotonic() - start
