"""What an evaluation found: scores per query, their means, and how the rankers differ."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from indexer.errors import OptionError
from indexer.evaluation.measures import Evaluator, Grades, Measure, parse_measure
from indexer.evaluation.runs import Run
from indexer.evaluation.significance import holm, interval, p_value
from indexer.evaluation.tabulated import CaptionedTable, Tabulated, records


class Evaluation(Tabulated):
    """The scores of some rankers on a set of queries.

    Where a method takes a measure or a baseline ranker, the default is the first.
    """

    def __init__(
        self,
        runs: Sequence[Run],
        grades: Grades,
        measures: Sequence[Measure],
        *,
        level: int,
        queries: Mapping[str, str],
        notes: Sequence[str],
    ) -> None:
        self.runs = {run.name: run for run in runs}
        self.queries = queries
        self.notes = notes
        self._grades = grades
        self._measures = measures
        self._level = level
        self.per_query = self._scored(measures)  # a row per ranker and query

    def _scored(self, measures: Sequence[Measure]) -> pd.DataFrame:
        evaluator = Evaluator(self._grades, measures, self._level)
        scores = {name: evaluator.score(run.rankings) for name, run in self.runs.items()}
        return pd.concat(scores, names=["ranker"])

    @property
    def means(self) -> pd.DataFrame:
        """A row per ranker: the mean of each measure and, if it was timed, its latency."""
        means = self.per_query.groupby("ranker", sort=False).mean()
        timed = {name: list(run.seconds.values()) for name, run in self.runs.items() if run.seconds}
        for percent in (50, 95) if timed else ():
            latency = {name: 1e3 * np.percentile(each, percent) for name, each in timed.items()}
            means[f"p{percent} ms"] = pd.Series(latency)
        return means

    def to_pandas(self) -> pd.DataFrame:
        return self.means

    def scores(self, measure: str | None = None) -> pd.DataFrame:
        """One measure, asked for at the start or not: a row per query and a column per ranker."""
        chosen = self._measures[0] if measure is None else parse_measure(measure)
        table = self.per_query if chosen in self._measures else self._scored([chosen])
        columns = {name: table.xs(name)[str(chosen)] for name in self.runs}
        return pd.DataFrame(columns).rename_axis(columns=str(chosen))

    def intervals(self, measure: str | None = None, confidence: float = 0.95) -> pd.DataFrame:
        """Each ranker's mean, with its confidence interval."""
        scores = self.scores(measure)
        rows = [(s.mean(), *interval(s.to_numpy(), confidence)) for _, s in scores.items()]
        columns = pd.Index(["mean", "low", "high"], name=scores.columns.name)
        return pd.DataFrame(rows, pd.Index(list(self.runs), name="ranker"), columns)

    def compare(
        self,
        measure: str | None = None,
        baseline: str | None = None,
        *,
        all_pairs: bool = False,
        test: str = "t",
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """A paired test of each ranker against the baseline, or of all pairs.

        `low` and `high` bound one mean difference. `p_holm` is `p` corrected for the number of
        rows, and decides `significant`. `test` is "t", "randomization" or "wilcoxon".
        """
        scores = self.scores(measure)
        baseline = self._ranker(baseline, 0)
        pairs = [(baseline, name) for name in self.runs if name != baseline]
        rows = []
        for old, new in combinations(self.runs, 2) if all_pairs else pairs:
            # Rounded, or 0.3 - (0.1 + 0.2) would count as a loss.
            gain = (scores[new] - scores[old]).to_numpy().round(12)
            low, high = interval(gain, confidence)
            wins, losses = sum(gain > 0), sum(gain < 0)
            rows.append((new, old, gain.mean(), low, high, wins, losses, p_value(gain, test)))
        names = ["ranker", "baseline", "difference", "low", "high", "wins", "losses", "p"]
        table = pd.DataFrame(rows, columns=pd.Index(names, name=scores.columns.name))
        table["p_holm"] = holm(table["p"].tolist())
        table["significant"] = table["p_holm"] < 1 - confidence
        return table.set_index("ranker")

    def differences(
        self,
        ranker: str | None = None,
        baseline: str | None = None,
        measure: str | None = None,
        n: int = 10,
    ) -> pd.DataFrame:
        """The `n` queries where a ranker, by default the last, and the baseline differ most."""
        new, old = self._ranker(ranker, -1), self._ranker(baseline, 0)
        scores = self.scores(measure)
        table = scores[list(dict.fromkeys((old, new)))].assign(difference=scores[new] - scores[old])
        if self.queries:
            table["query"] = pd.Series(self.queries)
        table = table[table["difference"].abs() > 1e-12]
        return table.sort_values("difference", key=abs, ascending=False, kind="stable").head(n)

    def precision_recall(self) -> pd.DataFrame:
        """Mean interpolated precision at 11 levels of recall, with a column per ranker."""
        levels = [tenths / 10 for tenths in range(11)]
        table = self._scored([Measure("IPrec", recall=level) for level in levels])
        curves = table.groupby("ranker", sort=False).mean().T
        return curves.set_axis(pd.Index(levels, name="recall"))

    def sections(self, **comparing: Any) -> Iterator[CaptionedTable]:
        """The tables of the printed report. `comparing` takes the options of `compare`."""
        yield f"Means over {len(self._grades):,} queries", self.means
        if len(self.runs) < 2:
            return
        table = self.compare(**comparing)
        measure = table.columns.name
        test = comparing.get("test", "t")
        yield f"{measure}: paired {test} test with Holm's correction; 95% intervals", table
        widest = int(table["difference"].abs().argmax())
        new, old = str(table.index[widest]), table["baseline"].iloc[widest]
        if len(apart := self.differences(new, old, str(measure), 5)):
            yield f"{measure}: where {new} and {old} differ most", apart

    def to_dict(self, **comparing: Any) -> dict[str, Any]:
        """What `indexer eval --json` prints."""
        comparisons = self.compare(**comparing)
        return {
            "queries": len(self._grades),
            "means": records(self.means),
            "compared_on": comparisons.columns.name,
            "comparisons": records(comparisons),
            "per_query": records(self.per_query),
            "notes": list(self.notes),
        }

    def _ranker(self, name: str | None, default: int) -> str:
        if name is not None and name not in self.runs:
            raise OptionError(f"{name!r} was not evaluated. Use one of: {', '.join(self.runs)}.")
        return list(self.runs)[default] if name is None else name
