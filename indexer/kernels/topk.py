"""Keep the k best hits of a query.

The heap has the worst hit at its root. It is carried from one segment to the next, so its doc_nums
are the snapshot's. A place that no hit has taken yet has doc_num -1 and score 0.
"""

from typing import NamedTuple

from indexer.kernels.runtime import Buffer, helper, kernel, slicer
from indexer.kernels.sorting import compare, string_at

Heap = tuple[Buffer, Buffer]  # scores and doc_nums


class Order(NamedTuple):
    """The higher key comes first, then the higher score, then the lower doc_id."""

    keys: Buffer  # one for each row, none negative; or empty
    id_text: Buffer  # the doc_ids of all rows, end to end
    id_starts: Buffer
    id_size: int  # of each if all are alike, which saves reading `id_starts`; else 0


@helper
def clear(heap: Heap) -> None:
    scores, doc_nums = heap
    for at in range(len(scores)):
        scores[at], doc_nums[at] = 0.0, -1


@slicer
def _doc_id(order: Order, doc_num: int) -> Buffer:
    if order.id_size:
        return order.id_text[doc_num * order.id_size : (doc_num + 1) * order.id_size]
    return string_at(order.id_text, order.id_starts, doc_num)


@helper
def _worse(score: float, doc_num: int, other_score: float, other: int, order: Order) -> bool:
    if doc_num < 0 or other < 0:
        return doc_num < other
    if len(order.keys) and order.keys[doc_num] != order.keys[other]:
        return bool(order.keys[doc_num] < order.keys[other])
    if score != other_score:
        return score < other_score
    return compare(_doc_id(order, doc_num), _doc_id(order, other)) > 0


@helper
def _replace_worst(heap: Heap, end: int, score: float, doc_num: int, order: Order) -> None:
    """Put a hit in place of the root of the first `end` places, and let it sink."""
    scores, doc_nums = heap
    at, child = 0, 1
    while child < end:
        if child + 1 < end and _worse(
            scores[child + 1], doc_nums[child + 1], scores[child], doc_nums[child], order
        ):
            child += 1
        if not _worse(scores[child], doc_nums[child], score, doc_num, order):
            break
        scores[at], doc_nums[at] = scores[child], doc_nums[child]
        at, child = child, 2 * child + 1
    scores[at], doc_nums[at] = score, doc_num


@helper
def offer(heap: Heap, score: float, doc_num: int, order: Order) -> None:
    if _worse(heap[0][0], heap[1][0], score, doc_num, order):
        _replace_worst(heap, len(heap[0]), score, doc_num, order)


@helper
def sort(heap: Heap, order: Order) -> int:
    """Order the heap best first, and return the number of hits in it."""
    (scores, doc_nums), count = heap, 0
    for end in range(len(scores) - 1, -1, -1):
        score, doc_num = scores[0], doc_nums[0]
        _replace_worst(heap, end, scores[end], doc_nums[end], order)
        scores[end], doc_nums[end] = score, doc_num
        count += doc_num >= 0
    return count


@helper
def _raise_lowest(values: Buffer, value: float) -> float:
    """In a heap of numbers alone, replace the lowest with a higher one. Returns the new lowest."""
    at, child = 0, 1
    while child < len(values):
        child += child + 1 < len(values) and values[child + 1] < values[child]
        if values[child] >= value:
            break
        values[at] = values[child]
        at, child = child, 2 * child + 1
    values[at] = value
    return float(values[0])


@kernel(steps=lambda scores, *_: 30 * len(scores))
def select(scores: Buffer, doc_nums: Buffer, order: Order, heap: Heap) -> None:
    """Fill the heap, which is not empty, with the best of at least as many hits, in order."""
    clear(heap)
    for at in range(len(scores)):
        offer(heap, scores[at], doc_nums[at], order)
    sort(heap, order)


@helper
def keep_first(doc_nums: Buffer, keys: Buffer, best: Buffer, kept: Buffer) -> int:
    """Write to `kept` the documents whose sort keys could put them among the first k.

    `best` is scratch of length k.
    """
    count = least = 0
    for at in range(len(best)):
        best[at] = least
    for doc_num in doc_nums:
        if keys[doc_num] >= least:
            kept[count], count = doc_num, count + 1
            if keys[doc_num] > least:
                least = int(_raise_lowest(best, float(keys[doc_num])))
    size = 0
    for doc_num in kept[:count]:
        kept[size] = doc_num
        size += keys[doc_num] >= least
    return size
