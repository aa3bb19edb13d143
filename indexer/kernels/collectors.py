"""Read the columns that filters, facets and sort orders go by.

A column numbers its distinct values in order, and holds a cell for each of the snapshot's rows:
the number of its value, or NO_VALUE. A row with several has instead the negative of the place,
past the cells, where their numbers follow each other up to a NO_VALUE.
"""

from indexer.kernels.program import FIELD, HIGH, LOW, NODE
from indexer.kernels.runtime import Buffer, helper, kernel

NO_VALUE = -1


@helper
def is_between(column: Buffer, doc_num: int, low: int, high: int) -> bool:
    """Whether the document has a value numbered in [low, high)."""
    value = column[doc_num]
    if value < NO_VALUE:
        at = -value
        while NO_VALUE < column[at] < low:
            at += 1
        value = column[at]
    between: bool = (low <= value) & (value < high)
    return between


@helper
def keep_between(column: Buffer, base: int, low: int, high: int, rows: Buffer) -> int:
    """Keep in place the rows with a value numbered in [low, high); return how many."""
    count = 0
    for row in rows:
        rows[count] = row
        count += is_between(column, base + row, low, high)
    return count


@kernel(steps=lambda column, low, high, doc_nums, *_: 5 * len(doc_nums), brief=True)
def mark_between(column: Buffer, low: int, high: int, doc_nums: Buffer, marks: Buffer) -> None:
    for at in range(len(doc_nums)):
        marks[at] = is_between(column, doc_nums[at], low, high)


@helper
def passes(nodes: Buffer, first: int, cells: Buffer, doc_num: int) -> bool:
    """Whether the document matches each node from `first` on. All are VALUES nodes."""
    for at in range(first * NODE, len(nodes), NODE):
        if not is_between(cells[nodes[at + FIELD] :], doc_num, nodes[at + LOW], nodes[at + HIGH]):
            return False
    return True


@kernel(steps=lambda column, base, doc_nums, *_: len(doc_nums))
def count_values(column: Buffer, base: int, doc_nums: Buffer, counts: Buffer) -> None:
    """Add 1 to `counts` for each value of each document."""
    cells = column[base:]
    for doc_num in doc_nums:
        value = cells[doc_num]
        if value > NO_VALUE:
            counts[value] += 1
        elif value < NO_VALUE:
            at = -value
            while column[at] != NO_VALUE:
                counts[column[at]] += 1
                at += 1
