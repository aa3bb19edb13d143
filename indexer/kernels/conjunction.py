"""Documents that hold every required term, perhaps as a phrase: from the rarest list up.

A phrase is the first `length` required rows. Shift each word's position back by its place in
the phrase: the phrase is there if those positions lie within `slop` of each other.
"""

import numpy as np

from indexer.kernels import topk
from indexer.kernels.clauses import (
    END,
    REQUIRED,
    ROW,
    START,
    WEIGHT,
    Formula,
    formula_of,
    posting_score,
    row_length,
)
from indexer.kernels.postings import doc_of, first_position, gallop
from indexer.kernels.runtime import Buffer, allocating_helper, helper, kernel

# What is known of each row while walking, in a table of the same shape as `rows`.
AT, STOP, BY_RARITY, BY_PLACE, POSITION, LAST_POSITION, TWIN, IN_PHRASE = range(8)

FEW = 24  # documents are not worth a bitmap
POSTINGS_PER_SEARCH = 24  # can be tested against a bitmap in the time of one search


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


@allocating_helper
def _shortlist(postings: Buffer, shift: int, cursors: Buffer, size: int) -> Buffer:
    """The documents of the rarest list that are also in each list not much longer.

    Lists of like length interleave, so searching one for the other's documents mispredicts a
    branch at every step. A bitmap of one, tested for each of the other, has no branches.
    """
    row = cursors[BY_RARITY]
    count = cursors[row + STOP] - cursors[row + AT]
    doc_nums = np.empty(count + 1, np.int64)
    for at in range(count):
        doc_nums[at] = doc_of(postings[cursors[row + AT] + at], shift)
    for turn in range(ROW, size, ROW):
        row = cursors[turn + BY_RARITY]
        if cursors[row + AT] == cursors[cursors[turn - ROW + BY_RARITY] + AT]:
            continue  # the same word again
        others = postings[cursors[row + AT] : cursors[row + STOP]]
        if count < FEW or len(others) > POSTINGS_PER_SEARCH * count:
            break
        last = max(doc_nums[count - 1], doc_of(others[len(others) - 1], shift))
        bitmap = np.zeros((last >> 5) + 1, np.uint32)
        for doc_num in doc_nums[:count]:
            bitmap[doc_num >> 5] |= 1 << int(doc_num & 31)
        count = 0
        for posting in others:
            doc_nums[count] = doc_num = doc_of(posting, shift)
            count += (int(bitmap[doc_num >> 5]) & (1 << (doc_num & 31))) != 0
    return doc_nums[:count]


@helper
def _in_all(postings: Buffer, shift: int, cursors: Buffer, size: int, doc_num: int) -> bool:
    """Move the required cursors to the document, or as many as it takes to rule it out."""
    for turn in range(0, size, ROW):
        row = cursors[turn + BY_RARITY]
        end = cursors[row + STOP]
        at = cursors[row + AT] = gallop(postings, cursors[row + AT], end, doc_num << shift)
        if at == end or doc_of(postings[at], shift) != doc_num:
            return False
    return True


@helper
def _next_phrase(
    postings: Buffer,
    shift: int,
    positions: Buffer,
    marks: Buffer,
    cursors: Buffer,
    length: int,
    slop: int,
    opened: int,
) -> bool:
    """Move past the first word of the phrase's next occurrence in the document under the cursors.

    `opened` of its words have had their positions found already: none, or after an occurrence, all.
    """
    latest, place = -length, 0
    while place < length:
        row = place * ROW
        if place == opened:
            posting = cursors[cursors[row + BY_PLACE] + AT]
            first = cursors[row + POSITION] = first_position(postings, marks, shift, posting)
            cursors[row + LAST_POSITION] = first + (postings[posting] & ((1 << shift) - 1))
            opened += 1
        at, end = cursors[row + POSITION], cursors[row + LAST_POSITION]
        if cursors[row + TWIN] >= 0:  # A repeated word needs an occurrence of its own.
            at = max(at, cursors[cursors[row + TWIN] + POSITION] + 1)
        while at < end and positions[at] < latest - slop + place:
            at += 1
        if at >= end:
            return False
        cursors[row + POSITION] = at
        if positions[at] - place > latest:
            latest = positions[at] - place
            place = 0 if place else 1  # The earlier words may now be too far behind.
        else:
            place += 1
    cursors[POSITION] += 1
    return True


