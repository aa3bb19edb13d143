"""Lend working memory to one query at a time."""

import numpy as np

from indexer.index.snapshot import Snapshot
from indexer.kernels.program import Scratch

MOST_ROWS = 1 << 17  # in a table of lists, and so also nodes and, within a factor of 2, clauses
LEVELS = 7  # enough for groups nested three deep


class ScratchPool(list[Scratch]):
    """Take one, and append it again once the kernels have left it clean. Threads may share this.

    Pages that are never written cost nothing, so each has room for the largest query.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._size = max((segment.num_rows for segment in snapshot.segments), default=0) + 1
        self._num_docs = snapshot.num_docs

    def take(self) -> Scratch:
        try:
            return self.pop()
        except IndexError:
            return self.make(LEVELS)

    def make(self, levels: int) -> Scratch:
        size = self._size
        return Scratch(
            np.zeros(size),
            np.empty(self._num_docs),
            np.empty(size, np.uint32),
            np.empty(size),
            np.empty(size, np.uint32),
            np.empty(size, np.uint32),
            np.empty(levels * size, np.uint32),
            np.zeros(levels * ((size >> 5) + 1), np.uint32),
            np.empty(5 * MOST_ROWS, np.int64),
            np.empty(3 * MOST_ROWS),
        )
