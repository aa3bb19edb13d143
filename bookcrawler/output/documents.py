"""The JSON-lines files that a crawl appends to, and reading the live documents back."""

import fcntl
import mmap
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from bookcrawler.errors import CrawlError
from bookcrawler.extraction import doc_id_of
from bookcrawler.versions import instant, is_tombstone, supersedes


def timestamp(moment: datetime | None = None) -> str:
    """A time in UTC, by default now, as `fetched_at` holds it."""
    return (moment or datetime.now(UTC)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class LineWriter:
    """Appends whole lines to a file, which it creates with the first line and keeps locked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._descriptor: int | None = None
        self._size = 0

    def append(self, record: Mapping[str, Any]) -> None:
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE, default=str)
        try:
            if self._descriptor is None:
                self._create(line)
            else:
                _write_whole(self._descriptor, line, self._size)
        except OSError as error:
            raise self._error(error) from None
        self._size += len(line)

    def _create(self, line: bytes) -> None:
        """Give the file its name only once it is locked and holds a line."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        unnamed = self.path.with_name(f".{self.path.stem}.new")
        descriptor = os.open(unnamed, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            _write_whole(descriptor, line, 0)
        except OSError:
            os.close(descriptor)
            unnamed.unlink()
            raise
        unnamed.rename(self.path)
        self._descriptor = descriptor

    def sync(self) -> None:
        """Wait until what was appended would outlive a power cut."""
        try:
            if self._descriptor is not None:
                os.fsync(self._descriptor)
        except OSError as error:
            raise self._error(error) from None

    def _error(self, error: OSError) -> CrawlError:
        return CrawlError(
            f"Cannot write {self.path}: {error.strerror}. "
            "Put that right and run the same command again."
        )

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None


def _write_whole(descriptor: int, line: bytes, size: int) -> None:
    """Append all of a line or, failing that, cut the file back to its former `size`."""
    try:
        while line:  # one write, unless the disk is filling up; then the second one says so
            line = line[os.write(descriptor, line) :]
    except OSError:
        os.ftruncate(descriptor, size)
        raise


def drop_partial_line(path: Path) -> None:
    """Cut off the half line that a writer may leave if it is killed during a write."""
    with suppress(FileNotFoundError, PermissionError, BlockingIOError), path.open("r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        whole = 0
        if path.stat().st_size:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                whole = content.rfind(b"\n") + 1
        if not whole:
            path.unlink()
        elif whole < path.stat().st_size:
            file.truncate(whole)


def live_documents(folder: Path, doc_ids: Iterable[str]) -> Iterator[dict[str, Any]]:
    """The last version of each of these documents, unless that is a tombstone."""
    with closing(sqlite3.connect("")) as spool:  # on disk, so memory does not grow with the crawl
        spool.create_function("supersedes", 2, supersedes)
        spool.execute("CREATE TABLE last (doc_id PRIMARY KEY, fetched_at, position, line)")
        spool.executemany("INSERT OR IGNORE INTO last (doc_id) VALUES (?)", zip(doc_ids))
        spool.executemany(
            """UPDATE last SET fetched_at = :fetched_at, position = :position, line = :line
               WHERE doc_id = :doc_id AND supersedes(:fetched_at, fetched_at)""",
            _versions(folder),
        )
        for (line,) in spool.execute("SELECT line FROM last WHERE line NOT NULL ORDER BY position"):
            if not is_tombstone(document := orjson.loads(line)):
                yield document


def _versions(folder: Path) -> Iterator[dict[str, object]]:
    for position, line in enumerate(_lines(folder)):
        # Lines that the crawler did not write are for the indexer to judge.
        with suppress(ValueError, KeyError, TypeError, AttributeError, OverflowError):
            record = orjson.loads(line)
            doc_id, fetched_at = record.get("doc_id"), record.get("fetched_at")
            yield {
                "doc_id": str(doc_id or doc_id_of(record["url"])),
                "fetched_at": instant(fetched_at).isoformat() if fetched_at else None,
                "position": position,
                "line": line,
            }


def _lines(folder: Path) -> Iterator[bytes]:
    done: set[Path] = set()
    # Compaction may replace files meanwhile, so look again until no new one appears.
    while paths := sorted(set(folder.rglob("*.jsonl")) - done):
        for path in paths:
            done.add(path)
            with suppress(FileNotFoundError), path.open("rb") as file:
                yield from file
