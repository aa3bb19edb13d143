"""Bound the k-th best score from below, by a histogram of the scores so far.

Counting a score is quicker than putting it in a heap, and pruning needs only a bound.
"""

from indexer.kernels.runtime import Buffer, helper

BINS = 256
HIGHEST = BINS  # after the counts: the highest bin in use
SIZE = BINS + 1


@helper
def clear(histogram: Buffer) -> None:
    for at in range(SIZE):
        histogram[at] = 0


@helper
def _bin(score: float, scale: float) -> int:
    return int(score * scale) if score * scale < BINS else BINS - 1


@helper
def count(histogram: Buffer, scale: float, earlier: float, score: float) -> None:
    """Note that a document's score has risen. It need not have been counted before: a count that
    is too low only lowers the bound."""
    at = _bin(score, scale)
    histogram[_bin(earlier, scale)] -= 1
    histogram[at] += 1
    histogram[HIGHEST] = max(histogram[HIGHEST], at)


@helper
def kth_best(histogram: Buffer, scale: float, k: int, known: float) -> float:
    """A score that at least k documents reach, or the one that is `known` if that is higher."""
    reached = 0
    for at in range(histogram[HIGHEST], _bin(known, scale), -1):
        reached += histogram[at]
        if reached >= k:
            return max(known, at / scale * (1 - 1e-12))  # less any rounding in `_bin`
    return known
