"""Find the documents of a segment that match a query's tree.

Each node narrows a set of documents, which at first is all of them. ALL hands the set to its
children in turn, the rarest first. ANY and NOT hand each child a copy, on a higher level of the
scratch memory. So the work follows the shortest list that every match must be in.
"""

from indexer.kernels import sets
from indexer.kernels.collectors import keep_between
from indexer.kernels.postings import SegmentView
from indexer.kernels.program import (
    ALL,
    ANY,
    FIELD,
    HIGH,
    LOW,
    MAYBE,
    NODE,
    NOT,
    OP,
    ROWS,
    UNION,
    VALUES,
    Lists,
    Scratch,
    after,
    length_of,
    postings_in,
)
from indexer.kernels.runtime import Buffer, helper, slicer

EVERY = -1  # as the size of a set: all rows, not listed
TOO_DEEP = -2  # the scratch memory has too few levels
DONE = 1 << 62  # as a cost

# Numba cannot cache a recursive function, so the walk keeps a stack of its own.
FRAME_NODE, FRAME_LEVEL, FRAME_CHILD = range(3)
FRAME = 3


@helper
def _estimate(nodes: Buffer, table: Buffer, num_columns: int, num_rows: int, costs: Buffer) -> None:
    """At most how many documents each node lets through."""
    for node in range(len(costs) - 1, -1, -1):
        op = nodes[node * NODE + OP]
        if op <= UNION:
            costs[node] = length_of(table, node * num_columns)
        elif op == ROWS:
            costs[node] = nodes[node * NODE + HIGH] - nodes[node * NODE + LOW]
        elif op == MAYBE:
            costs[node] = DONE
        else:
            cost, child = 0 if op == ANY else num_rows + (op == NOT), node + 1
            while op in (ALL, ANY) and child < after(nodes, node):
                if costs[child] != DONE:
                    cost = min(cost, costs[child]) if op == ALL else cost + costs[child]
                child = after(nodes, child)
            costs[node] = cost


@helper
def _next_child(nodes: Buffer, node: int, costs: Buffer, previous: int) -> int:
    """Of an ALL the cheapest that is left, and otherwise that after `previous`; 0 if none."""
    cheapest = nodes[node * NODE + OP] == ALL
    best, child = 0, after(nodes, previous) if previous and not cheapest else node + 1
    while child < after(nodes, node) and (cheapest or not best):
        if costs[child] < (costs[best] if best else DONE):
            best = child
        child = after(nodes, child)
    costs[best] = DONE
    return best


@slicer
def _level(scratch: Scratch, level: int) -> Buffer:
    return scratch.sets[level * len(scratch.candidates) :]


@slicer
def _bitmap(scratch: Scratch, level: int, num_rows: int) -> Buffer:
    start = level * ((len(scratch.candidates) >> 5) + 1)
    return scratch.bits[start : start + (num_rows >> 5) + 1]


@helper
def _list_rows(doc_nums: Buffer, start: int, end: int) -> int:
    for at in range(end - start):
        doc_nums[at] = start + at
    return max(0, end - start)


@helper
def _copy(scratch: Scratch, sizes: Buffer, level: int, to: int) -> None:
    source, target = _level(scratch, level), _level(scratch, to)
    for at in range(sizes[level]):
        target[at] = source[at]
    sizes[to] = sizes[level]


@helper
def _unite(union: Buffer, count: int, seen: Buffer, others: Buffer, is_last: bool) -> int:
    """Append those of the `others` that are not `seen`, and mark them unless no more will come."""
    size = sets.keep(others, seen, 0) if count else len(others)
    end = union[count:]
    for at in range(size):
        end[at] = others[at]
    if not is_last:
        sets.mark(seen, others[:size])
    return count + size


@helper
def _keep_rows(doc_nums: Buffer, count: int, start: int, end: int) -> int:
    if count == EVERY:
        return _list_rows(doc_nums, start, end)
    kept = 0
    for doc_num in doc_nums[:count]:
        doc_nums[kept] = doc_num
        kept += start <= doc_num < end
    return kept


@helper
def match(
    segment: SegmentView,
    nodes: Buffer,
    lists: Lists,
    num_columns: int,
    cells: Buffer,
    scratch: Scratch,
    count: int,
) -> int:
    """Narrow the `count` documents on level 0, or EVERY one, to the live ones that match.

    Returns how many are left, or TOO_DEEP, after which the scratch memory is of no use.
    """
    num_nodes, num_rows = len(nodes) // NODE, segment.num_rows
    levels = len(scratch.sets) // len(scratch.chosen)
    costs, sizes = scratch.integers[:num_nodes], scratch.integers[num_nodes:]
    frames = scratch.integers[num_nodes + levels :]
    _estimate(nodes, lists.table, num_columns, num_rows, costs)
    sizes[0] = count
    top = frames[FRAME_NODE] = frames[FRAME_LEVEL] = frames[FRAME_CHILD] = 0
    while top >= 0:
        node, level = frames[top + FRAME_NODE], frames[top + FRAME_LEVEL]
        op, previous = nodes[node * NODE + OP], frames[top + FRAME_CHILD]
        low, high = nodes[node * NODE + LOW], nodes[node * NODE + HIGH]
        doc_nums, bits = _level(scratch, level), _bitmap(scratch, level, num_rows)
        child, inner = 0, level + (2 if op == ANY else 1 if op == NOT else 0)
        if inner >= levels:
            return TOO_DEEP
        if op <= UNION:
            postings = postings_in(segment, lists, node * num_columns)
            sizes[level] = sets.intersect(
                postings, segment.shift, doc_nums, sizes[level], bits, scratch.chosen
            )
        elif op == ROWS:
            start, end = max(low - segment.base, 0), min(high - segment.base, num_rows)
            sizes[level] = _keep_rows(doc_nums, sizes[level], start, end)
        elif op == ANY:
            union, seen = _level(scratch, level + 1), _bitmap(scratch, level + 1, num_rows)
            found = _level(scratch, inner)[: sizes[inner] if previous else 0]
            child = _next_child(nodes, node, costs, previous)
            united = sizes[level + 1] if previous else 0
            sizes[level + 1] = _unite(union, united, seen, found, not child)
            if not child:
                sets.unmark(seen, union[:united])
                _copy(scratch, sizes, level + 1, level)
        else:
            if (op == ALL and sizes[level]) or (op == NOT and not previous):
                child = _next_child(nodes, node, costs, previous)
            if sizes[level] == EVERY and (op != ALL or not child):
                sizes[level] = _list_rows(doc_nums, 0, num_rows)
            if op == VALUES:
                column = cells[nodes[node * NODE + FIELD] :]
                sizes[level] = keep_between(
                    column, segment.base, low, high, doc_nums[: sizes[level]]
                )
            elif op == NOT and previous:
                unwanted = _level(scratch, inner)[: sizes[inner]]
                sets.mark(bits, unwanted)
                sizes[level] = sets.keep(doc_nums[: sizes[level]], bits, 0)
                sets.unmark(bits, unwanted)
        frames[top + FRAME_CHILD] = child
        top += FRAME if child else -FRAME
        if child:
            frames[top + FRAME_NODE], frames[top + FRAME_LEVEL] = child, inner
            frames[top + FRAME_CHILD] = 0
            if inner > level:
                _copy(scratch, sizes, level, inner)
    if len(segment.dead):
        return sets.keep(scratch.sets[: sizes[0]], segment.live, 1)
    return int(sizes[0])
