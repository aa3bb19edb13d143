"""The lengths and vector norms of documents, which rankers divide by."""

import threading

import numpy as np

from indexer.scoring.ranker import Norm, Size
from indexer.search.matching import Matcher
from indexer.storage.arrays import Array


class SizeTable:
    """One flat array, so that a kernel takes any mix of sizes as one argument.

    It only grows, so an offset stays valid: read `flat` after asking for the offsets.
    """

    def __init__(self, matcher: Matcher) -> None:
        self._snapshot, self._vocabulary = matcher.snapshot, matcher.vocabulary
        self._offsets: dict[Size, int] = {}
        self._lock = threading.Lock()
        self.flat: Array = np.zeros(0, np.float32)

    def offset(self, size: Size) -> int:
        if size not in self._offsets:
            with self._lock:
                if size not in self._offsets:
                    self.flat = np.concatenate([self.flat, self._compute(size)])
                    self._offsets[size] = len(self.flat) - self._snapshot.num_rows
        return self._offsets[size]

    def _compute(self, size: Size) -> Array:
        if size.idf:
            values = self._vocabulary.vector_norms(size.field, size.idf).astype(np.float32)
        else:
            values = self._snapshot.lengths[size.field].astype(np.float32)
        if size.if_zero:
            values[values == 0] = size.if_zero
        return values

    def sizes(self, size: Size, doc_nums: Array) -> Array:
        offset = self.offset(size)
        return self.flat[offset:][doc_nums].astype(np.float64)

    def norms(self, norm: Norm, doc_nums: Array) -> Array:
        return norm.base + norm.slope * self.sizes(norm.size, doc_nums)