@helper
def _phrase_freq(
    postings: Buffer,
    shift: int,
    positions: Buffer,
    marks: Buffer,
    cursors: Buffer,
    length: int,
    slop: int,
) -> int:
    count = opened = 0
    while _next_phrase(postings, shift, positions, marks, cursors, length, slop, opened):
        count, opened = count + 1, length
    return count


@helper
def _take_phrase(rows: Buffer, cursors: Buffer, length: int) -> Formula:
    """The phrase's formula: that of its weighted rows, with the sum of their weights."""
    weight, scoring = 0.0, 0
    for place in range(0, length * ROW, ROW):
        row = cursors[place + BY_PLACE]
        cursors[row + IN_PHRASE] = 1
        weight += rows[row + WEIGHT]
        scoring = row if rows[row + WEIGHT] else scoring
    _, saturation, base, slope, offset = formula_of(rows, scoring)
    return weight, saturation, base, slope, offset


def _steps(rows: Buffer, *_: Buffer) -> float:
    lengths = (rows[END::ROW] - rows[START::ROW])[rows[REQUIRED::ROW] > 0]
    return float(lengths.min() * len(rows))


@kernel(steps=_steps)
def top_all(
    rows: Buffer,
    postings: Buffer,
    shift: int,
    sizes: Buffer,
    id_text: Buffer,
    id_starts: Buffer,
    base: int,
    allowed: Buffer,
    positions: Buffer,
    marks: Buffer,
    length: int,
    slop: int,
    turn: int,
    heap: Buffer,
) -> int:
    """As `top_any`, for rows of which at least one is required; weights may be zero.

    `length` is that of a phrase, or 0. Its rows score as one, by the phrase's frequency.
    That is at most the first word's, and if exact any word's, so often the positions need not be
    read.
    """
    cursors = np.zeros(len(rows), np.int64)
    size, freq_mask = _begin(rows, cursors), (1 << shift) - 1
    phrase = _take_phrase(rows, cursors, length)
    ids = id_text, id_starts
    if turn & topk.FIRST:
        topk.clear(heap, 0.0)
    for doc_num in _shortlist(postings, shift, cursors, size):
        if len(allowed) and not allowed[doc_num]:
            continue
        if not _in_all(postings, shift, cursors, size, doc_num):
            continue
        score, most = 0.0, freq_mask
        for row in range(0, len(rows), ROW):
            at, end = cursors[row + AT], cursors[row + STOP]
            if cursors[row + IN_PHRASE]:
                if slop == 0 or row == cursors[BY_PLACE]:
                    most = min(most, postings[at] & freq_mask)
            elif rows[row + WEIGHT]:
                at = cursors[row + AT] = gallop(postings, at, end, doc_num << shift)
                if at < end and doc_of(postings[at], shift) == doc_num:
                    term_freq = postings[at] & freq_mask
                    score += posting_score(formula_of(rows, row), sizes, doc_num, term_freq)
        if length:
            if heap[0] > 0 and score + posting_score(phrase, sizes, doc_num, most) < heap[0]:
                continue
            phrase_freq = _phrase_freq(postings, shift, positions, marks, cursors, length, slop)
            if phrase_freq == 0:
                continue
            score += posting_score(phrase, sizes, doc_num, phrase_freq)
        topk.offer(heap, score, base + doc_num, ids)
    return topk.sort(heap, ids) if turn & topk.LAST else 0


@kernel(steps=_steps)
def find_phrase(
    rows: Buffer,
    postings: Buffer,
    shift: int,
    positions: Buffer,
    marks: Buffer,
    slop: int,
    doc_nums: Buffer,
    freqs: Buffer,
) -> int:
    """List the documents that hold the rows, all required, as a phrase; return how many.

    doc_nums and freqs have room for the shortest list.
    """
    cursors = np.zeros(len(rows), np.int64)
    size, count = _begin(rows, cursors), 0
    for doc_num in _shortlist(postings, shift, cursors, size):
        if _in_all(postings, shift, cursors, size, doc_num):
            doc_nums[count] = doc_num
            freqs[count] = _phrase_freq(
                postings, shift, positions, marks, cursors, size // ROW, slop
            )
            count += freqs[count] > 0
    return count
