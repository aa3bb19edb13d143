"""BM25 and BM25F (Robertson and Zaragoza, 2009)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log

from indexer.scoring.ranker import (
    Clause,
    Collection,
    DocNorm,
    Formula,
    QueryTerm,
    Ranker,
    Statistics,
)


def idf(num_docs: int, doc_freq: int) -> float:
    # Lucene's idf, ln(1 + (N - df + 0.5) / (df + 0.5)), simplified. It stays positive,
    # so matching a very common term never lowers a score.
    return log((num_docs + 1) / (doc_freq + 0.5))


@lru_cache(256)
def saturation(field: str | None, mean_length: float, k1: float, b: float) -> Formula:
    """tf / (tf + k1 * (1 - b + b * length / mean length))"""
    return Formula(1.0, k1 * (1 - b), k1 * b / (mean_length or 1), DocNorm(field))


def bm25_clause(
    query: Statistics, term: QueryTerm, field: str | None, k1: float, b: float, weight: float = 1.0
) -> Clause:
    """idf * (k1 + 1) * saturation"""
    collection, row = query.collection, query.row(term, field)
    rarity = idf(collection.num_docs, doc_freq := query.doc_freqs[row])
    formula = saturation(field, collection.mean_lengths[field], k1, b)
    weight *= term.boost * rarity * (k1 + 1)
    return Clause(term, field, row, doc_freq, rarity, weight, formula)


def phrase_clause(query: Statistics, phrase: QueryTerm, words: list[Clause]) -> Clause:
    """As in Lucene: a phrase has the weight of all its words, and a frequency of its own."""
    weight = rarity = 0.0
    for word in words:
        weight, rarity = weight + word.weight, rarity + word.idf
    row = query.row(phrase, phrase.field)
    return Clause(phrase, phrase.field, row, query.doc_freqs[row], rarity, weight, words[0].formula)


@dataclass(frozen=True)
class BM25(Ranker):
    """Over one bag of all searched fields."""

    name = "bm25"
    idempotent = True

    k1: float = 1.2
    b: float = 0.75

    def clauses(self, query: Statistics) -> list[Clause]:
        k1, b, clauses = self.k1, self.b, []
        for term in query.terms:
            if not term.quoted:
                clauses.append(bm25_clause(query, term, term.field, k1, b))
        for phrase in query.phrases:
            if words := [bm25_clause(query, word, word.field, k1, b) for word in phrase.words]:
                clauses.append(phrase_clause(query, phrase, words))
        return clauses


@dataclass(frozen=True)
class BM25F(Ranker):
    """Each field's tf is weighted and normalised by its own length; their sum saturates once.

    A field that `weights` leaves out has its declared weight, else 2 for the title, else 1.
    """

    name = "bm25f"
    idempotent = True

    k1: float = 1.2
    b: float = 0.75
    weights: Mapping[str, float] | None = None

    def scored_fields(self, collection: Collection) -> Sequence[str]:
        return collection.searched_fields

    def clauses(self, query: Statistics) -> list[Clause]:
        collection, clauses = query.collection, []
        weights = {"title": 2.0, **collection.field_weights, **(self.weights or {})}
        for term in query.terms:
            clause = bm25_clause(query, term, term.field, self.k1, b=0)
            clause.blend = tuple(
                Clause(term, field, row, doc_freq, 0.0, weight, self._norm(collection, field))
                for field in ([term.field] if term.field else collection.searched_fields)
                if (doc_freq := query.doc_freqs[row := query.row(term, field)])
                and (weight := weights.get(field, 1.0))
            )
            clauses += [clause] if clause.blend else []
        return clauses

    def _norm(self, collection: Collection, field: str) -> Formula:
        # A field of stop words alone has length 0, which at b = 1 would divide by zero.
        slope = self.b / (collection.mean_lengths[field] or 1)
        return Formula(0.0, 1.0 - self.b, slope, DocNorm(field, if_zero=1))
