"""The vector space model, in three variants."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from indexer.errors import OptionError
from indexer.schema import MAIN_FIELD
from indexer.scoring.ranker import Clause, Norm, Ranker, Size, Statistics, Term

# Each takes N, and one df or an array of them.
IDFS: dict[str, Callable[[int, Any], Any]] = {
    "smooth": lambda num_docs, doc_freq: np.log((1 + num_docs) / (1 + doc_freq)) + 1,
    "plain": lambda num_docs, doc_freq: np.log(max(num_docs, 1) / np.maximum(doc_freq, 1)),
}


def _counted(terms: Sequence[Term]) -> list[tuple[Term, float]]:
    """Each distinct term, and its frequency in the query."""
    counts: dict[tuple[str, str | None], tuple[Term, float]] = {}
    for term in terms:
        _, count = counts.get((term.text, term.field), (term, 0.0))
        counts[term.text, term.field] = term, count + term.boost
    return list(counts.values())


def cosine_clauses(
    terms: Sequence[Term], field: str | None, statistics: Statistics, idf: str, weight: float = 1
) -> list[Clause]:
    """weight * (q · d) / (|q| |d|), where a vector holds tf * idf for each term.

    A term that no document has is no dimension of the space, so it is left out of |q|.
    """
    query = [
        (term, doc_freq, rarity := float(IDFS[idf](statistics.num_docs, doc_freq)), count * rarity)
        for term, count in _counted(terms)
        if (doc_freq := statistics.doc_freq(term, term.field or field))
    ]
    scale = weight / (math.hypot(*(component for *_, component in query)) or 1)
    norm = Norm(Size(field, idf, if_zero=1))
    return [
        Clause(term, term.field or field, doc_freq, rarity, scale * component * rarity, 0, norm)
        for term, doc_freq, rarity, component in query
    ]


@dataclass(frozen=True)
class TfIdf(Ranker):
    """The cosine. `idf` is "smooth", ln((1 + N) / (1 + df)) + 1, or "plain", ln(N / df)."""

    name = "tfidf"

    idf: str = "smooth"

    def __post_init__(self) -> None:
        if self.idf not in list(IDFS):
            raise OptionError(f"idf is {' or '.join(map(repr, IDFS))}, not {self.idf!r}.")

    def clauses(self, terms: Sequence[Term], statistics: Statistics) -> list[Clause]:
        return cosine_clauses(terms, None, statistics, self.idf)


@dataclass(frozen=True)
class TfIdfFields(Ranker):
    """A weighted sum of one cosine per field, each field with its own ln(N / df)."""

    name = "tfidf-fields"

    weights: Mapping[str, float] | None = None

    def field_weights(self, statistics: Statistics) -> Mapping[str, float]:
        fields, declared = statistics.searched_fields, statistics.field_weights
        if self.weights is not None:
            return self.weights
        if "keywords" in fields and not declared:  # publications
            abstract = "abstract" if "abstract" in fields else MAIN_FIELD
            return {"title": 0.5, "keywords": 0.3, abstract: 0.2}
        total = sum(declared.get(field, 1.0) for field in fields) or 1
        return {field: declared.get(field, 1.0) / total for field in fields}

    def clauses(self, terms: Sequence[Term], statistics: Statistics) -> list[Clause]:
        return [
            clause
            for field, weight in self.field_weights(statistics).items()
            for clause in cosine_clauses(
                [term for term in terms if term.field in (None, field)],
                field,
                statistics,
                "plain",
                weight,
            )
        ]


@dataclass(frozen=True)
class TfIdfLength(Ranker):
    """The sum over distinct query terms of (tf / length) * (ln((N + 1) / (df + 1)) + 1)."""

    name = "tfidf-length"

    def clauses(self, terms: Sequence[Term], statistics: Statistics) -> list[Clause]:
        clauses = []
        for term, _ in _counted(terms):
            doc_freq = statistics.doc_freq(term, term.field)
            idf = float(IDFS["smooth"](statistics.num_docs, doc_freq))
            norm = Norm(Size(term.field, if_zero=1))
            clauses.append(Clause(term, term.field, doc_freq, idf, term.boost * idf, 0, norm))
        return clauses
