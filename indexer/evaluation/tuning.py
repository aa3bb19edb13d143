"""Find a ranker's best settings: sweep a grid, or fit them under cross-validation."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from indexer.api.index import Index
from indexer.errors import OptionError
from indexer.evaluation.alignment import align, without_own_ids
from indexer.evaluation.input_table import TableLike
from indexer.evaluation.measures import Evaluator, parse_measure
from indexer.evaluation.retrieval import DEPTH, label, retrieve
from indexer.evaluation.runs import Run
from indexer.evaluation.significance import Scores, interval, p_value
from indexer.evaluation.tabulated import CaptionedTable, Tabulated, records
from indexer.progress import progress
from indexer.rank import Ranker, TfIdfFields, make_ranker
from indexer.storage.arrays import Mask

K1S = (0.3, 0.6, 0.9, 1.2, 1.6, 2.0, 3.0)
BS = (0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 1.0)
WEIGHTS = (0.25, 0.5, 1.0, 1.5, 2.0, 4.0, 8.0)  # No 0: a field that is searched is to count.
MAX_ROUNDS = 3
_OPTIONS = {"level", "depth", *signature(Index.search).parameters, "threads", "cluster"}


class Trials:
    """The per-query scores of each setting that has been tried."""

    def __init__(
        self,
        index: Index,
        queries: TableLike,
        qrels: TableLike,
        measure: str,
        options: dict[str, Any],
    ) -> None:
        self.measure = parse_measure(measure)
        self.judged = align(index, queries, qrels)
        self._index = index
        self._options = dict(options)
        self._evaluator = Evaluator(
            self.judged.grades, [self.measure], self._options.pop("level", 1)
        )
        self._depth = self._options.pop("depth", None) or self._evaluator.depth or DEPTH
        self._scores: dict[Ranker, Scores] = {}

    def scores(self, ranker: Ranker) -> Scores:
        if ranker not in self._scores:
            judged, depth = self.judged, self._depth
            hits = retrieve(
                self._index, judged.queries, ranker, depth + judged.beir, **self._options
            )
            if judged.beir:
                hits = without_own_ids(Run("", hits), judged.grades, depth, []).rankings
            self._scores[ranker] = self._evaluator.score(hits).to_numpy()[:, 0]
        return self._scores[ranker]


@dataclass(frozen=True, repr=False)
class Sweep(Tabulated):
    """The mean score at each point of a grid of settings, and the best of those."""

    measure: str
    # The mean score. Of several parameters, the first has the columns and the others the rows.
    table: pd.DataFrame
    best: Ranker
    notes: Sequence[str]

    def sections(self) -> Iterator[CaptionedTable]:
        name = self.table.columns.name
        grid = self.table.rename(
            index=_shown, columns=lambda v: f"{name}={_shown(v)}" if name else v
        )
        yield f"{self.measure} is highest with {label(self.best)}", grid.rename_axis(columns=None)

    def to_dict(self) -> dict[str, Any]:
        cells = self.table.melt(value_name="score", ignore_index=False)
        cells = cells if self.table.columns.name else cells[["score"]]
        best, notes = self.best.settings(), list(self.notes)
        return {"measure": self.measure, "scores": records(cells), "best": best, "notes": notes}


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def sweep(
    index: Index,
    queries: TableLike,
    qrels: TableLike | None = None,
    ranker: str | Ranker = "bm25",
    *,
    measure: str = "nDCG@10",
    **options: Any,
) -> Sweep:
    """The mean score at each combination of some parameters' values, as in `mu=[500, 1000]`.

    If none is named but k1 or b, both are swept. Other options are those of `evaluate`.
    """
    start = make_ranker(ranker)
    axes = _axes(start, options)
    cells = list(product(*axes.values()))
    if not cells:
        raise OptionError(f"A sweep needs at least one value of {' and one of '.join(axes)}.")
    grid = [make_ranker(start, **dict(zip(axes, cell, strict=True))) for cell in cells]
    trials = Trials(index, queries, qrels, measure, options)
    means = []
    with progress("Sweeping", len(grid), " settings") as advance:
        for each in grid:
            means.append(trials.scores(each).mean())
            advance(1)
    first, *others = (
        pd.Index([str(v) if isinstance(v, Mapping) else v for v in values], name=name)
        for name, values in axes.items()
    )
    if others:
        rows = pd.MultiIndex.from_product(others) if others[1:] else others[0]
        table = pd.DataFrame(np.reshape(means, (len(first), -1)).T, rows, first)
    else:
        table = pd.DataFrame({str(trials.measure): means}, first)
    caution = "The best of a sweep is scored on the queries that chose it; a fit holds some out."
    notes = [*trials.judged.notes, caution]
    return Sweep(str(trials.measure), table, grid[int(np.argmax(means))], notes)


def _axes(ranker: Ranker, options: dict[str, Any]) -> dict[str, list[Any]]:
    """The values to try for each parameter, which are taken out of `options`."""
    given = {name: options.pop(name) for name in list(options) if name not in _OPTIONS}
    if given.keys() <= {"k1", "b"} and ranker.settings().keys() >= {"k1", "b"}:
        given = {"k1": K1S, "b": BS} | given
    if not given:
        known = ", ".join(name for name in ranker.settings() if name != "name") or "none"
        raise OptionError(f"Give the values to sweep. The parameters of {ranker.name}: {known}.")
    axes: dict[str, list[Any]] = {name: [] for name in given}
    for name, values in given.items():
        several = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
        for value in values if several else [values]:
            axes[name] += [] if value in axes[name] else [value]
    return axes


@dataclass(frozen=True, repr=False)
class Fit(Tabulated):
    """Settings that were fitted under cross-validation, and how well they did.

    `index.configure(ranker=fit.ranker)` makes them the index's default.
    """

    measure: str
    ranker: Ranker  # fitted to all the queries
    before: float  # with the settings that it started from
    held_out: float  # each query under the settings fitted without its fold: the one to report
    training: float  # `ranker` on the queries that it was fitted to
    interval: tuple[float, float]  # 95%, of held_out - before
    p: float  # of that difference, by the paired t test
    folds: pd.DataFrame
    notes: Sequence[str]

    def sections(self) -> Iterator[CaptionedTable]:
        yield f"{self.measure} on each fold, with the settings fitted to the others", self.folds
        names = ["before", "held_out", "low", "high", "p", "training"]
        figures = [self.before, self.held_out, *self.interval, self.p, self.training]
        summary = pd.DataFrame([figures], columns=names)
        summary.insert(2, "difference", self.held_out - self.before)
        yield f"Fitted to all queries: {label(self.ranker)}", summary

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"ranker": self.ranker.settings(), "folds": records(self.folds)}


def fit(
    index: Index,
    queries: TableLike,
    qrels: TableLike | None = None,
    ranker: str | Ranker | None = None,
    *,
    measure: str = "nDCG@10",
    folds: int = 5,
    seed: int = 0,
    **options: Any,
) -> Fit:
    """Fit whichever of k1, b and field weights a ranker has; by default the index's own ranker."""
    start = make_ranker(ranker or index.ranker)
    if not start.settings().keys() & {"k1", "b", "weights"}:
        raise OptionError(f"The {start.name} ranker has nothing to fit. Try bm25f.")
    trials = Trials(index, queries, qrels, measure, options)
    num_queries = len(trials.judged.queries)
    fields = index.searched_fields
    if not 2 <= folds <= num_queries:
        raise OptionError(
            f"Cross-validation needs 2 or more folds and a judged query for each; there are "
            f"{folds} folds and {num_queries} queries. Judge more queries, or change the folds."
        )
    fold_of = np.random.default_rng(seed).permutation(num_queries) % folds
    before = trials.scores(start)
    held_out = np.zeros(num_queries)
    rows = []

    def fitted_to(chosen: Mask | slice) -> Ranker:
        return _coordinate_ascent(
            start, fields, lambda each: float(trials.scores(each)[chosen].mean())
        )

    with progress("Fitting", folds, " folds") as advance:
        for fold in range(folds):
            test = fold_of == fold
            best = fitted_to(~test)
            held_out[test] = trials.scores(best)[test]
            rows.append(
                (fold + 1, sum(test), before[test].mean(), held_out[test].mean(), label(best))
            )
            advance(1)
    best = fitted_to(slice(None))
    gain = held_out - before
    table = pd.DataFrame(rows, columns=["fold", "queries", "before", "held_out", "settings"])
    notes = list(trials.judged.notes)
    if gain.mean() <= 0:
        notes.append("The fitted settings did no better on queries that they had not seen.")
    return Fit(
        measure=str(trials.measure),
        ranker=best,
        before=float(before.mean()),
        held_out=float(held_out.mean()),
        training=float(trials.scores(best).mean()),
        interval=interval(gain, 0.95),
        p=p_value(gain, "t"),
        folds=table.set_index("fold"),
        notes=notes,
    )


def _coordinate_ascent(
    start: Ranker, fields: list[str], score: Callable[[Ranker], float]
) -> Ranker:
    """Coordinate ascent: take the best value of one parameter at a time, until none improves."""
    known = start.settings()
    best = start
    # A field that `weights` leaves out keeps its usual weight, but under tfidf-fields has none.
    unchanged = dict.fromkeys(fields, 1.0) if isinstance(start, TfIdfFields) else {}
    axes: list[tuple[str, str | None, Sequence[float]]] = [
        *(("weights", field, WEIGHTS) for field in fields if len(fields) > 1),
        ("k1", None, K1S),
        ("b", None, BS),
    ]
    for _ in range(MAX_ROUNDS):
        previous = best
        for name, field, values in axes:
            if name in known:
                weights = best.settings().get("weights") or unchanged
                changes = ({name: weights | {field: v} if field else v} for v in values)
                # Of equals `max` keeps the first, so a setting changes only for a gain.
                best = max([best, *(make_ranker(best, **each) for each in changes)], key=score)
        if best == previous:
            break
    return best
