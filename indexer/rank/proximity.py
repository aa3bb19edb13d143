"""Favour documents where neighbouring query words stand as they were typed, or close by."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from indexer.kernels.clauses import Clauses
from indexer.kernels.proximity import score_pairs
from indexer.rank.stage import Candidates, Context, Stage
from indexer.scoring.bm25 import idf, saturation
from indexer.scoring.ranker import QueryTerm

MOST_PAIRS = 64


@dataclass(frozen=True)
class Proximity(Stage):
    """Two words score as one BM25 term with the lower of their weights, whose frequency is how
    close together they come."""

    k1: float = 1.0
    b: float = 0.6

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        engine, program, doc_nums = context.engine, context.program, candidates.doc_nums
        if not (pairs := _neighbours(program.terms)):
            return candidates
        *formula, norm = saturation(None, engine.snapshot.mean_lengths[None], self.k1, self.b)
        rows, numbers = array("q"), array("d")
        for a, b in pairs:
            first, second = program.row(a, a.field), program.row(b, b.field)
            rows.extend((first, second, b.place - a.place))
            rarity = idf(engine.num_docs, max(program.doc_freqs[first], program.doc_freqs[second]))
            numbers.extend((self.weight * min(a.boost, b.boost) * rarity * (self.k1 + 1), *formula))
        places = array("q", (0, engine.norms[norm])) * len(pairs)
        clauses = Clauses(places, numbers, engine.norms.array)
        shape, count = (len(doc_nums), len(pairs)), 0
        closeness, gains = np.zeros(shape), np.zeros(shape)
        for leaf, lists in program.segments():
            count += score_pairs.run_as[leaf.variant](
                leaf.view, lists.table, rows, clauses, doc_nums, closeness.ravel(), gains.ravel()
            )
        if not count:
            return candidates
        names = [f"{a.text} … {b.text}" for a, b in pairs]
        return candidates.plus("proximity", gains, names, closeness=closeness)


def _neighbours(terms: Sequence[QueryTerm]) -> list[tuple[QueryTerm, QueryTerm]]:
    """Each term for one of the query's places, with each for the next."""
    by_place: dict[int, list[QueryTerm]] = {}
    for term in terms:
        if term.width == 1 and not (term.is_prefix or term.is_name):
            by_place.setdefault(term.place, []).append(term)
    return [
        (a, b)
        for place, following in pairwise(sorted(by_place))
        for a in by_place[place]
        for b in by_place[following]
        if a.text != b.text and a.field == b.field
    ][:MOST_PAIRS]
