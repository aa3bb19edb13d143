"""Count what is searched for and opened. Nothing is kept of who asked, or when."""

import logging
import sqlite3
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from indexer.display import printable
from indexer.errors import OptionError

MAX_QUERY = 200  # characters
MAX_ROWS = 100_000  # of a table; past that, the oldest of the rarest go
LISTED = 50
SAVE_SECONDS = 2

_SCHEMA = """
CREATE TABLE IF NOT EXISTS searches (query TEXT PRIMARY KEY, times INT, hits INT);
CREATE TABLE IF NOT EXISTS opened (query TEXT, doc_id TEXT, times INT, UNIQUE (query, doc_id));
"""
_SEARCHED = """INSERT INTO searches VALUES (?, 1, ?)
ON CONFLICT DO UPDATE SET times = times + 1, hits = excluded.hits"""
_OPENED = "INSERT INTO opened VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET times = times + 1"
_ROWS = """SELECT query, times, hits,
(SELECT coalesce(sum(times), 0) FROM opened WHERE opened.query = searches.query) AS opens
FROM searches WHERE {} ORDER BY times DESC, query LIMIT ?"""

log = logging.getLogger("indexer")


@dataclass(frozen=True, slots=True)
class Searched:
    query: str
    times: int
    hits: int  # the last time
    opened: int  # how often a hit was


@dataclass(frozen=True, slots=True)
class Report:
    commonest: list[Searched]
    found_nothing: list[Searched]
    never_opened: list[Searched]


class Insights:
    """`searched` and `opened` only queue, so they may be called on the event loop."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._queued: deque[tuple[str, str, int | str]] = deque(maxlen=MAX_ROWS)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with self._database() as database:
                database.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise OptionError(f"Insights cannot be kept in {path}: {error}.") from None

    def searched(self, query: str, hits: int) -> None:
        self._queue(_SEARCHED, query, hits)

    def opened(self, query: str, doc_id: str) -> None:
        self._queue(_OPENED, query, doc_id)

    def _queue(self, statement: str, query: str, value: int | str) -> None:
        # Case is left only to the words whose meaning it changes.
        words = (w if w in ("AND", "OR", "NOT") else w.lower() for w in printable(query).split())
        if 0 < len(query := " ".join(words)) <= MAX_QUERY:
            self._queued.append((statement, query, value))

    def report(self) -> Report:
        return Report(
            *(self._rows(each, LISTED) for each in ("1", "NOT hits", "hits AND NOT opens"))
        )

    def queries(self) -> list[str]:
        """The commonest first."""
        return [each.query for each in self._rows("1", MAX_ROWS)]

    def _rows(self, condition: str, most: int) -> list[Searched]:
        self._save()
        with self._database() as database:
            return [Searched(*row) for row in database.execute(_ROWS.format(condition), [most])]

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with self._lock, closing(sqlite3.connect(self._path)) as database, database:
            yield database

    def _save(self) -> None:
        if not self._queued:
            return
        try:
            with self._database() as database:
                for _ in range(len(self._queued)):
                    statement, *values = self._queued.popleft()
                    database.execute(statement, values)
                for table in "searches", "opened":
                    [(rows,)] = database.execute(f"SELECT count(*) FROM {table}")
                    if rows > MAX_ROWS:
                        rarest = f"SELECT rowid FROM {table} ORDER BY times, rowid LIMIT ?"
                        forget = f"DELETE FROM {table} WHERE rowid IN ({rarest})"
                        database.execute(forget, [rows - MAX_ROWS * 9 // 10])
        except sqlite3.Error as error:
            log.warning(f"Some searches could not be saved in {self._path}: {error}.")

    @contextmanager
    def saving(self) -> Iterator[None]:
        def keep_saving() -> None:
            while not stop.wait(SAVE_SECONDS):
                self._save()

        stop = threading.Event()
        threading.Thread(target=keep_saving, daemon=True).start()
        try:
            yield
        finally:
            stop.set()
            self._save()
