"""Read posting lists.

A posting is doc_num << shift | term_freq, so a list is sorted as plain integers. All of a
segment's lists lie end to end in `postings`, and their positions in the same order in
`positions`. position_offsets[i] is where the positions of posting i * OFFSET_EVERY begin.
"""

from typing import NamedTuple

from indexer.kernels.runtime import Buffer, helper, slicer

OFFSET_EVERY = 32


class SegmentView(NamedTuple):
    """A segment as one snapshot sees it. Its doc_nums count from 0."""

    postings: Buffer
    positions: Buffer
    position_offsets: Buffer
    list_starts: Buffer
    text_widths: Buffer  # how many positions each row's `text` takes; it comes first
    live: Buffer  # a bit per row, in words of 32
    dead: Buffer  # the rows that are not live, ascending
    shift: int
    base: int  # the snapshot's doc_num for row 0
    num_rows: int


@helper
def unsigned(index: int) -> int:
    """The same number. Numba then spares itself the test for an index that counts from the end."""
    return index & 0xFFFFFFFF


@helper
def doc_of(posting: int, shift: int) -> int:
    # Adding 0 widens to a signed integer. Numba would otherwise shift to an unsigned one,
    # which turns into a float when it meets a signed one.
    return (posting + 0) >> shift


@helper
def freq_of(posting: int, shift: int) -> int:
    return (posting + 0) & ((1 << shift) - 1)


@helper
def bisect(values: Buffer, at: int, end: int, target: int) -> int:
    """The first place in [at, end) whose value is at least `target`, else `end`."""
    size = end - at
    while size > 1:
        half = size >> 1
        at = at + half if values[unsigned(at + half - 1)] < target else at
        size -= half
    return at + 1 if size == 1 and values[at] < target else at


@helper
def gallop(values: Buffer, at: int, end: int, target: int) -> int:
    """As `bisect`, in time logarithmic in the distance moved."""
    if at >= end or values[at] >= target:
        return at
    step = 4
    while at + step < end and values[unsigned(at + step)] < target:
        at += step
        step <<= 2
    return bisect(values, at + 1, min(at + step, end), target)


@helper
def find_doc(postings: Buffer, start: int, end: int, shift: int, doc_num: int) -> int:
    """The place of the document's posting in a list, or -1."""
    at = bisect(postings, start, end, doc_num << shift)
    return at if at < end and doc_of(postings[at], shift) == doc_num else -1


@helper
def first_position(postings: Buffer, position_offsets: Buffer, shift: int, at: int) -> int:
    """Where the positions of the posting at `at` begin."""
    start: int = position_offsets[at // OFFSET_EVERY] + 0
    for posting in postings[at - at % OFFSET_EVERY : at]:
        start += freq_of(posting, shift)
    return start


@slicer
def positions_of(segment: SegmentView, at: int) -> Buffer:
    """The positions of the posting at `at`."""
    start = first_position(segment.postings, segment.position_offsets, segment.shift, at)
    return segment.positions[start : start + freq_of(segment.postings[at], segment.shift)]
