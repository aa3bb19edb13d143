"""Run programs over a snapshot's segments, and keep the best hits."""

from collections.abc import Sequence

import numpy as np
from numpy import empty

from indexer.engine.collectors import Collector
from indexer.engine.program import Program
from indexer.engine.scratch import ScratchPool
from indexer.index.flat import FlatArray
from indexer.index.leaf import Leaf
from indexer.index.snapshot import Snapshot
from indexer.kernels import topk
from indexer.kernels.matching import EVERY, TOO_DEEP
from indexer.kernels.program import Scratch
from indexer.kernels.searching import FIRST, LAST, LISTING, UNCOUNTED, search_segment
from indexer.storage.arrays import Floats, Ints, frozen

_DOC_NUM = np.dtype(np.int64)

# Scores and doc_nums, best first; and the number of matches, if they had to be listed.
Top = tuple[Floats, Ints, int | None]


class Runner:
    def __init__(
        self, snapshot: Snapshot, cells: FlatArray[str, np.int32], pool: ScratchPool
    ) -> None:
        self._leaves, self._cells, self._pool = snapshot.leaves, cells, pool
        id_text, id_starts = snapshot.id_table
        sizes = np.diff(id_starts)
        id_size = int(sizes[0]) if len(sizes) and sizes.min() == sizes.max() else 0
        self._by_score = topk.Order(frozen((), np.int32), id_text, id_starts, id_size)
        self._visits = self._plan_visits(range(len(self._leaves)))

    def _plan_visits(self, segments: range) -> list[tuple[int, Leaf, int]]:
        """Each segment's number and leaf, and whether it is the first or the last."""
        return [
            (n, self._leaves[n], FIRST * (n == segments[0]) | LAST * (n == segments[-1]))
            for n in segments
        ]

    def top(
        self,
        program: Program,
        k: int,
        sort_keys: Ints | None = None,
        collectors: Sequence[Collector] = (),
        segments: range | None = None,
        among: Ints | None = None,
    ) -> Top:
        """The k best matches, perhaps of some segments only, or `among` some distinct documents.
        The collectors get all of them."""
        scratch = self._pool.take()
        order = self._by_score if sort_keys is None else topk.Order(sort_keys, *self._by_score[1:])
        heap = empty(k), empty(k, _DOC_NUM)
        total = count = found = 0
        for number, leaf, task in self._visits if segments is None else self._plan_visits(segments):
            while True:
                count, found = search_segment.run_as[leaf.variant](
                    leaf.view,
                    program.nodes,
                    program.lists[number],
                    program.num_columns,
                    self._cells.array,
                    program.packed,
                    scratch,
                    EVERY if among is None else _list_own(leaf, among, scratch),
                    order,
                    task | LISTING if collectors else task,
                    heap,
                )
                if count != TOO_DEEP:
                    break
                scratch = self._pool.make(2 * len(scratch.sets) // len(scratch.chosen))
            for collector in collectors:
                collector.collect(leaf, scratch.sets[:count])
            total += count
        self._pool.append(scratch)
        scores, doc_nums = heap
        if found < k:
            return scores[:found], doc_nums[:found], found
        return scores, doc_nums, None if count == UNCOUNTED else total

    def select(
        self, scores: Floats, doc_nums: Ints, k: int, sort_keys: Ints | None = None
    ) -> tuple[Floats, Ints]:
        """The k best of some hits, in the order that `top` gives."""
        order = self._by_score if sort_keys is None else self._by_score._replace(keys=sort_keys)
        heap = empty(k := min(k, len(scores))), empty(k, np.int64)
        if k:
            topk.select.run_as[""](scores, doc_nums, order, heap)
        return heap


def _list_own(leaf: Leaf, doc_nums: Ints, scratch: Scratch) -> int:
    """Put the segment's rows among these documents on level 0, and return how many there are."""
    rows = [n - leaf.base for n in doc_nums.tolist() if 0 <= n - leaf.base < leaf.view.num_rows]
    scratch.sets[: len(rows)] = rows
    return len(rows)
