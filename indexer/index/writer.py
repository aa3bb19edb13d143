"""Turn one commit's segments into the next one's: add, supersede and merge."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np
import orjson

from bookcrawler.versions import supersedes
from indexer.analysis import Analyzer
from indexer.errors import OptionError
from indexer.index import merging
from indexer.index.changes import RowMasks
from indexer.index.commit import Part, Settings, Write
from indexer.index.ledger import EDITS, RECORDS
from indexer.ingest import FieldBudget
from indexer.ingest.reader_types import without_file_fields
from indexer.schema import Document
from indexer.segment import Segment, SegmentBuilder
from indexer.storage.arrays import Mask, NamedArrays
from indexer.storage.strings import hash_of


@dataclass(eq=False)
class _Draft:
    """A part, with the rows that are superseded so far in this transaction."""

    part: Part
    superseded: Mask

    @cached_property
    def tombstones(self) -> set[int]:
        return set(self.part.segment.arrays["tombstones"].tolist())


_RowRef = tuple[_Draft, int]  # a segment, and a doc_num in it


class Version(NamedTuple):
    """A document or tombstone, with the origin that it came from."""

    origin: int
    document: Document


def latest(versions: Iterable[Version]) -> Version:
    """The version that wins, given them in the order of their sources."""
    return reduce(lambda old, new: new if _wins(new.document, old.document) else old, versions)


def _wins(later: Document, earlier: Document) -> bool:
    return supersedes(later.get("fetched_at"), earlier.get("fetched_at"))


def clash(one: Document, other: Document) -> bool:
    """Whether two documents with one id may be unrelated, as neither says that it is a version."""
    differ = without_file_fields(one) != without_file_fields(other)
    return differ and not any("fetched_at" in it or "deleted" in it for it in (one, other))


def _origin(row: _RowRef) -> int:
    return int(row[0].part.segment.arrays["origins"][row[1]])


def _version(row: _RowRef) -> Version:
    return Version(_origin(row), row[0].part.segment.document(row[1]))


class Writer:
    """Adds rows to a set of segments, and decides which version of each doc_id is current.

    Of all the rows with one doc_id, at most one is not superseded. That one may be a tombstone.
    """

    def __init__(self, parts: Iterable[Part], settings: Settings, write: Write) -> None:
        self._drafts = [_Draft(part, part.superseded.copy()) for part in parts]
        self.settings = settings
        self._analyzer = Analyzer(**settings.analyzer)
        self._kinds = settings.kinds
        self._write = write
        self._builder = SegmentBuilder(self._analyzer, self._kinds)
        self.file_order: Mapping[int, int] = {}  # each file's place in name order, by origin
        self.outranked: set[int] = set()  # origins that lost a doc_id to another file
        # Ids that two files give to records which may be unrelated, by (winner, loser) origin.
        self.clashes: dict[tuple[int, int], list[str]] = defaultdict(list)
        self.partly_dated: set[int] = set()  # origins where dated and undated versions met
        self._hidden: dict[str, list[_RowRef]] = defaultdict(list)  # new rows that lost to an edit
        self._replaced: list[_RowRef] = []  # rows that lost to a new edit

    def add(self, documents: list[Document], lines: list[bytes], origins: list[int]) -> None:
        self._builder.add(documents, lines, origins)
        if self._builder.full:
            self.flush()

    def field_budget(self) -> FieldBudget:
        """The room for new fields, beside those of the segments written so far."""
        segments = [draft.part.segment for draft in self._drafts if not draft.superseded.all()]
        in_use = (name for s in segments for name in (*s.column_fields, *s.searched_fields))
        return FieldBudget(in_use, declared=self._kinds)

    def add_lines(self, rows: Iterator[tuple[bytes, int]]) -> None:
        """Add JSON lines that are known to be valid, each with its origin."""
        while batch := list(islice(rows, 100)):
            lines = [line for line, _ in batch]
            self.add(list(map(orjson.loads, lines)), lines, [origin for _, origin in batch])

    def flush(self) -> None:
        """Write the rows added so far as a segment."""
        if not self._builder.empty:
            builder, self._builder = self._builder, SegmentBuilder(self._analyzer, self._kinds)
            self.adopt(*builder.finish())

    def drop(self, origins: Collection[int]) -> None:
        """Supersede all the rows that have these origins."""
        for draft in self._drafts if origins else ():
            draft.superseded |= np.isin(draft.part.segment.arrays["origins"], list(origins))

    def adopt(self, arrays: NamedArrays, meta: Mapping[str, Any]) -> None:
        """Write a new segment, and settle which version of each of its doc_ids wins."""
        segment = Segment(self._write("segment", arrays, meta))
        new = _Draft(Part(segment), np.zeros(segment.num_rows, bool))
        # Only a row whose id hash occurs more than once can have another version.
        id_hashes = segment.arrays["id_hashes"]
        order = np.argsort(id_hashes)  # Searching in order keeps to the processor's cache.
        ordered = id_hashes[order]
        rivals = sum(draft.part.segment.count_hashes(ordered) for draft in (new, *self._drafts))
        winners: dict[str, _RowRef] = {}
        for doc_num in np.sort(order[rivals > 1]).tolist():
            doc_id = segment.ids[doc_num]
            winner = (new, doc_num)
            if holder := winners.get(doc_id) or self._current_row(doc_id):
                winner, (draft, lost) = self._contest(doc_id, winner, holder)
                draft.superseded[lost] = True
            winners[doc_id] = winner
        self._drafts.append(new)

    def _rows_of(self, doc_id: str) -> Iterator[_RowRef]:
        id_hash = hash_of(doc_id.encode(errors="replace"))
        for draft in self._drafts:
            for doc_num in draft.part.segment.rows_of(doc_id, id_hash):
                yield draft, doc_num

    def _current_row(self, doc_id: str) -> _RowRef | None:
        for draft, doc_num in self._rows_of(doc_id):
            if not draft.superseded[doc_num]:
                return draft, doc_num
        return None

    def _contest(self, doc_id: str, new: _RowRef, old: _RowRef) -> tuple[_RowRef, _RowRef]:
        """The winner and the loser of two rows with one doc_id. An edit outranks every source."""
        if _origin(new) == EDITS:
            self._replaced.append(old)
            return new, old
        origin = {row: _origin(row) for row in (old, new)}
        if origin[old] == EDITS:
            self._hidden[doc_id].append(new)
            return old, new
        earlier, later = sorted(origin, key=lambda row: self.file_order.get(origin[row], 0))
        versions = [draft.part.segment.document(doc_num) for draft, doc_num in (later, earlier)]
        if sum(not version.get("fetched_at") for version in versions) == 1:
            self.partly_dated.update(origin.values())
        winner, loser = (later, earlier) if _wins(*versions) else (earlier, later)
        if origin[winner] != origin[loser]:
            self.outranked.add(origin[loser])
            if clash(*versions):
                self.clashes[origin[winner], origin[loser]].append(doc_id)
        return winner, loser

    def current(self, doc_id: str) -> Version | None:
        """The current document or tombstone for a doc_id, among the rows flushed so far."""
        row = self._current_row(doc_id)
        return row and _version(row)

    def is_live(self, doc_id: str) -> bool:
        """Whether a document has this id, among the rows flushed so far. Reads no stored text."""
        row = self._current_row(doc_id)
        return row is not None and row[1] not in row[0].tombstones

    def current_rows(self) -> tuple[RowMasks, RowMasks]:
        """The live rows, and the tombstones that are not superseded."""
        self.flush()
        live, tombstones = [], []
        for draft in self._drafts:
            segment, rows = draft.part.segment, ~draft.superseded
            rows[segment.arrays["tombstones"]] = False
            live.append((segment, rows))
            tombstones.append((segment, ~draft.superseded & ~rows))
        return live, tombstones

    def hidden(self, doc_id: str) -> list[Version]:
        """The versions that this writer was given from sources, and that an edit outranked."""
        return list(map(_version, self._hidden.get(doc_id, ())))

    def replaced_documents(self) -> Iterator[Document]:
        """The sources' versions that this writer's new edits have replaced."""
        self.flush()
        rows = (row for row in self._replaced if _origin(row) != EDITS)
        return (draft.part.segment.document(doc_num) for draft, doc_num in rows)

    def replaced_edits(self) -> list[str]:
        """The doc_ids of the earlier edits that this writer's new edits have replaced."""
        self.flush()
        rows = (row for row in self._replaced if _origin(row) == EDITS)
        return [draft.part.segment.ids[doc_num] for draft, doc_num in rows]

    def withdraw_edit(self, doc_id: str) -> None:
        """Supersede the edit of a doc_id. A record that it hid, if still stored, is live again."""
        winner = None
        for row in self._rows_of(doc_id):
            row[0].superseded[row[1]] = True
            if _origin(row) == RECORDS:
                winner = self._contest(doc_id, row, winner)[0] if winner else row
        if winner:
            winner[0].superseded[winner[1]] = False

    def merge(self, everything: bool = False) -> None:
        """Merge the segments that `merging.choose` picks, or all of them.

        A merge indexes the stored documents again, so there is only one way to make a segment.
        """
        self.flush()
        kept = [] if everything else self._with_hidden_records()
        drafts = [d for d in self._drafts if not (d in kept or d.superseded.all())]
        metas = [draft.part.segment.file.meta for draft in drafts]
        shares = [np.count_nonzero(d.superseded) / len(d.superseded) for d in drafts]
        sizes = [meta["source_bytes"] * (1 - s) for meta, s in zip(metas, shares, strict=True)]
        chosen = merging.choose(sizes, shares, [meta["full"] for meta in metas])
        if everything:
            chosen = set(range(len(drafts)))
        staying = kept + [draft for number, draft in enumerate(drafts) if number not in chosen]
        self._drafts = [draft for draft in self._drafts if draft in staying]
        for number in sorted(chosen):
            self._copy(drafts[number])
        self.flush()

    def _with_hidden_records(self) -> list[_Draft]:
        """The segments that may hold a record under an edit.

        Only an explicit merge rewrites them: `undo` needs the record, which cannot be read again.
        """
        origins = {draft: draft.part.segment.arrays["origins"] for draft in self._drafts}
        found = [draft for draft in self._drafts if RECORDS in origins[draft][draft.superseded]]
        return found if found and any(EDITS in each for each in origins.values()) else []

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
