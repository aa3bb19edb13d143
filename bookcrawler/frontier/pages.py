"""The URLs that one crawl knows."""

import hashlib
import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter, itemgetter
from typing import Any

from bookcrawler.frontier.database import Database, placeholders
from bookcrawler.frontier.fates import DETOURS, Fate
from bookcrawler.urls import host_of

_BATCH = 1000


def hash64(text: str) -> int:
    """A stable key that fits a signed BIGINT."""
    digest = hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)


@dataclass(slots=True)
class Entry:
    """A row of the `pages` table: a URL, how it was found, and what became of it.

    Other pages are named by their ids.
    """

    url: str
    request: str = ""  # its callback and the like, as scheduling/links.py serializes them
    priority: int = 0
    referrer: int | None = None
    depth: int = 0  # links followed from a start URL
    hops: int = 0  # redirects in a row that led here
    location: str | None = None  # for one request only: `url` with a session id or a token
    queued: int = 1
    due_at: float | None = None  # when it next falls due; if queued, its place in the queue
    fate: Fate = Fate.QUEUED
    detail: str = ""
    visited_at: float | None = None
    failures: int = 0  # in a row
    etag: str | None = None
    last_modified: str | None = None
    documents: str = ""  # the URLs of its live documents, with spaces between
    empty_fields: str = ""  # likewise, the fields that those documents left empty
    shell: int = 0  # 1 if it seems to need JavaScript
    fingerprint: int | None = None  # of the stored content
    gist: int | None = None  # a hash of the content without its dates and counters, to find traps
    same_as: int | None = None  # the page that it redirects to, or is a duplicate of
    outlinks: bytes = b""  # packed ids: see `links`
    spelling: str | None = None  # `url` with its parameters in the link's order, if that differs
    digests: str = ""  # a hash of each of `documents`, to tell whether it has changed
    size: int | None = None  # characters in the texts of `documents`
    missing_since: float | None = None  # set if the last visit found it gone or emptied
    # While its removal is pending: a JSON list of the documents, if any, to replace its own.
    successors: str | None = None

    def skip(self, fate: Fate, detail: str) -> None:
        self.fate = fate
        self.detail = detail
        self.queued = 0
        self.due_at = None

    def set_links(self, ids: Sequence[int]) -> None:
        self.outlinks = struct.pack(f"<{len(ids)}q", *ids)

    def links(self) -> tuple[int, ...]:
        return struct.unpack(f"<{len(self.outlinks) // 8}q", self.outlinks)


_NAMES = [field.name for field in fields(Entry)]
_COLUMNS = ", ".join(_NAMES)
_values = attrgetter(*_NAMES)
_UPDATE = f"UPDATE pages SET ({_COLUMNS}) = ({placeholders(_NAMES)}) WHERE id = ?"
_OF_DOCUMENTS = ("documents", "empty_fields", "digests", "size", "missing_since", "successors")
_SEEN = "(queued = 0 OR successors IS NOT NULL)"  # its last visit counts, and no newer is awaited
_MAX_CHAIN = 12
_INSERT = f"""
    INSERT INTO pages (id, crawl, host, {_COLUMNS}) VALUES (?, ?, ?, {placeholders(_NAMES)})
    ON CONFLICT (id) DO UPDATE SET
        queued = 1, fate = excluded.fate, detail = '', due_at = excluded.due_at,
        depth = excluded.depth, referrer = excluded.referrer
    WHERE excluded.queued = 1 AND pages.fate IN ({placeholders(DETOURS)})"""


def _entry(row: Sequence[Any]) -> Entry:
    entry = Entry(*row)
    entry.fate = Fate(entry.fate)
    return entry


