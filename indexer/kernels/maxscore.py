"""The best of a segment's matches, by term-at-a-time MaxScore (Turtle and Flood, 1995).

A partial score never exceeds the final one, so the k-th best of them is a threshold. A document is
dropped, or never taken up, when the lists still to come cannot lift it that far.
"""

import numpy as np

from indexer.kernels import sets, topk
from indexer.kernels.clauses import (
    LIST_ROW,
    PLACES,
    Clauses,
    formula_of,
    norms_of,
    on_grid,
    term_score,
)
from indexer.kernels.postings import SegmentView, doc_of
from indexer.kernels.program import (
    Lists,
    Scratch,
    freq_at,
    freqs_in,
    length_of,
    num_postings,
    postings_in,
)
from indexer.kernels.runtime import Buffer, helper, kernel

# As a number of matches: they are not listed, being all the live documents that score.
IMPLIED = -1

# Which call this is, of those that share a heap. They are bits.
FIRST, LAST = 1, 2


@helper
def _heaviest_first(clauses: Clauses, table: Buffer, order: Buffer, remaining: Buffer) -> None:
    """remaining[i] is the most that the clauses from order[i] on can add to a score."""
    for clause in range(len(order)):
        at, weight = clause, formula_of(clauses, clause)[0]
        while at and formula_of(clauses, order[at - 1])[0] < weight:
            order[at] = order[at - 1]
            at -= 1
        order[at] = clause
    remaining[len(order)] = 0.0
    for step in range(len(order) - 1, -1, -1):
        weight, saturation, _, _ = formula_of(clauses, order[step])
        bound = on_grid(weight) if saturation else np.inf
        length = length_of(table, clauses.places[order[step] * PLACES + LIST_ROW])
        remaining[step] = remaining[step + 1] + (bound if length else 0.0)


@helper
def _fill(best: Buffer, value: float) -> None:
    for at in range(len(best)):
        best[at] = value


@helper
def _kth_best(doc_nums: Buffer, values: Buffer, best: Buffer, floor: float) -> float:
    """Of the documents' values, or `floor` if that is higher. `best` is scratch of length k."""
    _fill(best, floor)
    for doc_num in doc_nums:
        if values[doc_num] > floor:
            floor = topk.raise_lowest(best, float(values[doc_num]))
    return floor


@helper
def _keep_first(doc_nums: Buffer, keys: Buffer, best: Buffer) -> int:
    """Keep the documents whose sort keys could put them among the first k."""
    count, least = 0, _kth_best(doc_nums, keys, best, 0.0)
    for doc_num in doc_nums:
        doc_nums[count] = doc_num
        count += keys[doc_num] >= least
    return count


@helper
def _prune(candidates: Buffer, scores: Buffer, needed: float) -> int:
    """Drop the candidates that score under `needed`, and return how many are left."""
    kept = 0
    for doc_num in candidates:
        score = scores[doc_num]
        candidates[kept] = doc_num
        scores[doc_num] = score if score >= needed else 0.0
        kept += score >= needed
    return kept


def _steps(segment: SegmentView, lists: Lists, *_: Buffer) -> float:
    return 2 * num_postings(lists.table)


@kernel(steps=_steps)
def top(
    segment: SegmentView,
    lists: Lists,
    clauses: Clauses,
    scratch: Scratch,
    num_matches: int,
    order: topk.Order,
    turn: int,
    heap: topk.Heap,
) -> int:
    """Offer the best of the matches, which are on level 0 or IMPLIED, to the heap.

    On the FIRST turn the heap is cleared; on the LAST it is sorted, and its hits are counted.
    With sort keys the matches must be listed, and that list is used up.
    """
    shift, scores, candidates = segment.shift, scratch.scores, scratch.candidates
    num_clauses, best = len(clauses.places) // PLACES, scratch.best[: len(heap[0])]
    sequence, remaining = scratch.integers[:num_clauses], scratch.floats
    _heaviest_first(clauses, lists.table, sequence, remaining)
    if turn & FIRST:
        topk.clear(heap)
    by_score, listed = len(order.keys) == 0, num_matches != IMPLIED
    if not by_score:
        num_matches = _keep_first(scratch.sets[:num_matches], order.keys[segment.base :], best)
    matches, words = scratch.sets[: max(num_matches, 0)], (segment.num_rows >> 5) + 1
    match_bits, spare_bits = scratch.bits[:words], scratch.bits[words : 2 * words]
    sets.mark(match_bits, matches)

    threshold, count = heap[0][0] if by_score else 0.0, 0
    for step in range(num_clauses if num_matches else 0):
        clause, later = sequence[step], remaining[step + 1]
        row = clauses.places[clause * PLACES + LIST_ROW]
        postings, freqs = postings_in(segment, lists, row), freqs_in(lists, row)
        # This costs less than the list itself, and is of use only once scores can exceed the rest.
        if by_score and len(postings) > count >= len(best) and remaining[0] >= 2 * later:
            threshold = _kth_best(candidates[:count], scores, best, threshold)
            if remaining[step] < threshold:
                count = _prune(candidates[:count], scores, threshold - remaining[step])

        admitting = remaining[step] >= threshold  # A document not seen so far could still make it.
        size, chosen = len(postings), scratch.chosen
        if not admitting:
            size = sets.choose(postings, shift, candidates[:count], spare_bits, False, chosen)
        elif listed:
            size = sets.choose(postings, shift, matches, match_bits, True, chosen)
        whole = admitting and not listed

        weight, saturation, base, slope = formula_of(clauses, clause)
        norms = norms_of(clauses, clause, segment)
        _fill(best, threshold)
        for number in range(size):
            at = number if whole else chosen[number] + 0
            doc_num = doc_of(postings[at], shift)
            term_freq, before = freq_at(postings, freqs, shift, at), scores[doc_num]
            score = before + term_score(
                weight, term_freq, saturation, base + slope * norms[doc_num]
            )
            if score + later >= threshold and sets.has(segment.live, doc_num):
                candidates[count] = doc_num
                count += before == 0.0
                scores[doc_num] = score
                if score > threshold and by_score:
                    threshold = topk.raise_lowest(best, score)

    # With no threshold nothing was dropped, and a match that scores nothing may yet be a hit.
    for doc_num in matches if listed and threshold == 0.0 else candidates[:count]:
        if scores[doc_num] >= threshold:
            topk.offer(heap, scores[doc_num], segment.base + doc_num, order)
        scores[doc_num] = 0.0
    sets.unmark(match_bits, matches)
    return topk.sort(heap, order) if turn & LAST else 0
