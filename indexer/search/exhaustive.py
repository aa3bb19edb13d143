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
    blended = np.zeros(snapshot.num_rows)
    for field, weight, norm in clause.blend:
        holders, term_freqs = snapshot.postings(clause.term, field)
        blended[holders] += weight * term_freqs / table.norms(norm, holders)
    doc_nums = doc_nums[blended[doc_nums] > 0]
    return doc_nums, blended[doc_nums]


def clause_scores(clause: Clause, doc_nums: Array, term_freqs: Array, table: SizeTable) -> Array:
    norms = table.norms(clause.norm, doc_nums)
    scores: Array = term_score(clause.weight, term_freqs, clause.saturation, norms)
    return scores


def scores_of(
    wanted: Array, clauses: Sequence[Clause], snapshot: Snapshot, table: SizeTable
) -> Array:
    if not clauses:
        return np.zeros(len(wanted))
    scores = np.zeros(snapshot.num_rows)
    for clause in clauses:
        doc_nums, term_freqs = frequencies(clause, snapshot, table)
        if 10 * len(wanted) < len(doc_nums):
            near = np.unique(doc_nums.searchsorted(wanted).clip(max=len(doc_nums) - 1))
            doc_nums, term_freqs = doc_nums[near], term_freqs[near]
        scores[doc_nums] += clause_scores(clause, doc_nums, term_freqs, table)
    return scores.take(wanted)