class PageTable:
    """One crawl's rows of the `pages` table. Writes belong in a `Frontier` transaction."""

    def __init__(self, db: Database, crawl: int) -> None:
        self.db = db
        self.crawl = crawl

    def id_of(self, url: str) -> int:
        return hash64(f"{self.crawl} {url}")

    def get(self, page: int | None) -> Entry | None:
        return self._first("id = ?", page)

    def find(self, url: str) -> Entry | None:
        return self.get(self.id_of(url))

    def chain(self, entry: Entry | None) -> Iterator[Entry]:
        """A page, then the one that it redirects to or duplicates, and so on."""
        seen: set[str] = set()
        while entry and entry.url not in seen and len(seen) < _MAX_CHAIN:
            yield entry
            seen.add(entry.url)
            entry = self.get(entry.same_as) if entry.same_as else None

    def first_queued(self, host: str) -> Entry | None:
        condition = "crawl = ? AND host = ? AND queued = 1 ORDER BY priority DESC, due_at"
        return self._first(condition, self.crawl, host)

    def with_fingerprint(self, fingerprint: int, other_than: str) -> Entry | None:
        condition = "fingerprint = ? AND crawl = ? AND url <> ?"
        return self._first(condition, fingerprint, self.crawl, other_than)

    def _first(self, condition: str, *parameters: object) -> Entry | None:
        rows = self.db.rows(f"SELECT {_COLUMNS} FROM pages WHERE {condition} LIMIT 1", *parameters)
        return _entry(rows[0]) if rows else None

    def count_with_gist(self, gist: int, at_most: int) -> int:
        sql = "SELECT 1 FROM pages WHERE gist = ? AND crawl = ? LIMIT ?"
        return len(self.db.rows(sql, gist, self.crawl, at_most))

    def known(self, ids: Sequence[int]) -> set[int]:
        """The ids that are in the table, with a fate that another link cannot overturn."""
        found: set[int] = set()
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            rows = self.db.rows(
                f"SELECT id, fate FROM pages WHERE id IN ({placeholders(batch)})", *batch
            )
            found.update(page for page, fate in rows if fate not in DETOURS)
        return found

    def scan(self) -> Iterator[Entry]:
        """Every page, holding neither a lock nor much memory meanwhile."""
        return self._scan("TRUE")

    def missing(self) -> Iterator[Entry]:
        """The pages that await removal, and those removed that are not yet due again."""
        return self._scan(f"missing_since IS NOT NULL AND {_SEEN}")

    def _scan(self, condition: str) -> Iterator[Entry]:
        sql = f"""SELECT id, {_COLUMNS} FROM pages
                  WHERE id > ? AND crawl = ? AND {condition} ORDER BY id LIMIT ?"""
        last = -(1 << 63)
        while rows := self.db.rows(sql, last, self.crawl, _BATCH):
            last = rows[-1][0]
            yield from (_entry(row[1:]) for row in rows)

    def counts_by_host(self) -> dict[str, int]:
        """Count the visited pages that have documents, or have just lost them."""
        sql = f"""SELECT host, count(*) FROM pages WHERE crawl = ? AND {_SEEN}
                  AND (documents <> '' OR missing_since IS NOT NULL) GROUP BY host"""
        return dict(self.db.rows(sql, self.crawl))

    def has_documents(self) -> bool:
        return self._first("crawl = ? AND documents <> ''", self.crawl) is not None

    def insert(self, entries: Iterable[Entry]) -> None:
        rows = (
            (self.id_of(entry.url), self.crawl, host_of(entry.url), *_values(entry), *DETOURS)
            for entry in entries
        )
        # Workers that lock rows in one order do not deadlock.
        self.db.many(_INSERT, sorted(rows, key=itemgetter(0)))

    def update(self, entry: Entry) -> None:
        self.db.rows(_UPDATE, *_values(entry), self.id_of(entry.url))

    def update_documents(self, entry: Entry) -> None:
        """Save the columns about its documents, unless the page has been visited meanwhile.

        Unlike `update`, this is safe without the host's lease.
        """
        sql = f"""UPDATE pages SET ({", ".join(_OF_DOCUMENTS)}) = ({placeholders(_OF_DOCUMENTS)})
                  WHERE id = ? AND visited_at = ?"""
        values = attrgetter(*_OF_DOCUMENTS)(entry)
        self.db.rows(sql, *values, self.id_of(entry.url), entry.visited_at)
