"""Derive the posting lists that are not stored: a phrase's, a prefix's, and those of `text`."""

from indexer.kernels import phrases, sets
from indexer.kernels.postings import SegmentView, doc_of, first_position, freq_of
from indexer.kernels.program import (
    ALL,
    DERIVED,
    END,
    FIELD,
    LIST,
    LOW,
    NODE,
    OP,
    PHRASE,
    START,
    TERM,
    TEXT,
    Lists,
    Scratch,
    after,
    field_of,
    stored_extent,
)
from indexer.kernels.runtime import Buffer, helper, kernel
from indexer.kernels.statistics import live_freq


@helper
def _accumulate(
    segment: SegmentView, start: int, end: int, in_text: bool, scratch: Scratch
) -> None:
    """Add the frequencies in some neighbouring lists to the scores, and mark their documents."""
    at = first_position(segment.postings, segment.position_offsets, segment.shift, start)
    for posting in segment.postings[start:end]:
        doc_num = doc_of(posting, segment.shift)
        scratch.scores[doc_num] += live_freq(segment, posting, at, in_text)
        sets.add(scratch.bits, doc_num)
        at += freq_of(posting, segment.shift)


@helper
def drain(segment: SegmentView, lists: Lists, scratch: Scratch, size: int) -> int:
    """Turn the marked documents' scores into a list at `size`, and return where it ends."""
    for word in range((segment.num_rows >> 5) + 1):
        bits, doc_num = scratch.bits[word] + 0, word << 5
        while bits:
            if bits & 1:
                lists.derived[size] = doc_num << segment.shift
                lists.derived_freqs[size] = scratch.scores[doc_num]
                size += scratch.scores[doc_num] > 0
                scratch.scores[doc_num] = 0.0
            bits, doc_num = bits >> 1, doc_num + 1
        scratch.bits[word] = 0
    return size


@helper
def _shortlist(
    segment: SegmentView,
    nodes: Buffer,
    num_columns: int,
    table: Buffer,
    phrase: int,
    scratch: Scratch,
) -> int:
    """Put in `candidates` the documents with all of a phrase's words, from the rarest list up.

    If the whole query needs the phrase, the terms that it needs beside it narrow them too.
    """
    order, size = scratch.integers, 0  # each list's length << 32 | its start
    node, end = phrase + 1, after(nodes, phrase)
    if nodes[OP] == ALL:
        sibling = 1
        while sibling < phrase:
            sibling = after(nodes, sibling)
        if sibling == phrase:
            node, end = 1, after(nodes, 0)
    while node < end:
        if nodes[node * NODE + OP] == TERM:
            start, stop = stored_extent(segment.list_starts, table, node * num_columns)
            at, key = size, (stop - start) << 32 | start
            while at and order[at - 1] > key:
                order[at], at = order[at - 1], at - 1
            order[at], size = key, size + 1
        node = node + 1 if node == phrase else after(nodes, node)
    count, bits = -1, scratch.bits[: (segment.num_rows >> 5) + 1]
    for at in range(size):
        if count and (at == 0 or order[at] != order[at - 1]):
            start = order[at] & 0xFFFFFFFF
            postings = segment.postings[start : start + (order[at] >> 32)]
            count = sets.intersect(
                postings, segment.shift, scratch.candidates, count, bits, scratch.chosen
            )
    return count


@helper
def _find_phrase(
    segment: SegmentView,
    nodes: Buffer,
    num_columns: int,
    lists: Lists,
    node: int,
    scratch: Scratch,
    size: int,
) -> int:
    count = _shortlist(segment, nodes, num_columns, lists.table, node, scratch)
    cursors = scratch.integers[: (after(nodes, node) - node - 1) * phrases.CURSOR]
    phrases.open_cursors(segment, lists.table, (node + 1) * num_columns, num_columns, cursors)
    slop, in_text = nodes[node * NODE + LOW], nodes[node * NODE + FIELD] == TEXT
    for each in scratch.candidates[:count]:
        doc_num, freq = each + 0, 0
        while phrases.next_phrase(segment, cursors, doc_num, slop, freq == 0):
            position = segment.positions[cursors[phrases.POSITION]]
            if in_text and position >= segment.text_widths[doc_num]:
                break
            freq += 1
        if freq and sets.has(segment.live, doc_num):
            lists.derived[size], lists.derived_freqs[size] = doc_num << segment.shift, freq
            size += 1
    return size


@kernel(steps=lambda segment, nodes, columns, lists, *_: 30 * len(lists.derived) + len(lists.table))
def derive_lists(
    segment: SegmentView,
    nodes: Buffer,
    columns: Buffer,
    lists: Lists,
    scratch: Scratch,
    doc_freqs: Buffer,
) -> None:
    """Write each list that the table marks as derived, and add its length to `doc_freqs`.

    They hold live documents only.
    """
    size, num_columns, table = 0, len(columns), lists.table
    for row in range(len(table) // LIST):
        if not table[row * LIST + DERIVED]:
            continue
        node, column, start = row // num_columns, row % num_columns, size
        if nodes[node * NODE + OP] == PHRASE:
            size = _find_phrase(segment, nodes, num_columns, lists, node, scratch, size)
        else:
            in_text = field_of(nodes, node, columns, column) == TEXT
            for member in range(node, after(nodes, node)):
                first, end = stored_extent(
                    segment.list_starts, table, member * num_columns + column
                )
                _accumulate(segment, first, end, in_text, scratch)
            size = drain(segment, lists, scratch, size)
        table[row * LIST + START], table[row * LIST + END] = start, size
        doc_freqs[row] += size - start
