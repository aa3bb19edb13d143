"""Join the documents nearest in meaning to those that match in words."""

from dataclasses import dataclass

import numpy as np

from indexer.index.snapshot import Snapshot
from indexer.search import ordering
from indexer.storage.arrays import Array

DEPTH = 100  # documents taken by meaning
LEAST_COSINE = 0.25  # for one that has none of the query's words to count as a match


@dataclass(frozen=True, slots=True)
class Nearest:
    """`shares` scales the cosines so that the best is 1 and the first one left out would be 0."""

    doc_nums: Array
    cosines: Array
    shares: Array


class Meaning:
    def __init__(self, snapshot: Snapshot, model: str) -> None:
        from indexer.semantic import Neighbours, load_encoder

        self._snapshot = snapshot
        self.encoder = load_encoder(model)
        self._segments = [
            Neighbours(part.vectors) for part in snapshot.commit.parts if part.vectors
        ]

    def nearest(self, text: str, allowed: Array, matching: Array) -> Nearest:
        """Among the `allowed` rows; `matching` flags those that match in words."""
        query = self.encoder.encode(text)
        # A document is as near as its best passage.
        best = np.zeros(self._snapshot.num_rows, np.float32)
        for base, segment in zip(self._snapshot.bases, self._segments, strict=True):
            np.maximum.at(best[base:], *segment.cosines(query, allowed[base:], DEPTH))
        doc_nums = np.flatnonzero(best)
        doc_nums = doc_nums[ordering.first(self._snapshot, doc_nums, [-best[doc_nums]], DEPTH + 1)]
        cosines = best[doc_nums].astype(np.float64)
        floor = cosines[DEPTH] if len(cosines) > DEPTH else 0.0
        shares = (cosines - floor) / (cosines.max(initial=0) - floor or 1)
        kept = (shares > 0) & (matching[doc_nums] | (cosines >= LEAST_COSINE))
        return Nearest(doc_nums[kept], cosines[kept], shares[kept])
