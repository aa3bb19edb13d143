"""BM25 and BM25F (Robertson and Zaragoza, 2009)."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from indexer.analysis import is_stop
from indexer.scoring.ranker import Clause, Norm, Ranker, Size, Statistics, Term


def idf(num_docs: int, doc_freq: int) -> float:
    # Lucene's idf, ln(1 + (N - df + 0.5) / (df + 0.5)), simplified. It stays positive,
    # so matching a very common term never lowers a score.
    return math.log((num_docs + 1) / (doc_freq + 0.5))


def length_norm(statistics: Statistics, field: str | None, k1: float, b: float) -> Norm:
    """k1 * (1 - b + b * length / mean length)"""
    return Norm(Size(field), k1 * (1 - b), k1 * b / (statistics.mean_length(field) or 1))


def bm25_clause(
    term: Term, field: str | None, statistics: Statistics, k1: float, b: float, weight: float = 1
) -> Clause:
    """idf * (k1 + 1) * tf / (tf + length norm)"""
    doc_freq = statistics.doc_freq(term, field)
    rarity = idf(statistics.num_docs, doc_freq)
    weight *= term.boost * rarity * (k1 + 1)
    return Clause(term, field, doc_freq, rarity, weight, 1, length_norm(statistics, field, k1, b))


def phrase_clause(phrase: Term, clause_of: Callable[[Term], Clause]) -> Clause:
    """As in Lucene: a phrase has the weight of all its words, and a frequency of its own."""
    words = [text for text in phrase.phrase if not is_stop(text)] or phrase.phrase
    clauses = [clause_of(Term(text, phrase.field, form=text)) for text in words]
    weight, rarity = sum(each.weight for each in clauses), sum(each.idf for each in clauses)
    doc_freq = min(each.doc_freq for each in clauses)  # at most
    return clauses[0]._replace(term=phrase, doc_freq=doc_freq, idf=rarity, weight=weight)


@dataclass(frozen=True)
class BM25(Ranker):
    """Over one bag of all searched fields."""

    name = "bm25"
    additive = True
    scores_phrases = True
    idempotent = True

    k1: float = 1.2
    b: float = 0.75

    def clauses(self, terms: Sequence[Term], statistics: Statistics) -> list[Clause]:
        def clause(term: Term) -> Clause:
            return bm25_clause(term, term.field, statistics, self.k1, self.b)

        return [phrase_clause(t, clause) if t.phrase else clause(t) for t in terms if not t.quoted]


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

    def clauses(self, terms: Sequence[Term], statistics: Statistics) -> list[Clause]:
        weights = {"title": 2.0, **statistics.field_weights, **(self.weights or {})}
        return [
            bm25_clause(term, term.field, statistics, self.k1, b=0)._replace(
                blend=tuple(
                    (field, weights.get(field, 1.0), _field_norm(statistics, field, self.b))
                    for field in ([term.field] if term.field else statistics.searched_fields)
                )
            )
            for term in terms
        ]


def _field_norm(statistics: Statistics, field: str, b: float) -> Norm:
    # A field of stop words alone has length 0, which at b = 1 would divide by zero.
    return length_norm(statistics, field, 1, b)._replace(size=Size(field, if_zero=1))
