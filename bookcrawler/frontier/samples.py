"""A few pages of each site and folder, from which all workers and runs learn its furniture."""

import struct
from collections.abc import Iterable, Set

from bookcrawler.extraction.furniture import SAMPLE_SIZE, repeated
from bookcrawler.frontier.database import atomic, placeholders
from bookcrawler.frontier.pages import PageTable


class SampleTable:
    """One crawl's rows of the `families` and `samples` tables. A family is a site or a folder."""

    def __init__(self, pages: PageTable) -> None:
        self.db = pages.db
        self._pages = pages

    def furniture(self, families: Iterable[str]) -> set[int]:
        ids = list(map(self._pages.id_of, families))
        rows = self.db.rows(
            f"SELECT furniture FROM families WHERE id IN ({placeholders(ids)})", *ids
        )
        return {key for (packed,) in rows for key in _unpack(packed)}

    @atomic
    def offer(self, page: int, families: Iterable[str], signature: Set[int]) -> None:
        """Add a page to each sample that has room. A full sample gives its furniture at once."""
        lines = _pack(signature)
        for family in sorted(map(self._pages.id_of, families)):
            members = self._members(family)
            if page not in members and len(members) >= SAMPLE_SIZE:
                continue
            changed = self.db.rows(
                """INSERT INTO samples VALUES (?, ?, ?) ON CONFLICT (page, family) DO UPDATE
                   SET lines = excluded.lines WHERE samples.lines <> excluded.lines RETURNING 1""",
                *(page, family, lines),
            )
            if changed:
                self.db.rows(
                    """INSERT INTO families VALUES (?, ?, ?, ?, 1)
                       ON CONFLICT (id) DO UPDATE SET stale = 1""",
                    *(family, self._pages.crawl, b"", b""),
                )
                if len(members | {page}) >= SAMPLE_SIZE:
                    self._update_furniture(family)

    def withdraw(self, page: int) -> None:
        self.db.rows("DELETE FROM samples WHERE page = ?", page)

    @atomic
    def unswept(self) -> dict[int, set[int]]:
        """For each family whose sample has changed, the pages that may still hold furniture."""
        sql = "SELECT id, swept FROM families WHERE crawl = ? AND stale = 1 ORDER BY id"
        pages = {}
        for family, swept in self.db.rows(sql, self._pages.crawl):
            new_furniture = self._update_furniture(family) - _unpack(swept)
            pages[family] = self._members(family) if new_furniture else set()
        return pages

    @atomic
    def mark_swept(self, families: Iterable[int]) -> None:
        sql = "UPDATE families SET swept = furniture, stale = 0 WHERE id = ?"
        self.db.many(sql, zip(families))

    def _members(self, family: int) -> set[int]:
        rows = self.db.rows("SELECT page FROM samples WHERE family = ?", family)
        return {page for (page,) in rows}

    def _update_furniture(self, family: int) -> set[int]:
        rows = self.db.rows("SELECT lines FROM samples WHERE family = ?", family)
        furniture = repeated([_unpack(lines) for (lines,) in rows])
        self.db.rows("UPDATE families SET furniture = ? WHERE id = ?", _pack(furniture), family)
        return furniture


def _pack(keys: Set[int]) -> bytes:
    return struct.pack(f"<{len(keys)}I", *sorted(keys))


def _unpack(packed: bytes) -> set[int]:
    return set(struct.unpack(f"<{len(packed) // 4}I", packed))
