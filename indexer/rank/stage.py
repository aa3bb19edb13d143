"""What a stage is given, and what it gives back.

A similarity scores every match. Its best WINDOW documents, and any that a stage nominates, are
the candidates, and each stage adds to their scores. The window has a fixed size and gains are never
negative, so the other matches follow on, page after page.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from indexer.engine.engine import Engine
from indexer.engine.program import Program
from indexer.engine.reader import HitReader
from indexer.engine.snippets import Snippets
from indexer.errors import OptionError
from indexer.kernels.gains import add_gains
from indexer.query.tree import Query
from indexer.results.details import Details
from indexer.results.explanation import Explanation
from indexer.results.hit import Hit
from indexer.scoring.ranker import Ranker
from indexer.storage.arrays import Floats, Ints

WINDOW = 50


class Context(NamedTuple):
    engine: Engine
    query: Query
    program: Program
    reader: HitReader
    snippets: Snippets
    notes: dict[type, Any]  # what a stage has worked out and needs again, by its class
    details: Details
    text: str  # the query as it was given

    def hits(self, doc_nums: Ints, scores: Floats) -> list[Hit]:
        """From which to read these documents' fields, snippets and passages."""
        pairs = enumerate(zip(scores.tolist(), doc_nums.tolist(), strict=True), 1)
        return [Hit(self.details, rank, *pair) for rank, pair in pairs]


class Gain(NamedTuple):
    """What one stage added. Each array has a row for each candidate."""

    name: str
    values: Floats  # with a column for each of `parts`, if there are any
    parts: Sequence[str]
    details: Mapping[str, Any]  # arrays of the same shape, or what holds for all

    def explain(self, row: int) -> Iterator[Explanation]:
        def leaf(name: str, *at: int) -> Explanation:
            details = self.details.items()
            own = {key: v[at].item() if isinstance(v, np.ndarray) else v for key, v in details}
            return Explanation(name, self.values[at].item(), own)

        if not self.parts:
            yield from [leaf(self.name, row)] if self.values[row] else []
        elif leaves := [leaf(self.parts[at], row, at) for at in self.values[row].nonzero()[0]]:
            yield Explanation.total(self.name, leaves)


class Candidates(NamedTuple):
    """They stay in one order through all stages, whatever their scores."""

    doc_nums: Ints
    scores: Floats
    unit: float  # the first stage's best score
    gains: tuple[Gain, ...] = ()

    def plus(
        self, name: str, values: ArrayLike, parts: Sequence[str] = (), **details: Any
    ) -> "Candidates":
        """With a gain for each candidate or, if `parts` are named, a row of gains."""
        gains, scores = np.array(values, np.float64, order="C"), self.scores.copy()
        if gains.shape != ((len(scores), len(parts)) if parts else scores.shape):
            raise OptionError(
                f"The gain {name!r} has the shape {gains.shape}. Give a number for each of the "
                f"{len(scores)} candidates" + (" and each of its parts." if parts else ".")
            )
        add_gains.run_as[""](gains.ravel(), scores)
        gain = Gain(name, gains, parts, details)
        return Candidates(self.doc_nums, scores, self.unit, (*self.gains, gain))

    def with_rest(self, scores: Floats, doc_nums: Ints) -> tuple[Floats, Ints]:
        """The scores and doc_nums of the candidates, and of the first stage's other hits."""
        if len(doc_nums) <= WINDOW:
            return self.scores, self.doc_nums
        rest = ~np.isin(doc_nums, self.doc_nums)
        return np.append(self.scores, scores[rest]), np.append(self.doc_nums, doc_nums[rest])

    def explain(self, doc_num: int) -> list[Explanation]:
        rows = np.flatnonzero(self.doc_nums == doc_num).tolist()
        return [part for row in rows for gain in self.gains for part in gain.explain(row)]


@dataclass(frozen=True)
class Stage:
    """One signal. It keeps no state, since all threads share it."""

    name: ClassVar[str]

    weight: float = 1.0

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    def __rrshift__(self, ranker: Ranker) -> Ranker:
        """`ranker >> stage`"""
        from indexer.rank.pipeline import Pipeline

        return Pipeline(ranker, self) if isinstance(ranker, Ranker) else NotImplemented

    def after(self, ranker: Ranker) -> "Stage":
        """The stage to run behind this ranker, if it needs to know which that is."""
        return self

    def applies_to(self, engine: Engine) -> bool:
        """Whether the index has what this signal goes by."""
        return True

    def rewrite(self, query: Query, engine: Engine) -> Query:
        """The query to run, if this signal finds matches of its own."""
        return query

    def nominate(self, context: Context) -> Iterable[int]:
        """Documents that may gain much. They become candidates if they match."""
        return ()

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        return candidates


def refine(stages: Sequence[Stage], context: Context, scores: Floats, doc_nums: Ints) -> Candidates:
    """Put the first stage's hits, which are in order, through the later stages."""
    scores, doc_nums = scores[:WINDOW], doc_nums[:WINDOW]
    if len(doc_nums) == WINDOW:  # Otherwise every match is a candidate already.
        nominees: set[int] = set()
        for stage in stages:
            nominees.update(stage.nominate(context))
        if nominees and (nominees := nominees.difference(doc_nums.tolist())):
            among = np.array(sorted(nominees))
            their_scores, others, _ = context.engine.runner.top(
                context.program, len(among), among=among
            )
            scores = np.concatenate([scores, their_scores])
            doc_nums = np.concatenate([doc_nums, others])
    candidates = Candidates(doc_nums, scores, float(scores[0]))
    for stage in stages:
        candidates = stage.rescore(candidates, context)
    return candidates
