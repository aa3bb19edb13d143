"""Find a phrase in one document.

Shift each word's position back by its place in the phrase: the phrase is there if those positions
lie within `slop` of each other.
"""

from indexer.kernels.postings import SegmentView, first_position, freq_of, gallop
from indexer.kernels.program import stored_extent
from indexer.kernels.runtime import Buffer, helper

# A cursor for each word. TWIN is the cursor of the same word earlier in the phrase, or -1.
POSTING, LIST_END, POSITION, POSITIONS_END, TWIN = range(5)
CURSOR = 5


@helper
def open_cursors(
    segment: SegmentView, table: Buffer, first_row: int, stride: int, cursors: Buffer
) -> None:
    """Put each at the start of its list. The words' rows in `table` are `stride` apart."""
    for cursor in range(0, len(cursors), CURSOR):
        start, end = stored_extent(
            segment.list_starts, table, first_row + cursor // CURSOR * stride
        )
        cursors[cursor + POSTING], cursors[cursor + LIST_END] = start, end
        cursors[cursor + TWIN] = -1
        for earlier in range(0, cursor, CURSOR):
            if cursors[earlier + POSTING] == start:
                cursors[cursor + TWIN] = earlier


@helper
def next_phrase(
    segment: SegmentView, cursors: Buffer, doc_num: int, slop: int, first: bool
) -> bool:
    """Move each POSITION to its word in the phrase's first or next occurrence, if there is one.

    The document has all the words, and no POSTING is past it.
    """
    length, positions = len(cursors) // CURSOR, segment.positions
    opened = 0 if first else length  # A word's positions are found only once they are needed.
    cursors[POSITION] += 1
    latest, place = -length, 0
    while place < length:
        cursor = place * CURSOR
        if place == opened:
            posting, end = cursors[cursor + POSTING], cursors[cursor + LIST_END]
            posting = gallop(segment.postings, posting, end, doc_num << segment.shift)
            cursors[cursor + POSTING] = posting
            start = first_position(
                segment.postings, segment.position_offsets, segment.shift, posting
            )
            cursors[cursor + POSITION] = start
            cursors[cursor + POSITIONS_END] = start + freq_of(
                segment.postings[posting], segment.shift
            )
            opened += 1
        at, end = cursors[cursor + POSITION], cursors[cursor + POSITIONS_END]
        if cursors[cursor + TWIN] >= 0:  # A repeated word needs an occurrence of its own.
            at = max(at, cursors[cursors[cursor + TWIN] + POSITION] + 1)
        while at < end and positions[at] < latest - slop + place:
            at += 1
        if at >= end:
            return False
        cursors[cursor + POSITION] = at
        if positions[at] - place > latest:
            latest = positions[at] - place
            place = 0 if place else 1  # The earlier words may now be too far behind.
        else:
            place += 1
    return True
