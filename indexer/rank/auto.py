"""The default ranker: BM25 with the signals that measured better, in two stages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from indexer.analysis.stopwords import FUNCTION_WORDS
from indexer.engine.occurrences import FUNCTION_WORD_WEIGHT
from indexer.rank.dense import Dense
from indexer.rank.proximity import Proximity
from indexer.rank.stage import Stage
from indexer.rank.titles import Titles
from indexer.schema import MAIN_FIELD, check_number
from indexer.scoring.bm25 import bm25_clause, phrase_clause
from indexer.scoring.ranker import Clause, Collection, QueryTerm, Ranker, Statistics

# A field's weight is 1 for being in the bag of all fields, plus its share in a clause of its own.
FIELD_WEIGHTS = {"title": 1.35, "headings": 1.5}
FIELD_B = 0.75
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

    def stages(self) -> Sequence[Stage]:
        return (
            Titles(self.whole_title),
            Proximity(self.proximity, self.k1, self.b),
            Dense(self.meaning),
        )

    def _field_weights(self, collection: Collection) -> tuple[float, dict[str, float]]:
        """The bag carries the weight that all fields share, and each field what it has besides."""
        given = {**FIELD_WEIGHTS, **collection.field_weights, **(self.weights or {})}
        weights = {field: given.get(field, 1.0) for field in collection.searched_fields}
        shared = min(weights.values(), default=1.0)
        return shared, {field: own - shared for field, own in weights.items() if own > shared}

    def scored_fields(self, collection: Collection) -> Sequence[str]:
        return list(self._field_weights(collection)[1])

    def clauses(self, query: Statistics) -> list[Clause]:
        (shared, extras), k1, clauses = self._field_weights(query.collection), self.k1, []

        def in_bag(term: QueryTerm, weight: float) -> Clause:
            return bm25_clause(query, term, term.field, k1, self.b, shared * weight)

        for term in query.terms:
            weight = self._term_weight(term, query)
            if not term.quoted:
                clauses.append(in_bag(term, weight))
            for field, extra in extras.items():
                if term.field in (None, field):
                    b = self.b if field == MAIN_FIELD else FIELD_B
                    clauses.append(bm25_clause(query, term, field, k1, b, extra * weight))
            if term.is_name:
                # With k1 = 0, having the whole form counts the same for every document that does.
                presence = WHOLE_FORM_WEIGHT * term.width
                clauses.append(bm25_clause(query, term, term.field, 0, 0, presence))
        for phrase in query.phrases:
            if words := [in_bag(word, self._term_weight(word, query)) for word in phrase.words]:
                clauses.append(phrase_clause(query, phrase, words))
        return clauses

    def _term_weight(self, term: QueryTerm, query: Statistics) -> float:
        if term.is_prefix:
            return 1.0
        if term.form in FUNCTION_WORDS and not term.quoted:
            return FUNCTION_WORD_WEIGHT
        doc_freq = query.doc_freqs[query.row(term, term.field)]
        weight: float = (
            (query.collection_freq(term) / doc_freq) ** self.burstiness if doc_freq else 1
        )
        is_spare = term.whole and query.doc_freqs[query.row(term.whole, term.field)]
        return weight * PART_WEIGHT if is_spare else weight
