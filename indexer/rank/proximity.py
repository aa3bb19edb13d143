"""Favour documents where neighbouring query words stand as they were typed, or close by."""

from array import array
from dataclasses import dataclass
from itertools import groupby, pairwise, product
from operator import attrgetter

import numpy as np

from indexer.kernels.proximity import measure_closeness
from indexer.rank.stage import Candidates, Context, Stage
from indexer.scoring.bm25 import idf, saturation
from indexer.storage.arrays import Array

MOST_PAIRS = 64

_PLACE = attrgetter("place")


@dataclass(frozen=True)
class Proximity(Stage):
    """Two words score as one BM25 term with the lower of their weights, whose frequency is how
    close together they come."""

    k1: float = 1.0
    b: float = 0.6

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        program, snapshot = context.program, context.engine.snapshot
        words = [t for t in program.terms if t.width == 1 and not (t.is_prefix or t.is_name)]
        places = [list(same) for _, same in groupby(sorted(words, key=_PLACE), _PLACE)]
        pairs = [pair for both in pairwise(places) for pair in product(*both)]
        pairs = [(a, b) for a, b in pairs if a.text != b.text and a.field == b.field][:MOST_PAIRS]
        if not pairs:
            return candidates
        rows, weights = array("q"), []
        for a, b in pairs:
            first, second = program.row(a, a.field), program.row(b, b.field)
            rows.extend((first, second, b.place - a.place))
            doc_freq = max(program.doc_freqs[first], program.doc_freqs[second])
            weights.append(min(a.boost, b.boost) * idf(snapshot.num_docs, doc_freq))
        doc_nums = candidates.doc_nums
        closeness: Array = np.zeros(len(doc_nums) * len(pairs))
        for leaf, lists in program.segments():
            measure_closeness.run_as[leaf.variant](
                leaf.view, lists.table, rows, doc_nums, closeness
            )
        closeness = closeness.reshape(len(doc_nums), len(pairs))
        formula = saturation(None, snapshot.mean_lengths[None], self.k1, self.b)
        norms = program.norms(formula, doc_nums)[:, None]
        gains = closeness / (closeness + norms + (closeness == 0))
        gains *= self.weight * (self.k1 + 1) * np.array(weights)
        names = [f"{a.text} … {b.text}" for a, b in pairs]
        return candidates.plus("proximity", gains, names, closeness=closeness)
