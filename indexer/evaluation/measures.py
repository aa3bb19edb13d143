"""Score rankings against qrels, with trec_eval's own code by way of ir_measures."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import ir_measures
import pandas as pd

from indexer.errors import OptionError

DEFAULT_MEASURES = ("nDCG@10", "P@10", "R@10", "F1@10", "MRR", "MAP")
MAX_CUTOFF = 10**9
MAX_EXPONENT = 16  # trec_eval keeps a counter for every gain up to the highest

Grades = Mapping[str, Mapping[str, int]]
Rankings = Mapping[str, Iterable[str]]

# The name in ir_measures of each kind that it computes as it stands.
_IR_MEASURES_NAMES = {
    **{kind: kind for kind in ("P", "R", "Success", "Rprec", "Bpref", "nDCG")},
    **{"MRR": "RR", "MAP": "AP", "nDCG-exp": "nDCG"},
}
_KINDS = {kind.lower(): kind for kind in (*_IR_MEASURES_NAMES, "F1", "IPrec")} | {
    **{"precision": "P", "recall": "R", "f": "F1", "rr": "MRR", "ap": "MAP"},
}
_GAINS = {"nDCG": "linear", "nDCG-exp": "2^r-1"}
_NAME = re.compile(r"([a-z1-]+)(?:@(\d*\.?\d+))?(?:\((linear|2\^r-1)\))?")


@dataclass(frozen=True, slots=True)
class Measure:
    """An evaluation measure, such as nDCG@10."""

    kind: str
    cutoff: int | None = None
    recall: float | None = None  # of IPrec
    external: Any = None  # an ir_measures object, for a measure that we have no name for

    def __str__(self) -> str:
        parameter = self.cutoff or self.recall
        at = "" if parameter is None else f"@{parameter}"
        return f"nDCG{at} ({_GAINS[self.kind]})" if self.kind in _GAINS else self.kind + at


def parse_measure(name: object) -> Measure:
    """The measure with this name, in any letter case.

    The name may be ours ("P@5", "nDCG-exp@10"), a measure's label, or that of ir_measures or
    trec_eval.
    """
    [measure, *others] = _parse(name)
    if others:
        raise OptionError(f"{name!r} stands for several measures. Use P@k or the like: {measure}.")
    return measure


def _parse(name: object) -> list[Measure]:
    if own := _parse_own(name):
        return [own]
    for parse in _parse_ir_measures, ir_measures.parse_trec_measure:
        # Its parsers and checks raise errors of many kinds.
        with suppress(ValueError, NameError, LookupError, AssertionError, TypeError, SyntaxError):
            found = parse(str(name).strip())
            if found and all(map(_has_valid_params, found)):
                return [_parse_own(each) or Measure(str(each), external=each) for each in found]
    raise OptionError(
        f"There is no measure {name!r}. Use P@k, R@k, F1@k, Success@k, Rprec, Bpref, IPrec@recall, "
        "or, with or without @k, MRR, MAP, nDCG (linear gain) or nDCG-exp (gain 2^r-1); or a name "
        "from ir_measures or trec_eval, such as Judged@10 or ndcg_cut.10."
    )


def _parse_ir_measures(name: str) -> list[Any]:
    return [ir_measures.parse_measure(name)]


def _has_valid_params(external: Any) -> bool:
    external.validate_params()
    params = external.params
    return bool(0 < params.get("cutoff", 1) < MAX_CUTOFF and 0 <= params.get("recall", 0) <= 1)


def _parse_own(name: object) -> Measure | None:
    if match := _NAME.fullmatch("".join(str(name).lower().split())):
        kind, at = _KINDS.get(match[1]), match[2]
        if kind == "nDCG" and match[3] == "2^r-1":
            kind = "nDCG-exp"
        if kind == "IPrec":
            if at and float(at) <= 1:
                return Measure(kind, recall=float(at))
        elif kind and at is None:
            if kind not in ("P", "R", "F1", "Success"):
                return Measure(kind)
        elif kind and kind not in ("Rprec", "Bpref") and at.isdigit() and 0 < int(at) < MAX_CUTOFF:
            return Measure(kind, int(at))
    return None


def parse_measures(names: str | Iterable[object] | None) -> list[Measure]:
    if isinstance(names, str):  # but not within P(rel=2,judged_only=True)@5 or P.5,10
        names = re.split(r",(?![^()]*\)|\d)", names)
    elif isinstance(names, ir_measures.Measure):
        names = [names]
    return list(dict.fromkeys(each for name in names or DEFAULT_MEASURES for each in _parse(name)))


class Evaluator:
    """Scores every query of `grades`. `level` is the lowest grade that counts as relevant."""

    def __init__(self, grades: Grades, measures: Sequence[Measure], level: int = 1) -> None:
        if not isinstance(level, int) or level < 1:
            raise OptionError(f"The relevance level is a whole number from 1, not {level!r}.")
        self._grades = grades
        self._measures = measures
        self._level = level
        cutoffs = [measure.cutoff for measure in measures]
        # How far down a ranking the measures look; None if to its end.
        self.depth = None if None in cutoffs else max(filter(None, cutoffs))
        # One evaluator for each kind of gain: given both, ir_measures 0.4 mixes them up.
        gains: dict[str, Callable[[int], int]] = {"nDCG": int, "nDCG-exp": _exponential}
        groups: dict[str, dict[Any, Measure]] = {}
        for part in (part for measure in measures for part in _parts(measure) if not part.external):
            external = getattr(ir_measures, _IR_MEASURES_NAMES[part.kind])
            group = groups.setdefault(part.kind if part.kind in gains else "binary", {})
            group[external @ part.cutoff if part.cutoff else external] = part
        self._evaluators = [
            (ir_measures.pytrec_eval.evaluator(group, qrels), group)
            for name, group in groups.items()
            if (qrels := _gains(grades, gains.get(name, lambda grade: int(grade >= level))))
        ]
        self._evaluators += [
            _external_evaluator(each, grades, level) for each in measures if each.external
        ]

    def score(self, rankings: Rankings) -> pd.DataFrame:
        """A row per query and a column per measure. A query with no hits scores 0."""
        # Minus the rank stands for the score, so that trec_eval has no tie to break its own way.
        run = {
            query_id: {doc_id: float(-at) for at, doc_id in enumerate(islice(ranking, self.depth))}
            for query_id in self._grades
            if (ranking := rankings.get(query_id))
        }
        values = {
            (group[metric.measure], metric.query_id): metric.value
            for evaluator, group in self._evaluators
            for metric in evaluator.iter_calc(run)
        }

        def value(measure: Measure, query_id: str) -> float:
            if measure.recall is not None:
                return self._interpolated_precision(query_id, run.get(query_id, ()), measure.recall)
            parts = [float(values.get((part, query_id), 0)) for part in _parts(measure)]
            if measure.kind == "F1":
                precision, recall = parts
                return 2 * precision * recall / (precision + recall or 1)
            if measure.kind == "MRR" and measure.cutoff and parts[0] < 1 / measure.cutoff:
                return 0.0
            return parts[0]

        columns = {str(m): [value(m, q) for q in self._grades] for m in self._measures}
        return pd.DataFrame(columns, index=pd.Index(list(self._grades), name="query_id"))

    def _interpolated_precision(
        self, query_id: str, ranking: Iterable[str], recall: float
    ) -> float:
        """The best precision once recall * R documents are found, that number rounded to nearest.

        That is trec_eval's rule today. The older copy behind ir_measures rounds up.
        """
        relevant = {doc for doc, grade in self._grades[query_id].items() if grade >= self._level}
        ranks = (rank for rank, doc_id in enumerate(ranking, 1) if doc_id in relevant)
        needed = int(recall * len(relevant) + 0.5)
        return max((n / rank for n, rank in enumerate(ranks, 1) if n >= needed), default=0.0)


def _external_evaluator(
    measure: Measure, grades: Grades, level: int
) -> tuple[Any, dict[Any, Measure]]:
    external = measure.external
    if level != 1 and "rel" in external.SUPPORTED_PARAMS and "rel" not in external.params:
        external = external(rel=level)
    try:
        qrels = {query_id: dict(judgments) for query_id, judgments in grades.items()}
        return ir_measures.evaluator([external], qrels), {external: measure}
    except ValueError as error:  # It names the package that would compute it.
        raise OptionError(f"ir_measures cannot compute {measure} here. {error}") from None


def _parts(measure: Measure) -> list[Measure]:
    """The measures that ir_measures is asked for, in order to work this one out."""
    if measure.kind == "F1":
        return [Measure("P", measure.cutoff), Measure("R", measure.cutoff)]
    return {"IPrec": [], "MRR": [Measure("MRR")]}.get(measure.kind, [measure])


def _exponential(grade: int) -> int:
    if grade > MAX_EXPONENT:
        raise OptionError(f"The gain 2^r-1 takes grades up to {MAX_EXPONENT}. Use plain nDCG.")
    return (1 << grade) - 1


def _gains(grades: Grades, gain: Callable[[int], int]) -> dict[str, dict[str, int]]:
    """The grades as gains, without negative ones, which trec_eval takes for "not judged".

    A query with no gain at all is left out, and so scores 0.
    """
    gains = {q: {d: gain(g) for d, g in each.items() if g >= 0} for q, each in grades.items()}
    return {query_id: each for query_id, each in gains.items() if any(each.values())}
