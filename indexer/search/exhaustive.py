"""Score every posting of a clause at once, for the queries that the pruning kernels cannot take."""

from collections.abc import Sequence

import numpy as np

from indexer.index.snapshot import Snapshot
from indexer.kernels.clauses import term_score
from indexer.scoring.ranker import Clause
from indexer.search.sizes import SizeTable
from indexer.storage.arrays import Array


def frequencies(clause: Clause, snapshot: Snapshot, table: SizeTable) -> tuple[Array, Array]:
    """The documents that the clause adds to, ascending, and the tf in its formula for each."""
    doc_nums, term_freqs = snapshot.postings(clause.term, clause.field)
    if not clause.blend:
        return doc_nums, term_freqs
    blended = np.zeros(len(doc_nums))
    for field, weight, norm in clause.blend:
        holders, term_freqs = snapshot.postings(clause.term, field)
        blended[doc_nums.searchsorted(holders)] += weight * term_freqs / table.norms(norm, holders)
    return doc_nums[blended > 0], blended[blended > 0]


def clause_scores(clause: Clause, doc_nums: Array, term_freqs: Array, table: SizeTable) -> Array:
    norms = table.norms(clause.norm, doc_nums)
    return term_score(clause.weight, term_freqs, clause.saturation, norms)  # type: ignore[no-any-return]


def score_all(clauses: Sequence[Clause], snapshot: Snapshot, table: SizeTable) -> Array:
    """The score of every row."""
    scores = np.zeros(snapshot.num_rows)
    for clause in clauses:
        doc_nums, term_freqs = frequencies(clause, snapshot, table)
        scores[doc_nums] += clause_scores(clause, doc_nums, term_freqs, table)
    return scores
