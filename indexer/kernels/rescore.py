"""Raise the best documents' scores for words that stand close together, and for whole titles."""

from indexer.kernels import topk
from indexer.kernels.clauses import (
    END,
    REQUIRED,
    ROW,
    START,
    WEIGHT,
    formula_of,
    on_grid,
    posting_score,
)
from indexer.kernels.postings import bisect, doc_of, first_position
from indexer.kernels.runtime import Buffer, helper, kernel

REACH = 8  # positions
LEAD_SHARE = 0.5  # of a whole title's bonus, for the part before its subtitle

# What is noted for an explanation, in a table of the same shape as `rows`.
EARLIER, CLOSENESS, SCORE, TITLE = range(4)


@helper
def _closeness(positions: Buffer, at: int, end: int, other: int, other_end: int, gap: int) -> float:
    """The sum over one word's occurrences of 1 / (1 + d)^2, where the other word's nearest
    occurrence is d away from standing `gap` positions later."""
    total = 0.0
    for position in positions[at:end]:
        ideal = position + gap
        while other + 1 < other_end and positions[other + 1] <= ideal:
            other += 1
        distance = abs(positions[other] - ideal)
        if other + 1 < other_end:
            distance = min(distance, positions[other + 1] - ideal)
        if distance <= REACH:
            total += 1.0 / ((1 + distance) * (1 + distance))
    return total


@kernel(steps=lambda rows, *args: len(rows) * len(args[-1]) // 2)
def rescore(
    rows: Buffer,
    sizes: Buffer,
    postings: Buffer,
    shift: int,
    id_text: Buffer,
    id_starts: Buffer,
    positions: Buffer,
    marks: Buffer,
    title_keys: Buffer,
    base: int,
    reorder: bool,
    key: int,
    whole_title: float,
    notes: Buffer,
    hits: Buffer,
) -> None:
    """Raise the scores in `hits` of this segment's documents, which are numbered from `base`.

    rows: one for each word of the query, in order. Those not REQUIRED are stop words, which
        are skipped over if two other words remain.
    title_keys: of each document's title and of its lead. If the query's `key` is one of them,
        the score grows by the share `whole_title` of itself.
    reorder: this is the last segment, so the hits are to be sorted again.
    notes: empty, or at least one row long and as long as `rows`.
    """
    num_words = 0
    for row in range(0, len(rows), ROW):
        num_words += rows[row + REQUIRED] > 0
    for hit in range(0, len(hits), 2):
        doc_num = int(hits[hit + 1]) - base
        if not 0 <= 2 * doc_num < len(title_keys):
            continue
        if key and (key == title_keys[2 * doc_num] or key == title_keys[2 * doc_num + 1]):
            share = 1.0 if key == title_keys[2 * doc_num] else LEAD_SHARE
            bonus = on_grid(hits[hit] * whole_title * share)
            hits[hit] += bonus
            if len(notes):
                notes[TITLE] = bonus
        earlier = earlier_at = -1
        for row in range(0, len(rows), ROW):
            if num_words >= 2 and not rows[row + REQUIRED]:
                continue
            end = int(rows[row + END])
            at = bisect(postings, int(rows[row + START]), end, doc_num << shift)
            if at == end or doc_of(postings[at], shift) != doc_num:
                at = -1
            elif earlier_at >= 0 and earlier_at != at:
                first = first_position(postings, marks, shift, earlier_at)
                second = first_position(postings, marks, shift, at)
                first_end = first + (postings[earlier_at] & ((1 << shift) - 1))
                second_end = second + (postings[at] & ((1 << shift) - 1))
                gap = (row - earlier) // ROW
                closeness = _closeness(positions, first, first_end, second, second_end, gap)
                if closeness:
                    lighter = row if rows[row + WEIGHT] < rows[earlier + WEIGHT] else earlier
                    score = posting_score(formula_of(rows, lighter), sizes, doc_num, closeness)
                    hits[hit] += score
                    if len(notes):
                        notes[row + EARLIER] = float(earlier)
                        notes[row + CLOSENESS], notes[row + SCORE] = closeness, score
            earlier, earlier_at = row, at
    if reorder:
        topk.sort_again(hits, (id_text, id_starts))
