"""Put the best hits in the order that a function gives, such as a cross-encoder."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from indexer.errors import OptionError
from indexer.rank.stage import WINDOW, Candidates, Context, Stage
from indexer.results.hit import Hit
from indexer.schema import check_count


@dataclass(frozen=True)
class Rerank(Stage):
    """`score(query, hits)` gives a number for each of the best `depth` hits; higher is better.

    Those numbers, all raised alike to keep these hits above the rest, become the scores.
    """

    name = "rerank"

    score: Callable[[str, list[Hit]], ArrayLike] = field(default=None)  # type: ignore[assignment]
    depth: int = WINDOW
    weight: float = field(default=1.0, kw_only=True)

    def __post_init__(self) -> None:
        if not callable(self.score):
            raise OptionError("Rerank takes a function: score(query, hits), a number for each hit.")
        object.__setattr__(self, "depth", check_count("depth", self.depth))

    def nominate(self, context: Context) -> Iterable[int]:
        depth = min(self.depth, context.engine.num_docs)
        return (
            context.engine.runner.top(context.program, depth)[1].tolist() if depth > WINDOW else ()
        )

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        scores, doc_nums = context.engine.runner.select(
            candidates.scores, candidates.doc_nums, self.depth
        )
        if not len(scores):
            return candidates
        given = np.asarray(self.score(context.text, context.hits(doc_nums, scores)), float).ravel()
        if len(given) != len(scores) or not np.isfinite(given).all():
            raise OptionError(
                f"Rerank's function must give a finite number for each of its {len(scores)} hits."
            )
        order = candidates.doc_nums.argsort()
        rows = order[candidates.doc_nums.searchsorted(doc_nums, sorter=order)]
        gains, shown = np.zeros((2, len(order)))
        gains[rows] = scores[0] + 1 + self.weight * (given - given.min()) - scores
        shown[rows] = given
        return candidates.plus("rerank", gains, (), score=shown)
