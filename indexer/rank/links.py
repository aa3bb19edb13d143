"""Favour the pages that many others link to."""

import numpy as np

from indexer.engine.engine import Engine
from indexer.rank.stage import Candidates, Context, Stage


class Links(Stage):
    """A page's score grows by `weight` times ln(1 + the pages that link to it)."""

    def applies_to(self, engine: Engine) -> bool:
        return bool(engine.links)

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        counts = context.engine.links.to_pages[candidates.doc_nums]
        gains = self.weight * np.log1p(counts) * candidates.scores
        return candidates.plus("links to the page", gains, pages=counts)
