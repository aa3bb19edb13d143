"""Turn one commit's segments into the next one's: add, supersede and merge."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any

import numpy as np
import orjson

from bookcrawler.versions import supersedes
from indexer.analysis import Analyzer
from indexer.errors import OptionError
from indexer.index import merging
from indexer.index.commit import Part, Settings, Write
from indexer.segment import Segment, SegmentBuilder
from indexer.segment.table import Document
from indexer.storage.arrays import Array

# Where a row came from: `add` or `delete`, records in memory, or a file (numbered from here on).
EDITS, RECORDS, FIRST_FILE = range(3)


@dataclass(eq=False)
class _Draft:
    part: Part
    superseded: Array


_Row = tuple[_Draft, int]


class Writer:
    """Of all the rows with one doc_id, at most one is not superseded. It may be a tombstone."""

    def __init__(self, parts: Iterable[Part], settings: Settings, write: Write) -> None:
        self._drafts = [_Draft(part, part.superseded.copy()) for part in parts]
        self.settings = settings
        self._analyzer, self._kinds = Analyzer(**settings.analyzer), settings.kinds
        self._write = write
        self._builder = SegmentBuilder(self._analyzer, self._kinds)
        self.file_order: Mapping[int, int] = {}  # each file's place in name order, by origin
        self.outranked: set[int] = set()  # files that have lost a document to another file
        # By (winner, loser): ids that two files give to documents which may be unrelated.
        self.clashes: dict[tuple[int, int], list[str]] = defaultdict(list)
        self.half_dated: set[int] = set()  # those where a version with a date met one without

    def add(self, documents: list[Document], lines: list[bytes], origins: list[int]) -> None:
        self._builder.add(documents, lines, origins)
        if self._builder.full:
            self.flush()

    def add_lines(self, rows: Iterator[tuple[bytes, int]]) -> None:
        """Add JSON lines that are known to be valid, each with its origin."""
        while batch := list(islice(rows, 100)):
            lines = [line for line, _ in batch]
            self.add(list(map(orjson.loads, lines)), lines, [origin for _, origin in batch])

    def flush(self) -> None:
        if not self._builder.empty:
            builder, self._builder = self._builder, SegmentBuilder(self._analyzer, self._kinds)
            self.adopt(*builder.finish())

    def drop(self, origins: Collection[int]) -> None:
        """Forget what came from these sources."""
        for draft in self._drafts if origins else ():
            draft.superseded |= np.isin(draft.part.segment.arrays["origins"], list(origins))

    def adopt(self, arrays: Mapping[str, Array], meta: Mapping[str, Any]) -> None:
        """Write a new segment, and settle which version of each of its doc_ids wins."""
        segment = Segment(self._write("segment", arrays, meta))
        new = _Draft(Part(segment), np.zeros(segment.num_rows, bool))
        hashes = segment.arrays["id_hashes"]
        order = np.argsort(hashes)  # Searching in order keeps to the processor's cache.
        ordered = hashes[order]
        rivals = sum(draft.part.segment.count_hashes(ordered) for draft in (new, *self._drafts))
        winners: dict[str, _Row] = {}
        for doc_num in np.sort(order[rivals > 1]).tolist():
            doc_id, winner = segment.ids[doc_num], (new, doc_num)
            if holder := winners.get(doc_id) or self._current_row(doc_id, int(hashes[doc_num])):
                winner, (draft, lost) = self._contest(winner, holder)
                draft.superseded[lost] = True
            winners[doc_id] = winner
        self._drafts.append(new)

    def _current_row(self, doc_id: str, id_hash: int) -> _Row | None:
        for draft in self._drafts:
            for doc_num in draft.part.segment.rows_of(doc_id, id_hash):
                if not draft.superseded[doc_num]:
                    return draft, doc_num
        return None

    def _contest(self, new: _Row, old: _Row) -> tuple[_Row, _Row]:
        """The winner and the loser. An edit outranks every source."""
        origin = {row: int(row[0].part.segment.arrays["origins"][row[1]]) for row in (old, new)}
        if EDITS in origin.values():
            return (new, old) if origin[new] == EDITS else (old, new)
        earlier, later = sorted(origin, key=lambda row: self.file_order.get(origin[row], 0))
        versions = [draft.part.segment.document(doc_num) for draft, doc_num in (later, earlier)]
        dates = [version.get("fetched_at") for version in versions]
        if sum(not date for date in dates) == 1:
            self.half_dated.update(origin.values())
        winner, loser = (later, earlier) if supersedes(*dates) else (earlier, later)
        if origin[winner] != origin[loser]:
            self.outranked.add(origin[loser])
            meant = any("fetched_at" in each or "deleted" in each for each in versions)
            if not meant and versions[0] != versions[1]:
                self.clashes[origin[winner], origin[loser]].append(versions[0]["doc_id"])
        return winner, loser

    def merge(self, everything: bool = False) -> None:
        """Merging is indexing the stored documents again, so there is one way to make a segment."""
        self.flush()
        drafts = [draft for draft in self._drafts if not draft.superseded.all()]
        metas = [draft.part.segment.file.meta for draft in drafts]
        shares = [np.count_nonzero(d.superseded) / len(d.superseded) for d in drafts]
        sizes = [meta["source_bytes"] * (1 - s) for meta, s in zip(metas, shares, strict=True)]
        chosen = merging.choose(sizes, shares, [meta["full"] for meta in metas])
        if everything:
            chosen = set(range(len(drafts)))
        self._drafts = [draft for number, draft in enumerate(drafts) if number not in chosen]
        for number in sorted(chosen):
            self._copy(drafts[number])
        self.flush()

    def make_one(self) -> None:
        """Leave at most one segment, with no superseded rows."""
        if len(self._drafts) > 1 or any(draft.superseded.any() for draft in self._drafts):
            self.merge(everything=True)
        if len(self._drafts) > 1:
            raise OptionError("This is too much for one JSON file. Build it in the default format.")

    def _copy(self, draft: _Draft) -> None:
        segment = draft.part.segment
        rows = zip(segment.stored.lines(), segment.arrays["origins"].tolist(), strict=True)
        self.add_lines(compress(rows, (~draft.superseded).tolist()))

    def parts(self) -> list[Part]:
        """The segments as they now stand, with any new deletes written."""
        return list(map(self._with_deletes, self._drafts))

    def _with_deletes(self, draft: _Draft) -> Part:
        if np.array_equal(draft.superseded, draft.part.superseded):
            return draft.part
        deletes = self._write("deletes", {"bits": np.packbits(draft.superseded)}, {})
        return replace(draft.part, deletes=deletes)
