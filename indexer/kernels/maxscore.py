"""The top k of a ranked OR, by term-at-a-time MaxScore (Turtle and Flood, 1995)."""

import numpy as np

from indexer.kernels import topk
from indexer.kernels.clauses import (
    END,
    ROW,
    START,
    WEIGHT,
    formula_of,
    num_postings,
    posting_score,
    row_bound,
    row_length,
)
from indexer.kernels.postings import bisect, doc_of
from indexer.kernels.runtime import Buffer, helper, kernel

# Looking one document up in a list costs about as much as reading this many of its postings.
POSTINGS_PER_LOOKUP = 40


@helper
def _kth_best(candidates: Buffer, count: int, scores: Buffer, best: Buffer, floor: float) -> float:
    """Of the candidates' scores, or `floor` if that is higher. `best` is scratch of length k."""
    for at in range(len(best)):
        best[at] = floor
    for doc_num in candidates[:count]:
        if scores[doc_num] > floor:
            floor = topk.raise_lowest(best, scores[doc_num])
    return floor


@helper
def _prune(candidates: Buffer, count: int, scores: Buffer, needed: float) -> int:
    """Drop the candidates that score under `needed`, and return how many are left."""
    kept = 0
    for doc_num in candidates[:count]:
        score = scores[doc_num]
        candidates[kept] = doc_num
        scores[doc_num] = score if score >= needed else 0.0
        kept += score >= needed
    return kept


@kernel(steps=lambda rows, *_: 2 * num_postings(rows))
def top_any(
    rows: Buffer,
    postings: Buffer,
    shift: int,
    sizes: Buffer,
    id_text: Buffer,
    id_starts: Buffer,
    base: int,
    allowed: Buffer,
    scores: Buffer,
    candidates: Buffer,
    turn: int,
    heap: Buffer,
) -> int:
    """Offer a segment's best documents, numbered from `base`, to `heap`.

    On the FIRST turn the heap is cleared; on the LAST it is sorted, and its hits are counted.

    rows: all weights are positive. allowed: a flag per document, or empty to allow all.
    scores: a zero per document, and left so. candidates: room for every document and one more.

    A partial score never exceeds the final one, so the k-th best of them is a threshold. A
    document is dropped, or never taken up, when the lists still to come cannot lift it that far.
    """
    num_rows = len(rows) // ROW
    order = np.empty(num_rows, np.int64)  # heaviest first
    for number in range(num_rows):
        at = number
        while at and rows[order[at - 1] + WEIGHT] < rows[number * ROW + WEIGHT]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = number * ROW
    remaining = np.zeros(num_rows + 1)
    for step in range(num_rows - 1, -1, -1):
        bound = row_bound(rows, order[step]) if row_length(rows, order[step]) else 0.0
        remaining[step] = remaining[step + 1] + bound

    freq_mask, filtered = (1 << shift) - 1, len(allowed) > 0
    if turn & topk.FIRST:
        topk.clear(heap, 0.0)
    threshold, count, best = heap[0], 0, np.empty(len(heap) // 2)
    for step in range(num_rows):
        row, later = int(order[step]), float(remaining[step + 1])
        start, end = int(rows[row + START]), int(rows[row + END])
        formula = formula_of(rows, row)
        # This costs less than the list itself, and is of use only once scores can exceed the rest.
        if end - start > count > 0 and remaining[0] >= 2 * later:
            threshold = _kth_best(candidates, count, scores, best, threshold)
            if remaining[step] < threshold:
                count = _prune(candidates, count, scores, threshold - remaining[step])

        if remaining[step] >= threshold:  # A document not seen so far could still make it.
            best[:] = threshold
            for posting in postings[start:end]:
                doc_num = doc_of(posting, shift)
                if filtered and not allowed[doc_num]:
                    continue
                before = scores[doc_num]
                score = before + posting_score(formula, sizes, doc_num, posting & freq_mask)
                if score + later >= threshold:
                    candidates[count] = doc_num
                    count += before == 0.0
                    scores[doc_num] = score
                    if score > threshold:
                        threshold = topk.raise_lowest(best, score)
        elif count * POSTINGS_PER_LOOKUP < end - start:
            for candidate in candidates[:count]:
                at = bisect(postings, start, end, candidate << shift)
                if at < end and doc_of(postings[at], shift) == candidate:
                    term_freq = postings[at] & freq_mask
                    scores[candidate] += posting_score(formula, sizes, candidate, term_freq)
        else:
            for posting in postings[start:end]:
                doc_num = doc_of(posting, shift)
                if scores[doc_num] > 0.0:
                    scores[doc_num] += posting_score(formula, sizes, doc_num, posting & freq_mask)

    ids = id_text, id_starts
    for candidate in candidates[:count]:
        if scores[candidate] >= threshold:
            topk.offer(heap, scores[candidate], base + candidate, ids)
        scores[candidate] = 0.0
    return topk.sort(heap, ids) if turn & topk.LAST else 0
