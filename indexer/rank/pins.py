"""Put first the documents that the index's owner has pinned to the query."""

from collections.abc import Iterable

import numpy as np

from indexer.engine.engine import Engine
from indexer.query import tree
from indexer.query.pins import key_of
from indexer.query.tree import Query
from indexer.rank.stage import Candidates, Context, Stage


class Pinned(Stage):
    """A pinned document need not have the query's words, but filters still hold."""

    def applies_to(self, engine: Engine) -> bool:
        return bool(engine.snapshot.commit.settings.pins)

    def rewrite(self, query: Query, engine: Engine) -> Query:
        if not (doc_nums := _pinned(query, engine)):
            return query
        return _widened(query, tree.Documents(tuple(sorted(doc_nums))))

    def nominate(self, context: Context) -> Iterable[int]:
        return _pinned(context.query, context.engine)

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        if not (pinned := _pinned(context.query, context.engine)):
            return candidates
        steps = {doc_num: len(pinned) - at for at, doc_num in enumerate(pinned)}
        above = np.array([steps.get(doc_num, 0) for doc_num in candidates.doc_nums.tolist()])
        gains = (candidates.scores.max() + above - candidates.scores) * (above > 0)
        return candidates.plus("pinned", gains)


def _pinned(query: Query, engine: Engine) -> list[int]:
    """Those that are still in the index, the first first."""
    snapshot = engine.snapshot
    doc_ids = snapshot.commit.settings.pins.get(key_of(query) or "", ())
    return [doc_num for doc_num in map(snapshot.find, doc_ids) if doc_num is not None]


def _widened(query: Query, pinned: Query) -> Query:
    if isinstance(query, tree.Filtered):
        return query._replace(part=_widened(query.part, pinned))
    return tree.Or((query, pinned))
