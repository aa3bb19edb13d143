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
MAX_ROWS = 100_000  # in a table; past that, the rarest are dropped, the oldest of them first
LISTED = 50  # queries in each list of the report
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
class QueryCounts:
    query: str
    times: int
    hits: int  # how many it found the last time
    opened: int  # how often one of its hits was opened


@dataclass(frozen=True, slots=True)
class InsightsReport:
    commonest: list[QueryCounts]
    found_nothing: list[QueryCounts]
    never_opened: list[QueryCounts]


class Insights:
    """The query log. `searched` and `opened` only queue, so the event loop may call them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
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
        # Only the operators keep their case, since it changes their meaning.
        words = (w if w in ("AND", "OR", "NOT") else w.lower() for w in printable(query).split())
        if 0 < len(query := " ".join(words)) <= MAX_QUERY:
            self._queued.append((statement, query, value))

    def report(self) -> InsightsReport:
        return InsightsReport(
            commonest=self._rows("TRUE", LISTED),
            found_nothing=self._rows("hits = 0", LISTED),
            never_opened=self._rows("hits > 0 AND opens = 0", LISTED),
        )

    def queries(self) -> list[str]:
        """Every query that is kept, the commonest first."""
        return [each.query for each in self._rows("TRUE", MAX_ROWS)]

    def _rows(self, condition: str, most: int) -> list[QueryCounts]:
        self._save()
        with self._database() as database:
            return [QueryCounts(*row) for row in database.execute(_ROWS.format(condition), [most])]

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
        """Write what is queued to the database every few seconds, and on leaving."""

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
