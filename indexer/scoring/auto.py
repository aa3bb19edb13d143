"""The default ranker: BM25 with the signals that measured better, in two stages."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from indexer.analysis.stopwords import FUNCTION_WORDS
from indexer.schema import MAIN_FIELD, check_number
from indexer.scoring.bm25 import bm25_clause, phrase_clause
from indexer.scoring.ranker import Clause, Ranker, Statistics, Term

# A field's weight is 1 for being in the bag of all fields, plus its share in a clause of its own.
FIELD_WEIGHTS = {"title": 1.35, "headings": 1.5}
FIELD_B = 0.75
FUNCTION_WORD_WEIGHT = 0.2
# These put C++ before C, and 3.11 before 3 and 11.
PART_WEIGHT = 0.5
WHOLE_FORM_WEIGHT = 0.5


@dataclass(frozen=True)
class Auto(Ranker):
    """BM25 over all fields, and again over the title and headings; then, among the best
    documents, bonuses for query words that stand as they were typed (`proximity`) and for a
    query that is the title (`whole_title`). Where the index has vectors, the nearest document
    gains `meaning` times the best score, and the next nearest in proportion.

    A term weighs more the more it repeats within the documents that have it, (cf / df) ^
    `burstiness`, since a word that a text is about recurs (Church and Gale, 1995).
    """

    name = "auto"
    additive = True
    scores_phrases = True

    k1: float = 1.0
    b: float = 0.6
    weights: Mapping[str, float] | None = None
    burstiness: float = 0.4
    proximity: float = 0.25
    whole_title: float = 1.0
    meaning: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("burstiness", self.burstiness, 2)
        for name in ("proximity", "whole_title", "meaning"):
            check_number(name, getattr(self, name))

    def clauses(self, terms: Sequence[Term], statistics: Statistics) -> list[Clause]:
        given = {**FIELD_WEIGHTS, **statistics.field_weights, **(self.weights or {})}
        weights = {field: given.get(field, 1.0) for field in statistics.searched_fields}
        # The bag carries the weight that all fields have, and each field what it has above that.
        shared = min(weights.values(), default=1.0)

        def in_bag(term: Term) -> Clause:
            weight = shared * self._term_weight(term, statistics)
            return bm25_clause(term, term.field, statistics, self.k1, self.b, weight)

        clauses = []
        for term in terms:
            if term.phrase:
                clauses.append(phrase_clause(term, lambda word: in_bag(word._replace(quoted=True))))
                continue
            if not term.quoted:
                clauses.append(in_bag(term))
            weight = self._term_weight(term, statistics)
            clauses += [
                bm25_clause(
                    term, field, statistics, self.k1, self._b(field), (own - shared) * weight
                )
                for field, own in weights.items()
                if own > shared and term.field in (None, field)
            ]
            if term.num_parts:
                # With k1 = 0, having the whole form counts the same for every document that does.
                presence = WHOLE_FORM_WEIGHT * term.num_parts
                clauses.append(bm25_clause(term, term.field, statistics, 0, 0, presence))
        return clauses

    def _b(self, field: str) -> float:
        return self.b if field == MAIN_FIELD else FIELD_B

    def _term_weight(self, term: Term, statistics: Statistics) -> float:
        if term.form in FUNCTION_WORDS and term.variants is None and not term.quoted:
            return FUNCTION_WORD_WEIGHT
        weight = math.pow(statistics.mean_term_freq(term), self.burstiness)
        return weight * PART_WEIGHT if term.fallback else weight

    def pair_clause(self, term: Term, statistics: Statistics) -> Clause:
        """Two neighbouring query words score as one term with the lower of their weights,
        whose frequency is how close together they come."""
        return bm25_clause(term, None, statistics, self.k1, self.b, self.proximity)
