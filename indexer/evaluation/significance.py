"""Tell a real difference between two rankers' per-query scores from chance."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from indexer.errors import OptionError

Scores = NDArray[np.float64]

TESTS = ("t", "randomization", "wilcoxon")
RESAMPLES = 10_000

# scipy.stats takes half a second to import, so the default test makes do with scipy.special.


def interval(scores: Scores, confidence: float) -> tuple[float, float]:
    """Student's interval for the mean."""
    from scipy.special import stdtrit

    if not 0 < confidence < 1:
        raise OptionError(f"confidence lies between 0 and 1, as 0.95 does, not {confidence!r}.")
    margin = float(stdtrit(len(scores) - 1, (1 + confidence) / 2)) * _standard_error(scores)
    return float(scores.mean()) - margin, float(scores.mean()) + margin


def p_value(differences: Scores, test: str) -> float:
    """Two-sided, under the hypothesis that the paired differences centre on 0."""
    if test not in TESTS:
        raise OptionError(f"There is no test {test!r}. Use one of: {', '.join(TESTS)}.")
    if len(differences) < 2 or not differences.any():
        return 1.0
    if test == "t":
        from scipy.special import stdtr

        error = _standard_error(differences)
        t = abs(differences.mean()) / error if error else np.inf
        return float(2 * stdtr(len(differences) - 1, -t))
    from scipy import stats

    if test == "wilcoxon":
        return float(stats.wilcoxon(differences).pvalue)
    mean: Callable[..., Scores] = np.mean
    flips = stats.permutation_test(
        (differences,), mean, permutation_type="samples", n_resamples=RESAMPLES, batch=500, rng=0
    )
    return float(flips.pvalue)


def holm(p_values: Sequence[float]) -> Scores:
    """Holm's step-down: the i-th smallest of m is multiplied by m - i + 1, and none may fall."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _standard_error(scores: Scores) -> float:
    return float(scores.std(ddof=1) / np.sqrt(len(scores))) if len(scores) > 1 else np.nan
