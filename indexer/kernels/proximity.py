"""Measure how close together two words stand in a document."""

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


@kernel(steps=lambda segment, table, pairs, doc_nums, *_: 20 * len(pairs) * len(doc_nums))
def measure_closeness(
    segment: SegmentView, table: Buffer, pairs: Buffer, doc_nums: Buffer, closeness: Buffer
) -> None:
    """For each pair of terms, in those of the snapshot's `doc_nums` that are in this segment.

    `closeness` is zero, and has a row for each document.
    """
    num_pairs, postings, shift = len(pairs) // PAIR, segment.postings, segment.shift
    for pair in range(num_pairs):
        first = stored_extent(segment.list_starts, table, pairs[pair * PAIR + FIRST_ROW])
        second = stored_extent(segment.list_starts, table, pairs[pair * PAIR + SECOND_ROW])
        for number in range(len(doc_nums)):
            doc_num = doc_nums[number] - segment.base
            if not 0 <= doc_num < segment.num_rows:
                continue
            at = find_doc(postings, first[0], first[1], shift, doc_num)
            other = find_doc(postings, second[0], second[1], shift, doc_num) if at >= 0 else -1
            if other >= 0:
                closeness[number * num_pairs + pair] = _closeness(
                    positions_of(segment, at),
                    positions_of(segment, other),
                    pairs[pair * PAIR + GAP],
                )
