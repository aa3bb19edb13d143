"""Find a segment's passages nearest to a query: exactly, or in a large one through a graph."""

from functools import cached_property
from typing import Any

import numpy as np

from indexer.errors import require_extra
from indexer.storage.arrays import ArrayFile, Bytes, Floats, Ints, Mask

EXACT_UP_TO = 50_000  # passages; a few milliseconds of arithmetic
OVERFETCH = 4  # passages asked of the graph for each document wanted


def graph_arrays(vectors: Floats) -> dict[str, Bytes]:
    """The stored HNSW graph of the vectors, if there are too many to search exactly."""
    if len(vectors) <= EXACT_UP_TO:
        return {}
    require_extra("semantic", "usearch")
    from usearch.index import Index

    graph = Index(ndim=vectors.shape[1], metric="cos", dtype="i8")
    graph.add(np.arange(len(vectors)), vectors)
    return {"graph": np.frombuffer(graph.save(), np.uint8)}  # type: ignore[arg-type]


class Neighbours:
    """Searches one segment's vectors file."""

    def __init__(self, file: ArrayFile) -> None:
        self._file = file
        self._doc_nums = file["doc_nums"]

    @cached_property
    def _vectors(self) -> Floats:
        vectors = self._file["vectors"]
        return vectors if "graph" in self._file else vectors.astype(np.float32)

    @cached_property
    def _graph(self) -> Any:
        from usearch.index import Index

        return Index.restore(self._file["graph"].data, view=True)

    def cosines(self, query: Floats, allowed: Mask, k: int) -> tuple[Ints, Floats]:
        """The doc_num and cosine of passages of `allowed` documents, among them the k nearest."""
        rows = np.flatnonzero(allowed[self._doc_nums])
        if not len(rows):
            return self._doc_nums[rows], np.zeros(0, np.float32)
        if "graph" not in self._file:
            # Unlike a matrix product, this gives a row the same sum wherever in the array it is.
            return self._doc_nums[rows], np.einsum("ij,j->i", self._vectors, query)[rows]
        # Under a narrow filter, trying each passage is quicker than asking the graph for many.
        count = OVERFETCH * k * len(self._doc_nums) // max(len(rows), 1)
        if len(rows) > 8 * count:
            rows = self._graph.search(query, count).keys.astype(np.int64)
            rows = rows[allowed[self._doc_nums[rows]]]
        vectors = self._vectors[rows].astype(np.float32)
        return self._doc_nums[rows], np.einsum("ij,j->i", vectors, query)

    def best_passages(self, query: Floats, doc_nums: Ints) -> tuple[Ints, Floats, Ints]:
        """The passage nearest to the query in each of some documents.

        For the documents that have vectors, returns their positions in `doc_nums`, their best
        passages' vectors, and those passages' numbers.
        """
        wanted = doc_nums.astype(self._doc_nums.dtype)
        firsts = self._doc_nums.searchsorted(wanted)
        counts = self._doc_nums.searchsorted(wanted, "right") - firsts
        with_vectors = np.flatnonzero(counts)
        if not len(with_vectors):
            return with_vectors, np.zeros((0, len(query)), np.float32), with_vectors
        # All the documents' rows, end to end. Sorted by document and cosine, each's first is best.
        starts = counts.cumsum() - counts
        rows = np.arange(counts.sum()) + (firsts - starts).repeat(counts)
        cosines = np.einsum("ij,j->i", self._vectors[rows].astype(np.float32), query)
        best = rows[
            np.lexsort((-cosines, np.arange(len(counts)).repeat(counts)))[starts[with_vectors]]
        ]
        return with_vectors, self._vectors[best].astype(np.float32), self._file["passages"][best]
