"""Take a document's first-stage score apart, with the very formula that computed it."""

from typing import Any

import numpy as np

from indexer.engine.program import Program
from indexer.kernels.clauses import term_score
from indexer.results.explanation import Explanation
from indexer.scoring.ranker import Clause

ALL_FIELDS = "all fields"


def explain_clauses(program: Program, doc_num: int) -> list[Explanation]:
    """A part per query term, and within it one per field that the ranker scores."""
    clauses = [clause for clause in program.clauses if clause.weight > 0]
    by_term: dict[str, list[Explanation]] = {}
    for clause, details in _inputs(program, clauses, doc_num):
        saturation = clause.formula.saturation
        value = float(term_score(clause.weight, details["tf"], saturation, details["norm"]))
        formula = "weight * tf / (tf + norm)" if saturation else "weight * tf / norm"
        if clause.freq_row is not None:
            term_freq = int(program.freqs([clause.freq_row], np.array([doc_num])).item())
            details |= {"tf": term_freq, "idf": None, "norm": None}
            formula = "weight * similarity(tf, length, df)"
        # Of a clause that blends fields, each has its share of the blended tf.
        shares = [
            Explanation(
                own["field"],
                value * field.weight * own["tf"] / own["norm"] / details["tf"],
                details
                | {name: own[name] for name in ("field", "tf", "length", "norm")}
                | {
                    "field_weight": field.weight,
                    "blended_tf": details["tf"],
                    "k1": details["norm"],
                },
                formula="weight * (field_weight * tf / norm) / (blended_tf + k1)",
            )
            for field, own in _inputs(program, list(clause.blend), doc_num)
        ]
        leaves = shares or [Explanation(details["field"], value, details, formula=formula)]
        by_term.setdefault(details["term"], []).extend(leaves)
    return [Explanation.total(term, leaves) for term, leaves in by_term.items()]


def _inputs(
    program: Program, clauses: list[Clause], doc_num: int
) -> list[tuple[Clause, dict[str, Any]]]:
    """Of the clauses whose terms the document has."""
    if not clauses:
        return []
    doc_nums, (number, row) = np.array([doc_num]), program.collection.locate(doc_num)
    [freqs] = program.freqs([clause.row for clause in clauses], doc_nums).tolist()
    segment = program.collection.segments[number]
    return [
        (
            clause,
            {
                "term": f'"{clause.term.text}"' if clause.term.words else clause.term.text,
                "field": clause.field or ALL_FIELDS,
                "tf": freq if clause.blend or clause.freq_row is not None else int(freq),
                "df": None if clause.term.words else clause.doc_freq,  # A phrase's is no input.
                "idf": clause.idf,
                "length": int(segment.lengths(clause.field)[row]),
                "weight": clause.weight,
                "norm": program.norms(clause.formula, doc_nums).item(),
            },
        )
        for clause, freq in zip(clauses, freqs, strict=True)
        if freq
    ]
