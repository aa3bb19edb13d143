"""Documents that hold every required term, perhaps as a phrase: leapfrog from the rarest.

A phrase is the first `length` required rows. Shift each word's position back by its place in
the phrase: the phrase is there if those positions lie within `slop` of each other.
"""

import numpy as np

from indexer.kernels import topk
from indexer.kernels.clauses import END, REQUIRED, ROW, START, WEIGHT, row_length, row_score
from indexer.kernels.postings import doc_of, first_position, gallop
from indexer.kernels.runtime import Buffer, helper, kernel

# What is known of each row while walking, in a table of the same shape as `rows`.
AT, STOP, BY_RARITY, BY_PLACE, POSITION, LAST_POSITION, TWIN = range(7)
NO_MORE = -1


@helper
def _begin(rows: Buffer, cursors: Buffer) -> int:
    """Set up the cursors. Returns the size of the table's part that lists the required rows."""
    size = 0
    for row in range(0, len(rows), ROW):
        cursors[row + AT], cursors[row + STOP] = int(rows[row + START]), int(rows[row + END])
        if rows[row + REQUIRED]:
            cursors[size + BY_PLACE], cursors[size + TWIN] = row, -1
            for place in range(0, size, ROW):  # the same word, earlier in the phrase
                if cursors[cursors[place + BY_PLACE] + AT] == cursors[row + AT]:
                    cursors[size + TWIN] = place
            at = size
            while at and row_length(rows, cursors[at - ROW + BY_RARITY]) > row_length(rows, row):
                cursors[at + BY_RARITY] = cursors[at - ROW + BY_RARITY]
                at -= ROW
            cursors[at + BY_RARITY] = row
            size += ROW
    return size


@helper
def _next_common(postings: Buffer, shift: int, cursors: Buffer, size: int, doc_num: int) -> int:
    """Move the required cursors to the first document from `doc_num` on that they all hold."""
    turn = 0
    while turn < size:
        row = cursors[turn + BY_RARITY]
        at = gallop(postings, cursors[row + AT], cursors[row + STOP], doc_num << shift)
        if at == cursors[row + STOP]:
            return NO_MORE
        cursors[row + AT] = at
        found = doc_of(postings[at], shift)
        turn = turn + ROW if found == doc_num or turn == 0 else 0
        doc_num = found
    return doc_num


@helper
def _open_positions(
    postings: Buffer, shift: int, marks: Buffer, cursors: Buffer, length: int
) -> None:
    """Turn to the phrase's positions in the document under the cursors."""
    for place in range(0, length * ROW, ROW):
        at = cursors[cursors[place + BY_PLACE] + AT]
        first = first_position(postings, marks, shift, at)
        cursors[place + POSITION] = first
        cursors[place + LAST_POSITION] = first + (postings[at] & ((1 << shift) - 1))


@helper
def _next_phrase(positions: Buffer, cursors: Buffer, length: int, slop: int) -> bool:
    """Move past the first word of the phrase's next occurrence, if it has one."""
    latest, settled = -length, False
    while not settled:
        settled = True
        for place in range(0, length * ROW, ROW):
            at, end = cursors[place + POSITION], cursors[place + LAST_POSITION]
            if cursors[place + TWIN] >= 0:  # A repeated word needs an occurrence of its own.
                at = max(at, cursors[cursors[place + TWIN] + POSITION] + 1)
            at = gallop(positions, at, end, latest - slop + place // ROW)
            if at >= end:
                return False
            cursors[place + POSITION] = at
            if positions[at] - place // ROW > latest:
                latest = positions[at] - place // ROW
                settled = settled and place == 0
    cursors[POSITION] += 1
    return True


def _steps(rows: Buffer, *_: Buffer) -> float:
    lengths = (rows[END::ROW] - rows[START::ROW])[rows[REQUIRED::ROW] > 0]
    return float(lengths.min() * len(rows))


@kernel(steps=_steps)
def top_all(
    rows: Buffer,
    postings: Buffer,
    shift: int,
    sizes: Buffer,
    id_ranks: Buffer,
    allowed: Buffer,
    positions: Buffer,
    marks: Buffer,
    length: int,
    floor: float,
    heap: Buffer,
) -> int:
    """As `top_any`, for rows of which at least one is required; weights may be zero.

    `length` is that of an exact phrase, or 0. Positions are read only for a document whose
    score would take it into the heap.
    """
    cursors = np.empty(len(rows), np.int64)
    size = _begin(rows, cursors)
    topk.clear(heap, floor)
    doc_num = _next_common(postings, shift, cursors, size, 0)
    while doc_num != NO_MORE:
        if len(allowed) == 0 or allowed[doc_num]:
            score = 0.0
            for row in range(0, len(rows), ROW):
                if rows[row + WEIGHT]:
                    end = cursors[row + STOP]
                    at = cursors[row + AT] = gallop(
                        postings, cursors[row + AT], end, doc_num << shift
                    )
                    if at < end and doc_of(postings[at], shift) == doc_num:
                        term_freq = postings[at] & ((1 << shift) - 1)
                        score += row_score(rows, row, sizes, doc_num, term_freq)
            if topk.admits(heap, score, doc_num, id_ranks):
                _open_positions(postings, shift, marks, cursors, length)
                if length == 0 or _next_phrase(positions, cursors, length, 0):
                    topk.replace_worst(heap, len(heap), score, float(doc_num), id_ranks)
        doc_num = _next_common(postings, shift, cursors, size, doc_num + 1)
    return topk.sort(heap, id_ranks)


@kernel(steps=_steps)
def count_phrase(
    rows: Buffer,
    postings: Buffer,
    shift: int,
    positions: Buffer,
    marks: Buffer,
    slop: int,
    step: int,
    counts: Buffer,
) -> None:
    """Add `step` to counts[doc_num] for each occurrence of the rows, all required, as a phrase."""
    cursors = np.empty(len(rows), np.int64)
    size = _begin(rows, cursors)
    doc_num = _next_common(postings, shift, cursors, size, 0)
    while doc_num != NO_MORE:
        _open_positions(postings, shift, marks, cursors, size // ROW)
        while _next_phrase(positions, cursors, size // ROW, slop):
            counts[doc_num] += step
        doc_num = _next_common(postings, shift, cursors, size, doc_num + 1)
