"""Transactions over SQLite or PostgreSQL: the only file that tells the two apart."""

import logging
import re
import signal
import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from bookcrawler.errors import CrawlError
from bookcrawler.frontier.schema import FORMAT_VERSION, MIGRATIONS

logger = logging.getLogger(__name__)

SQLITE_FILE = "frontier.sqlite"

P = ParamSpec("P")
T = TypeVar("T")


class Database(ABC):
    """A connection that runs SQL with `?` placeholders, and survives losing its server."""

    name: str  # for messages, so it holds no password
    errors: type[Exception]  # the base of the driver's errors
    _begin: str  # the statement that opens a transaction
    _before_schema: Sequence[str] = ()  # run before the tables are made or migrated

    def __init__(self, patience: float) -> None:
        self.outage_ended_at = float("-inf")  # on the monotonic clock
        self._connection: Any = None
        self._in_transaction = False
        self._patience = patience
        self.transact(self._migrate)

    @abstractmethod
    def now(self) -> float:
        """The time on the clock that all workers share."""

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _is_transient(self, error: Exception) -> bool:
        """Whether the same transaction may succeed later."""

    def _dialect(self, sql: str) -> str:
        return sql

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        if not self._in_transaction:
            return self.transact(lambda: self.rows(sql, *parameters))
        cursor = self._connection.execute(self._dialect(sql), parameters)
        return list(cursor.fetchall()) if cursor.description else []

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement once for each row, inside the caller's transaction."""
        if rows := list(rows):
            self._connection.cursor().executemany(self._dialect(sql), rows)

    def transact(self, work: Callable[[], T]) -> T:
        """Run `work` as one transaction, or as part of the open one.

        It is run again after a deadlock or a lost connection, even one lost during COMMIT, so
        it has to be safe to repeat. Waiting blocks the crawl, which needs the frontier anyway.
        """
        if self._in_transaction:
            return work()
        failed_at = None
        with ExitStack() as waiting:
            while True:
                try:
                    result = self._attempt(work)
                except self.errors as error:
                    self.close()
                    reason = str(error).strip().partition("\n")[0]
                    if failed_at is None:
                        failed_at = time.monotonic()
                        waiting.enter_context(_interruptible())
                        logger.warning("The frontier in %s: %s", self.name, reason)
                    if (
                        not self._is_transient(error)
                        or time.monotonic() - failed_at > self._patience
                    ):
                        self._patience = 0  # so that shutting down does not wait all over again
                        raise CrawlError(
                            f"Cannot use the frontier in {self.name}: {reason}. "
                            "Put that right and run the same command again."
                        ) from None
                    time.sleep(0.2)
                else:
                    if failed_at is not None:
                        self.outage_ended_at = time.monotonic()
                    return result

    def _attempt(self, work: Callable[[], T]) -> T:
        self._connection = self._connection or self._connect()
        self._connection.execute(self._begin)
        self._in_transaction = True
        try:
            result = work()
            self._connection.commit()
        except BaseException:
            with suppress(self.errors):
                self._connection.rollback()
            raise
        finally:
            self._in_transaction = False
        return result

    def _migrate(self) -> None:
        for statement in self._before_schema:
            self.rows(statement)
        self.rows("CREATE TABLE IF NOT EXISTS format (version INTEGER NOT NULL)")
        version = self.value("SELECT version FROM format") or 0
        if version < FORMAT_VERSION:
            script = re.sub("--.*", "", ";".join(MIGRATIONS[version:]))  # without its comments
            for statement in script.split(";"):
                self.rows(statement)
            self.rows("DELETE FROM format")
            self.rows("INSERT INTO format VALUES (?)", FORMAT_VERSION)
        elif version > FORMAT_VERSION:
            raise CrawlError(
                f"The frontier in {self.name} has format {version}, and this bookcrawler reads "
                f"up to {FORMAT_VERSION}. Upgrade bookcrawler."
            )

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


