"""Favour the document whose title the query is."""

from dataclasses import dataclass

import numpy as np

from indexer.analysis.names import name_key
from indexer.rank.stage import Candidates, Context, Stage

LEAD_SHARE = 0.5


@dataclass(frozen=True)
class Titles(Stage):
    weight: float

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        shares = {}
        key = name_key("".join(context.reader.readings[0].words))
        for leaf in context.engine.snapshot.leaves:
            titles = leaf.segment.titles
            for entry in (
                titles[slice(*titles.searchsorted([key << 31, key + 1 << 31]))].tolist()
                if key
                else ()
            ):
                shares[leaf.base + ((entry & 0x7FFFFFFF) >> 1)] = 1.0 if entry & 1 else LEAD_SHARE
        weights = self.weight * np.array([shares.get(n, 0.0) for n in candidates.doc_nums.tolist()])
        return candidates.plus(
            "the query is the title", weights * candidates.scores, field="title", weight=weights
        )
