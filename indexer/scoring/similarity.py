"""A similarity that is any function of a term's statistics, written over NumPy arrays."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from indexer.errors import OptionError
from indexer.scoring.ranker import Clause, DocNorm, Formula, Ranker, Statistics
from indexer.storage.arrays import Floats


class TermStatistics(NamedTuple):
    """Of one term, phrase or prefix among the live documents."""

    doc_freq: int
    collection_freq: float
    num_docs: int
    mean_length: float

    @property
    def num_tokens(self) -> float:
        return self.num_docs * self.mean_length


@dataclass(frozen=True)
class Similarity(Ranker):
    """A document's score is the sum of `score` over the query's terms, each times its boost."""

    def score(self, tf: Floats, doc_len: Floats, term: TermStatistics) -> Floats:
        """A number, 0 or more, for each document that has the term."""
        raise NotImplementedError

    def clauses(self, query: Statistics) -> list[Clause]:
        clauses = []
        for term in (*(each for each in query.terms if not each.quoted), *query.phrases):
            row, field = query.row(term, term.field), term.field
            if doc_freq := query.doc_freqs[row]:
                scored = query.scored_row(row, field, partial(self._checked, query, field))
                as_it_is = Formula(0.0, 1.0, 0.0, DocNorm(field))
                clause = Clause(term, field, scored, doc_freq, 0.0, term.boost, as_it_is)
                clause.freq_row = row
                clauses.append(clause)
        return clauses

    def _checked(self, query: Statistics, field: str | None, tf: Floats, doc_len: Floats) -> Floats:
        num_docs, mean = query.collection.num_docs, query.collection.mean_lengths[field]
        term = TermStatistics(len(tf), float(tf.sum()), num_docs, mean or 1.0)
        scores = np.asarray(self.score(tf, doc_len, term), float)
        if scores.shape not in ((), tf.shape) or not (np.isfinite(scores) & (scores >= 0)).all():
            raise OptionError(
                f"{type(self).__name__}.score must give a finite number, 0 or more, for each "
                "document. If its formula can fall below 0, return np.maximum(scores, 0)."
            )
        return np.broadcast_to(scores, tf.shape)
