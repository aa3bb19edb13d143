"""A few pages of each site and folder, from which all workers and runs learn its furniture."""

import struct
from collections.abc import Iterable, Set

from bookcrawler.extraction.furniture import SAMPLE, repeated
from bookcrawler.frontier.database import atomic, marks
from bookcrawler.frontier.pages import Pages


class Samples:
    """One crawl's rows of the `families` and `samples` tables."""

    def __init__(self, pages: Pages) -> None:
        self.db = pages.db
        self._pages = pages

    def furniture(self, families: Iterable[str]) -> set[int]:
        ids = list(map(self._pages.id_of, families))
        rows = self.db.rows(f"SELECT furniture FROM families WHERE id IN ({marks(ids)})", *ids)
        return {key for (packed,) in rows for key in _unpack(packed)}

    @atomic
    def offer(self, page: int, families: Iterable[str], signature: Set[int]) -> None:
        """Take a page as a sample where there is room. A full family is judged at once."""
        lines = _pack(signature)
        for family in sorted(map(self._pages.id_of, families)):
            members = self._members(family)
            if (page in members or len(members) < SAMPLE) and self.db.rows(
                """INSERT INTO samples VALUES (?, ?, ?) ON CONFLICT (page, family) DO UPDATE
                   SET lines = excluded.lines WHERE samples.lines <> excluded.lines RETURNING 1""",
                *(page, family, lines),
            ):
                self.db.rows(
                    """INSERT INTO families VALUES (?, ?, ?, ?, 1)
                       ON CONFLICT (id) DO UPDATE SET stale = 1""",
                    *(family, self._pages.crawl, b"", b""),
                )
                if len(members | {page}) >= SAMPLE:
                    self._judge(family)

    def withdraw(self, page: int) -> None:
        self.db.rows("DELETE FROM samples WHERE page = ?", page)

    @atomic
    def unswept(self) -> dict[int, set[int]]:
        """Judge the families that have changed. For each, the pages that may hold furniture."""
        sql = "SELECT id, swept FROM families WHERE crawl = ? AND stale = 1 ORDER BY id"
        return {
            family: self._members(family) if self._judge(family) - _unpack(swept) else set()
            for family, swept in self.db.rows(sql, self._pages.crawl)
        }

    @atomic
    def mark_swept(self, families: Iterable[int]) -> None:
        sql = "UPDATE families SET swept = furniture, stale = 0 WHERE id = ?"
        self.db.many(sql, zip(families))

    def _members(self, family: int) -> set[int]:
        return {
            page for (page,) in self.db.rows("SELECT page FROM samples WHERE family = ?", family)
        }

    def _judge(self, family: int) -> set[int]:
        rows = self.db.rows("SELECT lines FROM samples WHERE family = ?", family)
        furniture = repeated([_unpack(lines) for (lines,) in rows])
        self.db.rows("UPDATE families SET furniture = ? WHERE id = ?", _pack(furniture), family)
        return furniture


def _pack(keys: Set[int]) -> bytes:
    return struct.pack(f"<{len(keys)}I", *sorted(keys))


def _unpack(packed: bytes) -> set[int]:
    return set(struct.unpack(f"<{len(packed) // 4}I", packed))
