"""Query likelihood with Dirichlet smoothing (Zhai and Lafferty, 2001)."""

from dataclasses import dataclass

import numpy as np

from indexer.schema import check_positive
from indexer.scoring.similarity import Similarity, TermStatistics
from indexer.storage.arrays import Floats


@dataclass(frozen=True)
class QueryLikelihood(Similarity):
    """In Lucene's form: only the terms that a document has count, and none for less than 0."""

    name = "ql"

    mu: float = 1000.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive("mu", self.mu)

    def score(self, tf: Floats, doc_len: Floats, term: TermStatistics) -> Floats:
        prior = self.mu * term.collection_freq / term.num_tokens
        scores: Floats = np.log1p(tf / prior) + np.log(self.mu / (doc_len + self.mu))
        return scores.clip(min=0)
