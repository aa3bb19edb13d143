"""DPH, a model of divergence from randomness that has no parameter (Amati, 2006)."""

from dataclasses import dataclass

import numpy as np

from indexer.scoring.similarity import Similarity, TermStatistics
from indexer.storage.arrays import Floats


@dataclass(frozen=True)
class DPH(Similarity):
    name = "dph"

    def score(self, tf: Floats, doc_len: Floats, term: TermStatistics) -> Floats:
        rest = np.maximum(1 - tf / doc_len, 1e-5)  # A document may be the term and nothing else.
        surprise = tf * np.log2(tf / doc_len * term.num_tokens / term.collection_freq)
        scores: Floats = rest**2 / (tf + 1) * (surprise + 0.5 * np.log2(2 * np.pi * tf * rest))
        return scores.clip(min=0)
