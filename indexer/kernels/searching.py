"""Run a query over one segment: list its matches if that is of use, and keep the best."""

from indexer.kernels import topk
from indexer.kernels.clauses import Clauses, scores_imply_match
from indexer.kernels.matching import EVERY, TOO_DEEP, match
from indexer.kernels.maxscore import offer_best
from indexer.kernels.postings import SegmentView
from indexer.kernels.program import Lists, Scratch, num_postings
from indexer.kernels.runtime import Buffer, kernel

# What a call is to do, as bits. The FIRST of those that share a heap clears it, and the LAST
# sorts it. With LISTING, the matches are left on level 0.
FIRST, LAST, LISTING = 1, 2, 4

UNCOUNTED = -1


def _steps(segment: SegmentView, nodes: Buffer, lists: Lists, *_: Buffer) -> float:
    return 4 * num_postings(lists.table) or segment.num_rows


@kernel(steps=_steps)
def search_segment(
    segment: SegmentView,
    nodes: Buffer,
    lists: Lists,
    num_columns: int,
    cells: Buffer,
    clauses: Clauses,
    scratch: Scratch,
    among: int,
    order: topk.Order,
    task: int,
    heap: topk.Heap,
) -> tuple[int, int]:
    """Search `among` so many documents on level 0, or EVERY one.

    Returns the number of matches, UNCOUNTED or TOO_DEEP; and, if LAST, that of the hits.
    """
    k, count = len(heap[0]), UNCOUNTED
    if task & FIRST:
        topk.clear(heap)
    # A ranked OR, filtered or not, is quicker without a list of its matches.
    listed = not (k and among == EVERY and len(order.keys) == 0) or not scores_imply_match(
        nodes, num_columns, clauses.places, scratch
    )
    if listed or task & LISTING:
        count = match(segment, nodes, lists, num_columns, cells, scratch, among)
    if count == TOO_DEEP or not k:
        return count, 0
    matches = scratch.sets[: count if listed else 0]
    if len(order.keys):
        keys = order.keys[segment.base :]
        size = topk.keep_first(matches, keys, scratch.best[:k], scratch.candidates)
        matches = scratch.candidates[:size]
    offer_best(segment, lists, clauses, scratch, matches, listed, nodes, cells, order, heap)
    return count, topk.sort(heap, order) if task & LAST else 0
