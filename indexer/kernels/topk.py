"""Keep the k best hits of a query.

`heap` holds k (score, doc_num) pairs, flat, the worst at the root. It is carried from one segment
to the next, so these doc_nums count through all of them. Of two equal scores the worse is the one
whose doc_id sorts later. A place that no hit has taken yet has doc_num -1 and the lowest score
that is of interest.
"""

from indexer.kernels.runtime import Buffer, helper

# The doc_ids of all rows end to end, and where each begins and the last ends.
Ids = tuple[Buffer, Buffer]

# Which call this is, of those that share a heap. They are bits.
FIRST, LAST = 1, 2


@helper
def clear(heap: Buffer, floor: float) -> None:
    for at in range(0, len(heap), 2):
        heap[at], heap[at + 1] = floor, -1.0


@helper
def _sorts_later(doc_num: int, other: int, ids: Ids) -> bool:
    text, starts = ids
    at, end, other_at, other_end = (
        starts[doc_num],
        starts[doc_num + 1],
        starts[other],
        starts[other + 1],
    )
    while at < end and other_at < other_end:
        if text[at] != text[other_at]:
            return bool(text[at] > text[other_at])
        at, other_at = at + 1, other_at + 1
    return bool(at < end)


@helper
def _worse(score: float, doc: float, other_score: float, other: float, ids: Ids) -> bool:
    if score != other_score:
        return score < other_score
    return other >= 0 and (doc < 0 or _sorts_later(int(doc), int(other), ids))


@helper
def offer(heap: Buffer, score: float, doc_num: int, ids: Ids) -> None:
    if _worse(heap[0], heap[1], score, float(doc_num), ids):
        _replace_worst(heap, len(heap), score, float(doc_num), ids)


@helper
def _replace_worst(heap: Buffer, end: int, score: float, doc: float, ids: Ids) -> None:
    """Put a hit in place of the root of heap[:end], and let it sink."""
    at, child = 0, 2
    while child < end:
        if child + 2 < end and _worse(
            heap[child + 2], heap[child + 3], heap[child], heap[child + 1], ids
        ):
            child += 2
        if not _worse(heap[child], heap[child + 1], score, doc, ids):
            break
        heap[at], heap[at + 1] = heap[child], heap[child + 1]
        at, child = child, 2 * child + 2
    heap[at], heap[at + 1] = score, doc


@helper
def sort(heap: Buffer, ids: Ids) -> int:
    """Order the heap best first, and return the number of hits in it."""
    count = 0
    for end in range(len(heap) - 2, -1, -2):
        score, doc = heap[0], heap[1]
        _replace_worst(heap, end, heap[end], heap[end + 1], ids)
        heap[end], heap[end + 1] = score, doc
        count += doc >= 0
    return count


@helper
def sort_again(hits: Buffer, ids: Ids) -> None:
    """Insertion sort, best first: for a few hits that are nearly in order."""
    for place in range(2, len(hits), 2):
        score, doc, at = hits[place], hits[place + 1], place
        while at and _worse(hits[at - 2], hits[at - 1], score, doc, ids):
            hits[at], hits[at + 1] = hits[at - 2], hits[at - 1]
            at -= 2
        hits[at], hits[at + 1] = score, doc


@helper
def raise_lowest(scores: Buffer, score: float) -> float:
    """In a heap of scores alone, replace the lowest with a higher one. Returns the new lowest."""
    at, child = 0, 1
    while child < len(scores):
        child += child + 1 < len(scores) and scores[child + 1] < scores[child]
        if scores[child] >= score:
            break
        scores[at] = scores[child]
        at, child = child, 2 * child + 1
    scores[at] = score
    return float(scores[0])
