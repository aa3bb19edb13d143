"""Rank by vectors alone, as a baseline for what words add."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.engine.engine import Engine
from indexer.errors import OptionError
from indexer.query import tree
from indexer.query.tree import Query
from indexer.rank import dense
from indexer.rank.stage import Candidates, Context, Stage
from indexer.schema import check_count
from indexer.scoring.ranker import Clause, Ranker, Statistics


@dataclass(frozen=True)
class Dense(Ranker):
    """The `neighbours` nearest documents, however far, each with its best passage's cosine."""

    name = "dense"

    neighbours: int = 1000

    def __post_init__(self) -> None:
        object.__setattr__(self, "neighbours", check_count("neighbours", self.neighbours))

    def clauses(self, query: Statistics) -> list[Clause]:
        return []

    def stages(self) -> Sequence[Stage]:
        return [_Cosine(depth=self.neighbours)]


@dataclass(frozen=True)
class _Cosine(dense.DenseFusion):
    depth: int = 0

    def applies_to(self, engine: Engine) -> bool:
        if not super().applies_to(engine):
            raise OptionError("The dense ranker needs vectors. Build the index with --semantic.")
        return True

    def rewrite(self, query: Query, engine: Engine) -> Query:
        if not (found := dense.nearest(query, engine, self.depth)):
            return query
        node = dense.as_node(*found)
        # The words stay in the query so that snippets mark them.
        return tree.Filtered(tree.Or((query, node)), node)

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        if not (node := dense.chosen(context.query)):
            return candidates
        cosines, vector = node.notes
        dense.best_vectors(np.array(vector, np.float32), candidates.doc_nums, context)
        known = dict(zip(node.doc_nums, cosines, strict=True))
        return candidates.plus("cosine", np.array([known[n] for n in candidates.doc_nums.tolist()]))
