"""Measure how close together two words stand in a document."""

from indexer.kernels.clauses import Clauses, formula_of, norms_of, term_score
from indexer.kernels.postings import SegmentView, find_doc, positions_of
from indexer.kernels.program import stored_extent
from indexer.kernels.runtime import Buffer, helper, kernel

REACH = 8  # positions

FIRST_ROW, SECOND_ROW, GAP = range(3)
PAIR = 3


@helper
def _closeness(first: Buffer, second: Buffer, gap: int) -> float:
    """The sum over the first word's occurrences of 1 / (1 + d)^2, where the second word's nearest
    occurrence is d away from standing `gap` positions later."""
    total, other = 0.0, 0
    for position in first:
        ideal = position + gap
        while other + 1 < len(second) and second[other + 1] <= ideal:
            other += 1
        distance = abs(second[other] - ideal)
        if other + 1 < len(second):
            distance = min(distance, second[other + 1] - ideal)
        if distance <= REACH:
            total += 1.0 / ((1 + distance) * (1 + distance))
    return total


@kernel(steps=lambda segment, table, pairs, clauses, doc_nums, *_: 20 * len(pairs) * len(doc_nums))
def score_pairs(
    segment: SegmentView,
    table: Buffer,
    pairs: Buffer,
    clauses: Clauses,
    doc_nums: Buffer,
    closeness: Buffer,
    scores: Buffer,
) -> int:
    """Score each pair of terms by its clause, with their closeness for a frequency, in those of
    the snapshot's `doc_nums` that are in this segment. Returns how many scores that gives.

    `closeness` and `scores` are zero, and have a row for each document.
    """
    num_pairs, postings, shift, count = len(pairs) // PAIR, segment.postings, segment.shift, 0
    for pair in range(num_pairs):
        first = stored_extent(segment.list_starts, table, pairs[pair * PAIR + FIRST_ROW])
        second = stored_extent(segment.list_starts, table, pairs[pair * PAIR + SECOND_ROW])
        weight, saturation, base, slope = formula_of(clauses, pair)
        norms, gap = norms_of(clauses, pair, segment), pairs[pair * PAIR + GAP]
        for number in range(len(doc_nums)):
            row = doc_nums[number] - segment.base
            if not 0 <= row < segment.num_rows:
                continue
            at = find_doc(postings, first[0], first[1], shift, row)
            other = find_doc(postings, second[0], second[1], shift, row) if at >= 0 else -1
            if other < 0:
                continue
            freq = _closeness(positions_of(segment, at), positions_of(segment, other), gap)
            if freq:
                closeness[number * num_pairs + pair] = freq
                norm = base + slope * norms[row]
                scores[number * num_pairs + pair] = term_score(weight, freq, saturation, norm)
                count += 1
    return count
