"""The vector space model, in three variants."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from indexer.errors import OptionError
from indexer.schema import MAIN_FIELD
from indexer.scoring.ranker import (
    Clause,
    Collection,
    DocNorm,
    Formula,
    QueryTerm,
    Ranker,
    Statistics,
)

# Each takes N, and one df or an array of them.
IDFS: dict[str, Callable[[int, Any], Any]] = {
    "smooth": lambda num_docs, doc_freq: np.log((1 + num_docs) / (1 + doc_freq)) + 1,
    "plain": lambda num_docs, doc_freq: np.log(max(num_docs, 1) / np.maximum(doc_freq, 1)),
}


def _counted(terms: Sequence[QueryTerm]) -> list[tuple[QueryTerm, float]]:
    """Each distinct term, and its frequency in the query."""
    counts: dict[tuple[str, str | None], tuple[QueryTerm, float]] = {}
    for term in terms:
        _, count = counts.get((term.text, term.field), (term, 0.0))
        counts[term.text, term.field] = term, count + term.boost
    return list(counts.values())


def cosine_clauses(
    query: Statistics, terms: Sequence[QueryTerm], field: str | None, idf: str, weight: float = 1
) -> list[Clause]:
    """weight * (q · d) / (|q| |d|), where a vector holds tf * idf for each term.

    A term that no document has is no dimension of the space, so it is left out of |q|.
    """
    formula, clauses, squares = Formula(0.0, 0.0, 1.0, DocNorm(field, idf, if_zero=1)), [], 0.0
    for term, count in _counted(terms):
        own = term.field or field
        if doc_freq := query.doc_freqs[row := query.row(term, own)]:
            rarity = float(IDFS[idf](query.collection.num_docs, doc_freq))
            clauses.append(Clause(term, own, row, doc_freq, rarity, count * rarity**2, formula))
            squares += (count * rarity) ** 2
    for clause in clauses:
        clause.weight *= weight / (math.sqrt(squares) or 1)
    return clauses


@dataclass(frozen=True)
class TfIdf(Ranker):
    """The cosine. `idf` is "smooth", ln((1 + N) / (1 + df)) + 1, or "plain", ln(N / df)."""

    name = "tfidf"

    idf: str = "smooth"

    def __post_init__(self) -> None:
        if self.idf not in list(IDFS):
            raise OptionError(f"idf is {' or '.join(map(repr, IDFS))}, not {self.idf!r}.")

    def clauses(self, query: Statistics) -> list[Clause]:
        return cosine_clauses(query, query.terms, None, self.idf)


@dataclass(frozen=True)
class TfIdfFields(Ranker):
    """A weighted sum of one cosine per field, each field with its own ln(N / df)."""

    name = "tfidf-fields"

    weights: Mapping[str, float] | None = None

    def scored_fields(self, collection: Collection) -> Sequence[str]:
        return list(self.field_scales(collection))

    def field_scales(self, collection: Collection) -> Mapping[str, float]:
        fields, declared = collection.searched_fields, collection.field_weights
        if self.weights is not None:
            return self.weights
        if "keywords" in fields and not declared:  # publications
            abstract = "abstract" if "abstract" in fields else MAIN_FIELD
            return {"title": 0.5, "keywords": 0.3, abstract: 0.2}
        total = sum(declared.get(field, 1.0) for field in fields) or 1
        return {field: declared.get(field, 1.0) / total for field in fields}

    def clauses(self, query: Statistics) -> list[Clause]:
        return [
            clause
            for field, weight in self.field_scales(query.collection).items()
            for clause in cosine_clauses(
                query,
                [term for term in query.terms if term.field in (None, field)],
                field,
                "plain",
                weight,
            )
        ]


@dataclass(frozen=True)
class TfIdfLength(Ranker):
    """The sum over distinct query terms of (tf / length) * (ln((N + 1) / (df + 1)) + 1)."""

    name = "tfidf-length"

    def clauses(self, query: Statistics) -> list[Clause]:
        clauses = []
        for term, _ in _counted(query.terms):
            doc_freq = query.doc_freqs[row := query.row(term, term.field)]
            idf = float(IDFS["smooth"](query.collection.num_docs, doc_freq))
            formula = Formula(0.0, 0.0, 1.0, DocNorm(term.field, if_zero=1))
            clauses.append(Clause(term, term.field, row, doc_freq, idf, term.boost * idf, formula))
        return clauses
