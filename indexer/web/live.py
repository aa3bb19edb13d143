"""Keep the served index at its latest commit."""

import copy
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import indexer
from indexer.display import printable
from indexer.index.commit import Commit
from indexer.index.writer import RECORDS

REFRESH_SECONDS = 0.2
WATCH_SECONDS = 2.0

T = TypeVar("T")
log = logging.getLogger("indexer")


def commit_of(index: indexer.Index) -> Commit:
    return index._snapshot.commit


class LiveIndex:
    """An `index` that has been handed out never changes, so a request sees one commit throughout.

    The next commit is opened in a copy, which shares the unchanged segments, and takes over only
    when it is warm. Until there is an index on disk, an empty one stands in.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self._lock = threading.RLock()
        try:
            self.index = indexer.open(self.path)
        except indexer.NoIndexError:
            self.index = indexer.build([])
        self.index.warm_up()

    @property
    def exists(self) -> bool:
        return self.index.path is not None

    def change(self, work: Callable[[indexer.Index], T], create: bool = False) -> T:
        """Do `work` on the latest commit, and serve the outcome before returning."""
        with self._lock:
            try:
                draft = self._latest()
            except indexer.NoIndexError:
                if not create:
                    raise
                draft = indexer.build([], self.path)
            outcome = work(draft)
            self._serve(draft)
            return outcome

    def refresh(self) -> None:
        # While an index is deleted and built again, its last commit goes on being served.
        with self._lock, suppress(indexer.NoIndexError):
            self._serve(self._latest())

    def catch_up(self) -> None:
        """Index what is new in the sources: the index's own, or else the crawl beside it."""
        crawl = self.path.parent / "documents"
        self.refresh()
        if commit_of(self.index).settings.roots:
            self.change(lambda index: index.update())
        elif self._has_records:
            raise indexer.SourceError("This index was not built from files, so none are watched.")
        elif any(crawl.glob("*.jsonl")):
            indexer.build(crawl, self.path)

    @property
    def _has_records(self) -> bool:
        """Whether it was built from dicts or a DataFrame, which a build from files would drop."""
        segments = (part.segment for part in commit_of(self.index).parts)
        return any(RECORDS in segment.arrays["origins"] for segment in segments)

    def _latest(self) -> indexer.Index:
        if not self.exists:
            return indexer.open(self.path)
        draft = copy.copy(self.index)
        draft.refresh()
        return draft

    def _serve(self, index: indexer.Index) -> None:
        if commit_of(index) is not commit_of(self.index):
            index.warm_up()
        self.index = index

    @contextmanager
    def following(self, watch: bool) -> Iterator[None]:
        """Notice other processes' commits and, with `watch`, index new crawl output."""
        stop = threading.Event()
        chores = [(self.refresh, REFRESH_SECONDS)] + [(self.catch_up, WATCH_SECONDS)] * watch
        for chore, seconds in chores:
            threading.Thread(target=_repeat, args=(chore, seconds, stop), daemon=True).start()
        try:
            yield
        finally:
            stop.set()


def _repeat(chore: Callable[[], None], seconds: float, stop: threading.Event) -> None:
    complaint, took = "", 0.0
    # Resting for at least as long as it worked, a chore leaves most of the time to requests.
    while not stop.wait(max(seconds, min(took, 10 * seconds))):
        start = time.monotonic()
        try:
            chore()
            complaint = ""
        except Exception as error:  # Whatever went wrong, the next commit may put it right.
            if str(error) != complaint:
                complaint = str(error)
                expected = isinstance(error, indexer.IndexerError | OSError)
                log.warning(
                    printable(f"Still serving the last commit. {error}"), exc_info=not expected
                )
        took = time.monotonic() - start
