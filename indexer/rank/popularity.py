"""Favour the documents with a high number in the field that the index's owner has named."""

from collections.abc import Iterable

import numpy as np

from indexer.engine.engine import Engine
from indexer.query.matching import with_all_words
from indexer.rank.stage import Candidates, Context, Stage

NOMINEES = 10


class Popularity(Stage):
    """A score grows by up to `weight` times itself, by the fourth power of the number's standing,
    ln(1 + the number) / ln(1 + the highest). So it is the few famous documents that gain."""

    def applies_to(self, engine: Engine) -> bool:
        return engine.popularity is not None

    def nominate(self, context: Context) -> Iterable[int]:
        """The most popular of those with all the words."""
        engine = context.engine
        keys = engine.columns.sort_keys(f"-{engine.snapshot.commit.settings.popularity}")
        program = engine.compile(with_all_words(context.query))
        _, doc_nums, _ = engine.runner.top(program, min(NOMINEES, engine.num_docs), keys)
        nominees: list[int] = doc_nums.tolist()
        return nominees

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        assert context.engine.popularity is not None
        standing = context.engine.popularity[candidates.doc_nums].astype(np.float64)
        gains = self.weight * standing**4 * candidates.scores
        return candidates.plus("popularity", gains, standing=standing)
