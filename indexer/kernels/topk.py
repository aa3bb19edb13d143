"""Keep the k best hits of a query.

`heap` holds k (score, doc_num) pairs, flat, the worst at the root. Of two equal scores the
worse is the one whose doc_id sorts later, which `id_ranks` tells. A place that no hit has
taken yet has doc_num -1 and the lowest score that is of interest.
"""

from indexer.kernels.runtime import Buffer, helper


@helper
def clear(heap: Buffer, floor: float) -> None:
    for at in range(0, len(heap), 2):
        heap[at], heap[at + 1] = floor, -1.0


@helper
def _worse(score: float, doc: float, other_score: float, other: float, id_ranks: Buffer) -> bool:
    if score != other_score:
        return score < other_score
    return other >= 0 and (doc < 0 or id_ranks[int(doc)] > id_ranks[int(other)])


@helper
def admits(heap: Buffer, score: float, doc_num: int, id_ranks: Buffer) -> bool:
    return _worse(heap[0], heap[1], score, float(doc_num), id_ranks)


@helper
def replace_worst(heap: Buffer, end: int, score: float, doc: float, id_ranks: Buffer) -> None:
    """Put a hit in place of the root of heap[:end], and let it sink."""
    at, child = 0, 2
    while child < end:
        if child + 2 < end and _worse(
            heap[child + 2], heap[child + 3], heap[child], heap[child + 1], id_ranks
        ):
            child += 2
        if not _worse(heap[child], heap[child + 1], score, doc, id_ranks):
            break
        heap[at], heap[at + 1] = heap[child], heap[child + 1]
        at, child = child, 2 * child + 2
    heap[at], heap[at + 1] = score, doc


@helper
def sort(heap: Buffer, id_ranks: Buffer) -> int:
    """Order the heap best first, and return the number of hits in it."""
    count = 0
    for end in range(len(heap) - 2, -1, -2):
        score, doc = heap[0], heap[1]
        replace_worst(heap, end, heap[end], heap[end + 1], id_ranks)
        heap[end], heap[end + 1] = score, doc
        count += doc >= 0
    return count


@helper
def sort_again(hits: Buffer, id_ranks: Buffer) -> None:
    """Insertion sort, best first: for a few hits that are nearly in order."""
    for place in range(2, len(hits), 2):
        score, doc, at = hits[place], hits[place + 1], place
        while at and _worse(hits[at - 2], hits[at - 1], score, doc, id_ranks):
            hits[at], hits[at + 1] = hits[at - 2], hits[at - 1]
            at -= 2
        hits[at], hits[at + 1] = score, doc
