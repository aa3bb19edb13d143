"""A query as kernels see it: its tree and its posting lists, as rows of integers."""

from typing import NamedTuple

from indexer.kernels.postings import SegmentView, freq_of
from indexer.kernels.runtime import Buffer, helper, slicer

# `nodes` holds the tree in prefix order. SIZE counts a node and all below it.
OP, SIZE, FIELD, LOW, HIGH = range(5)
NODE = 5

TERM = 0  # one term in FIELD
PHRASE = 1  # its TERM children in a row, up to LOW places out of position
UNION = 2  # its TERM and PREFIX children, counted as one term
PREFIX = 3  # all terms that start so
VALUES = 4  # a value numbered in [LOW, HIGH), in the column that starts at FIELD
ROWS = 5  # the snapshot's doc_nums in [LOW, HIGH)
ALL, ANY, NOT = 6, 7, 8
MAYBE = 9  # its children score, and have no say in what matches

# Field numbers. Those with lists of their own follow these.
BAG = 0  # all searched fields together
TEXT = 1  # the main field: the first positions in the bag
NOWHERE = 2  # a field that no row has
OWN = -1  # as a column: each node's own field

# A ranker may want each term's lists in further fields, so the table of lists has a row for each
# node and column, numbered node * columns + column. Column 0 is the one that matches.
FIRST_LIST, END_LIST, START, END, DERIVED = range(5)
LIST = 5


class Lists(NamedTuple):
    """A query's posting lists in one segment.

    A list that is not stored as such (a phrase's, a prefix's) is derived once, and then read like
    any other. Its postings hold doc_nums alone, and its frequencies lie beside them.
    """

    table: Buffer
    derived: Buffer
    derived_freqs: Buffer


class Scratch(NamedTuple):
    """Working memory for one query at a time. `scores` and `bits` are zero between kernels."""

    scores: Buffer  # one for each row
    best: Buffer  # as many as there are hits to keep
    candidates: Buffer  # one for each row, and one more
    partial: Buffer  # likewise: each candidate's score so far
    places: Buffer  # likewise: where a row is among the candidates, if it is
    chosen: Buffer  # likewise
    sets: Buffer  # levels, each as long as `candidates`; level 0 holds the matches
    bits: Buffer  # a bitmap for each level
    integers: Buffer  # a few for each node or clause
    floats: Buffer


@helper
def field_of(nodes: Buffer, node: int, columns: Buffer, column: int) -> int:
    field: int = nodes[node * NODE + FIELD] if columns[column] == OWN else columns[column]
    return field


@helper
def after(nodes: Buffer, node: int) -> int:
    """The next node that is not below this one."""
    end: int = node + nodes[node * NODE + SIZE]
    return end


@helper
def length_of(table: Buffer, row: int) -> int:
    length: int = table[row * LIST + END] - table[row * LIST + START]
    return length


@helper
def stored_extent(list_starts: Buffer, table: Buffer, row: int) -> tuple[int, int]:
    """Where the stored lists of a TERM or PREFIX lie, even if a list was derived from them."""
    first, end = table[row * LIST + FIRST_LIST], table[row * LIST + END_LIST]
    return list_starts[first] + 0, list_starts[end] + 0


@slicer
def postings_in(segment: SegmentView, lists: Lists, row: int) -> Buffer:
    start, end = lists.table[row * LIST + START], lists.table[row * LIST + END]
    if lists.table[row * LIST + DERIVED]:
        return lists.derived[start:end]
    return segment.postings[start:end]


@slicer
def freqs_in(lists: Lists, row: int) -> Buffer:
    """Empty if the postings hold the frequencies."""
    start, end = lists.table[row * LIST + START], lists.table[row * LIST + END]
    return lists.derived_freqs[start : end if lists.table[row * LIST + DERIVED] else start]


@helper
def freq_at(postings: Buffer, freqs: Buffer, shift: int, at: int) -> float:
    return float(freqs[at]) if len(freqs) else float(freq_of(postings[at], shift))


def num_postings(table: Buffer) -> int:
    return sum(table[END::LIST]) - sum(table[START::LIST])
