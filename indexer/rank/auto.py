"""The default ranker: BM25, and the signals that measured better."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

from indexer.analysis.stopwords import FUNCTION_WORDS
from indexer.rank.coverage import Coverage
from indexer.rank.dense import DenseFusion
from indexer.rank.forms import TypedForms
from indexer.rank.labels import Labels
from indexer.rank.links import Links
from indexer.rank.popularity import Popularity
from indexer.rank.proximity import Proximity
from indexer.rank.sections import BestSection
from indexer.rank.stage import Stage
from indexer.rank.titles import Titles
from indexer.schema import MAIN_FIELD, check_number
from indexer.scoring.bm25 import bm25_clause, phrase_clause
from indexer.scoring.ranker import Clause, Collection, QueryTerm, Ranker, Statistics

# A field's weight is 1 for being in the bag of all fields, plus its share in a clause of its own.
FIELD_WEIGHTS = {"title": 1.35, "headings": 1.5}
FIELD_B = 0.75
FUNCTION_WORD_WEIGHT = 0.2
# These put C++ before C, and 3.11 before 3 and 11.
PART_WEIGHT = 0.5
WHOLE_FORM_WEIGHT = 0.5


@dataclass(frozen=True)
class Auto(Ranker):
    """BM25 over all fields, and again over the title and headings; then the stages below.

    A term weighs more the more it repeats within the documents that have it, (cf / df) ^
    `burstiness`, since a word that a text is about recurs (Church and Gale, 1995). Each later
    parameter is the weight of one stage, which 0 turns off.
    """

    name = "auto"
    relaxes = True

    k1: float = 1.0
    b: float = 0.6
    weights: Mapping[str, float] | None = None
    burstiness: float = 0.4
    proximity: float = 0.25
    whole_title: float = 1.0
    meaning: float = 0.5
    coverage: float = 0.5
    sections: float = 3.0
    labels: float = 1.0
    links: float = 0.15
    popularity: float = 2.0
    typed_forms: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("burstiness", self.burstiness, 2)
        for each in fields(self)[4:]:
            check_number(each.name, getattr(self, each.name))

    def stages(self) -> Sequence[Stage]:
        """Those that add a share of the score so far come after those that make it up."""
        stages = (
            Coverage(self.coverage),
            Proximity(self.proximity, self.k1, self.b),
            BestSection(self.sections),
            Labels(self.labels),
            Links(self.links),
            Popularity(self.popularity),
            Titles(self.whole_title),
            TypedForms(self.typed_forms),
            DenseFusion(self.meaning),
        )
        return [stage for stage in stages if stage.weight]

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