@contextmanager
def _interruptible() -> Iterator[None]:
    """Let Ctrl-C end the process while the event loop is blocked. Dying loses nothing."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    handlers = {number: signal.signal(number, signal.SIG_DFL) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


class SQLite(Database):
    errors = sqlite3.DatabaseError
    _begin = "BEGIN IMMEDIATE"

    def __init__(self, path: Path, patience: float) -> None:
        self.name = str(path)
        super().__init__(patience)

    def now(self) -> float:
        return time.time()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.name, isolation_level=None)
        connection.execute("PRAGMA journal_mode = WAL")
        # A power cut may undo the last commits. Those pages are simply fetched again.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")  # a queued URL may have held a token
        return connection

    def _is_transient(self, error: Exception) -> bool:
        return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


class PostgreSQL(Database):
    # Nothing is set for a session, which a pooler such as PgBouncer may change at every commit.
    _begin = """BEGIN; SET LOCAL search_path = bookcrawler;
        SET LOCAL idle_in_transaction_session_timeout = '60s'"""  # a frozen worker keeps no locks
    _before_schema = (
        "SELECT pg_advisory_xact_lock(hashtext('bookcrawler'))",  # workers may start together
        # IF NOT EXISTS would ask for the right to create a schema even when it is there.
        """DO $$ BEGIN
            IF to_regnamespace('bookcrawler') IS NULL THEN CREATE SCHEMA bookcrawler; END IF;
        END $$""",
    )

    def __init__(self, url: str, patience: float) -> None:
        try:
            import psycopg
        except ImportError:
            raise CrawlError(
                'A PostgreSQL frontier needs the "cluster" extra: pip install ".[cluster]"'
            ) from None
        try:
            parts = psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.Error:
            parts = None
        # libpq quotes what it cannot parse, and takes part of an unescaped password for the host.
        if parts is None or "@" in re.sub("^[^/]*//([^/@]*@)?", "", url):
            raise CrawlError(
                "FRONTIER_URL should read postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with "
                "any @, / or % in the password written as %40, %2F or %25."
            )
        self.name = f"PostgreSQL ({parts.get('host', 'local')}/{parts.get('dbname', '')})"
        self.errors = psycopg.Error
        self._psycopg = psycopg
        self._parameters: dict[str, Any] = {
            "connect_timeout": 10,
            "tcp_user_timeout": 30_000,  # ms; notices a server that vanished without a word
            "client_encoding": "utf8",
            **parts,
        }
        self._has_connected = False
        super().__init__(patience)

    def now(self) -> float:
        return float(self.value("SELECT extract(epoch FROM clock_timestamp())"))

    def _connect(self) -> Any:
        connection = self._psycopg.connect(
            **self._parameters, autocommit=True, prepare_threshold=None
        )
        self._has_connected = True
        return connection

    def _is_transient(self, error: Exception) -> bool:
        # A server that has never let us in is more likely a typing mistake than a restart.
        known = self._has_connected or "the database system is" in str(error)
        timed_out = self._psycopg.errors.IdleInTransactionSessionTimeout
        return known and isinstance(error, self._psycopg.OperationalError | timed_out)

    def _dialect(self, sql: str) -> str:
        return sql.replace("?", "%s")


def open_database(url: str, data_dir: Path, patience: float = 600) -> Database:
    """The database at `url`, or without one the SQLite file in `data_dir`."""
    if not url:
        return SQLite(data_dir / SQLITE_FILE, patience)
    if url.startswith(("postgresql://", "postgres://")):
        return PostgreSQL(url, patience)
    raise CrawlError("FRONTIER_URL should start with postgresql://, or be left out for SQLite.")


class _HasDatabase(Protocol):
    db: Database


S = TypeVar("S", bound=_HasDatabase)


def atomic(method: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[S, P], T]:
    """Run a method through `self.db.transact`."""

    @wraps(method)
    def in_transaction(self: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.db.transact(lambda: method(self, *args, **kwargs))

    return in_transaction


def placeholders(values: Iterable[object]) -> str:
    return ", ".join("?" for _ in values)
