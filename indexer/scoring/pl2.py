"""PL2: divergence from a Poisson model (Amati and van Rijsbergen, 2002)."""

from dataclasses import dataclass

import numpy as np

from indexer.schema import check_positive
from indexer.scoring.similarity import Similarity, TermStatistics
from indexer.storage.arrays import Floats


@dataclass(frozen=True)
class PL2(Similarity):
    """The higher `c` is, the less a document's length counts against it."""

    name = "pl2"

    c: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive("c", self.c)

    def score(self, tf: Floats, doc_len: Floats, term: TermStatistics) -> Floats:
        tfn = tf * np.log2(1 + self.c * term.mean_length / doc_len)
        expected = term.collection_freq / term.num_docs
        bits = tfn * np.log2(tfn / expected) + (expected - tfn) * np.log2(np.e)
        scores: Floats = (bits + 0.5 * np.log2(2 * np.pi * tfn)) / (tfn + 1)
        return scores.clip(min=0)
