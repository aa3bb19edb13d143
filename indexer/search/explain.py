"""Take one document's score apart, with the very functions that computed it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from indexer.index.snapshot import Snapshot
from indexer.scoring.ranker import Clause
from indexer.search.exhaustive import clause_scores, frequencies
from indexer.search.explanation import Explanation
from indexer.search.sizes import SizeTable

ALL_FIELDS = "all fields"


def explain_clauses(
    clauses: Sequence[Clause], doc_num: int, snapshot: Snapshot, table: SizeTable
) -> list[Explanation]:
    """A part per query term, and within it one per field that the ranker scores."""
    by_term: dict[str, list[Explanation]] = {}
    for clause in clauses:
        doc_nums, term_freqs = frequencies(clause, snapshot, table)
        if (here := doc_nums == doc_num).any():
            [value] = clause_scores(clause, doc_nums[here], term_freqs[here], table).tolist()
            details = _details(clause, doc_num, term_freqs[here].item(), snapshot, table)
            leaves = _shares(clause, doc_num, value, details, snapshot, table) or [
                Explanation(details["field"], value, details)
            ]
            by_term.setdefault(clause.term.text, []).extend(leaves)
    return [Explanation.total(term, leaves) for term, leaves in by_term.items()]


def _details(
    clause: Clause, doc_num: int, term_freq: float, snapshot: Snapshot, table: SizeTable
) -> dict[str, Any]:
    return {
        "term": clause.term.text,
        "field": clause.field or ALL_FIELDS,
        "tf": term_freq,
        "df": clause.doc_freq,
        "idf": clause.idf,
        "length": int(snapshot.lengths[clause.field][doc_num]),
        "weight": clause.weight,
        "norm": table.norms(clause.norm, np.array([doc_num])).item(),
    }


def _shares(
    clause: Clause,
    doc_num: int,
    value: float,
    details: dict[str, Any],
    snapshot: Snapshot,
    table: SizeTable,
) -> list[Explanation]:
    """Of a clause that blends fields: each field's share of the blended tf, and so of the score."""
    shares = []
    for field, weight, norm in clause.blend:
        doc_nums, term_freqs = snapshot.postings(clause.term, field)
        if term_freq := int(term_freqs[doc_nums == doc_num].sum()):
            field_norm = table.norms(norm, np.array([doc_num])).item()
            share = weight * term_freq / field_norm / details["tf"]
            own = {"field": field, "tf": term_freq, "length": int(snapshot.lengths[field][doc_num])}
            more = {"field_weight": weight, "blended_tf": details["tf"]}
            shares.append(Explanation(field, value * share, details | own | more))
    return shares
