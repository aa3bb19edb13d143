"""Put clauses into the kernels' form, and run the kernels over each segment in turn."""

import numpy as np

from indexer.index.snapshot import Snapshot
from indexer.kernels.clauses import pack_row, required_row
from indexer.kernels.conjunction import top_all
from indexer.kernels.maxscore import top_any
from indexer.kernels.topk import FIRST, LAST
from indexer.kernels.union import count_any
from indexer.scoring.ranker import Clause
from indexer.search.ordering import Ranking
from indexer.search.sizes import SizeTable
from indexer.storage.arrays import Array

# How rows combine: any of them, all the required ones, or (from 1 up) the first so many required
# ones as a phrase.
ANY, ALL = -1, 0

_EVERY_ROW = np.zeros(0, bool)


class _Leg:
    """What a kernel call on one segment needs, kept at hand."""

    def __init__(self, snapshot: Snapshot, number: int) -> None:
        segment, live = snapshot.segments[number], snapshot.commit.parts[number].live
        self.number, self.base, self.size = number, snapshot.bases[number], segment.num_rows
        self.postings, self.shift = segment.postings, segment.shift
        self.positions = segment.positions, segment.arrays["marks"]
        self.live = _EVERY_ROW if live.all() else live
        self.turn = FIRST * (number == 0) | LAST * (number == len(snapshot.segments) - 1)


class Traversal:
    """`rows` always holds the packed rows of each segment, in order."""

    def __init__(self, snapshot: Snapshot, sizes: SizeTable) -> None:
        self.snapshot, self.sizes = snapshot, sizes
        self.numbers = range(len(snapshot.segments))
        self._legs = [_Leg(snapshot, number) for number in self.numbers]
        self._ids = snapshot.id_table
        self._scratch: list[tuple[Array, Array]] = []  # A query takes one, and puts it back clean.

    def can_take(self, clause: Clause) -> bool:
        return not clause.blend and self.snapshot.has_list(clause.term, clause.field)

    def row(self, clause: Clause, number: int, required: bool = False) -> bytes:
        """For one segment. A phrase's row is that of its first word."""
        [text, *_] = clause.term.phrase or [clause.term.text]
        extent = self.snapshot.extents[text, clause.field][number]
        size, base, slope = clause.norm
        sizes = self.sizes.offset(size) + self.snapshot.bases[number]
        return pack_row(*extent, clause.weight, clause.saturation, base, slope, sizes, required)

    def unscored_row(self, text: str, field: str | None, number: int) -> bytes:
        return required_row(self.snapshot.extents[text, field][number])

    def top(
        self, rows: list[bytes], mode: int, k: int, mask: Array | None = None, slop: int = 0
    ) -> Ranking:
        heap, sizes, (id_text, id_starts) = np.empty(2 * k), self.sizes.flat, self._ids
        for leg in self._legs:
            allowed = leg.live if mask is None else mask[leg.base : leg.base + leg.size]
            if mask is not None and not leg.turn and not allowed.any():
                continue
            own = np.frombuffer(rows[leg.number])
            common = own, leg.postings, leg.shift, sizes, id_text, id_starts, leg.base, allowed
            if mode != ANY:
                count = top_all.run(*common, *leg.positions, mode, slop, leg.turn, heap)
                continue
            try:
                scratch = self._scratch.pop()
            except IndexError:
                room = max(each.size for each in self._legs) + 1
                scratch = np.zeros(room), np.empty(room, np.uint32)
            count = top_any.run(*common, *scratch, leg.turn, heap)
            self._scratch.append(scratch)
        return heap if count == k else heap[: 2 * count]

    def count_any(self, rows: list[bytes]) -> int:
        """The live documents in any of the required rows."""
        count = 0
        for leg in self._legs:
            own = np.frombuffer(rows[leg.number])
            count += count_any.run(own, leg.postings, leg.shift, leg.size, leg.live)
        return int(count)
