"""Look a query's terms up in a segment's term dictionary."""

from typing import NamedTuple

from indexer.kernels.postings import SegmentView, bisect
from indexer.kernels.program import (
    DERIVED,
    END,
    END_LIST,
    FIRST_LIST,
    LIST,
    NODE,
    OP,
    PHRASE,
    PREFIX,
    START,
    TERM,
    TEXT,
    UNION,
    after,
    field_of,
    length_of,
)
from indexer.kernels.runtime import Buffer, helper, kernel
from indexer.kernels.sorting import NEWLINE, compare, key_of, string_at

KEY_EVERY = 16

# Checking one word of a phrase in one document takes about as long as reading this many postings.
PHRASE_WORK = 16


class TermDictionary(NamedTuple):
    """Term n has list n, over all fields. The fields' own lists come after those."""

    text: Buffer  # the terms in order, end to end
    starts: Buffer
    keys: Buffer  # the first bytes of every KEY_EVERY-th term, as a number
    field_terms: Buffer  # the term of each of the fields' lists; ascending within a field
    field_extents: Buffer  # by field number: where its part of `field_terms` starts and ends


@helper
def _compare(terms: TermDictionary, number: int, word: Buffer) -> int:
    return compare(string_at(terms.text, terms.starts, number), word)


@helper
def _first_past(terms: TermDictionary, low: int, high: int, word: Buffer, order: int) -> int:
    """The first term in [low, high) that compares as more than `order`."""
    while low < high:
        middle = (low + high) >> 1
        if _compare(terms, middle, word) <= order:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def term_range(terms: TermDictionary, word: Buffer, as_prefix: bool) -> tuple[int, int]:
    """The numbers of the terms that are the word, or that start with it."""
    key, num_terms = key_of(word), len(terms.starts) - 1
    # The keys fit the processor's cache, and leave few terms to compare in full.
    block = bisect(terms.keys, 0, len(terms.keys), key)
    low = max(block - 1, 0) * KEY_EVERY
    if block < len(terms.keys) and terms.keys[block] == key:
        block = bisect(terms.keys, block, len(terms.keys), key + 1)
    first = _first_past(terms, low, min(block * KEY_EVERY, num_terms), word, -1)
    if as_prefix:
        return first, _first_past(terms, first, num_terms, word, 1)
    return first, first + (first < num_terms and _compare(terms, first, word) == 0)


@helper
def _lists_in(terms: TermDictionary, field: int, first: int, end: int) -> tuple[int, int]:
    """The numbers of a field's lists for a range of terms."""
    if field <= TEXT or first == end:
        return first, end
    low, high = terms.field_extents[2 * field], terms.field_extents[2 * field + 1]
    low = bisect(terms.field_terms, low, high, first)
    high = bisect(terms.field_terms, low, min(high, low + end - first), end)
    return len(terms.starts) - 1 + low, len(terms.starts) - 1 + high


@helper
def _plan_lists(
    nodes: Buffer, columns: Buffer, table: Buffer, num_rows: int, doc_freqs: Buffer
) -> tuple[int, int]:
    room = work = node = 0
    while node < len(nodes) // NODE:
        op = nodes[node * NODE + OP]
        for column in range(1 if op == PHRASE else len(columns) if op <= UNION else 0):
            row = node * len(columns) + column
            total = shortest = length_of(table, row)
            for child in range(node + 1, after(nodes, node)):
                length = length_of(table, child * len(columns) + column)
                total += length
                shortest = min(shortest, length) if child > node + 1 else length
            if op == TERM and field_of(nodes, node, columns, column) != TEXT:
                doc_freqs[row] += total
            else:
                table[row * LIST + DERIVED] = 1
                room += 1 + (shortest if op == PHRASE else min(total, num_rows))
            words = after(nodes, node) - node - 1
            work += PHRASE_WORK * words * shortest if op == PHRASE else total
        node = after(nodes, node) if op == UNION else node + 1
    return room, work


@kernel(steps=lambda terms, segment, nodes, *_: 20 * len(nodes), brief=True)
def find_lists(
    terms: TermDictionary,
    segment: SegmentView,
    nodes: Buffer,
    texts: Buffer,
    columns: Buffer,
    table: Buffer,
    doc_freqs: Buffer,
) -> tuple[int, int]:
    """Fill `table`, and add each stored list's length to `doc_freqs`, which segment 0 clears.

    texts: a line for each node. Reads no postings. Returns the room that the derived lists need,
    and the work that the query may take, in postings.
    """
    for at in range(len(table)):
        table[at] = 0
    for row in range(0 if segment.base else len(doc_freqs)):
        doc_freqs[row] = 0
    start = 0
    for node in range(len(nodes) // NODE):
        end, op = start, nodes[node * NODE + OP]
        while texts[end] != NEWLINE:
            end += 1
        if op in (TERM, PREFIX):
            first_term, end_term = term_range(terms, texts[start:end], op == PREFIX)
            for column in range(len(columns)):
                field = field_of(nodes, node, columns, column)
                first, last = _lists_in(terms, field, first_term, end_term)
                at = (node * len(columns) + column) * LIST
                table[at + FIRST_LIST], table[at + END_LIST] = first, last
                table[at + START] = segment.list_starts[first]
                table[at + END] = segment.list_starts[last]
        start = end + 1
    return _plan_lists(nodes, columns, table, segment.num_rows, doc_freqs)


@kernel(steps=lambda *_: 100, brief=True)
def find_terms(terms: TermDictionary, word: Buffer, as_prefix: bool) -> tuple[int, int]:
    return term_range(terms, word, as_prefix)


@kernel(steps=lambda terms, prefix, counts, *_: 100 + len(counts) / 12 ** len(prefix), brief=True)
def find_commonest(terms: TermDictionary, prefix: Buffer, counts: Buffer, best: Buffer) -> int:
    """Fill `best` with the numbers of the terms that start so, by falling count, and return how
    many there are. Those with a count of 0 are left out."""
    first, end = term_range(terms, prefix, True)
    size = least = 0
    for number in range(first, end if len(best) else first):
        if counts[number] > least:
            at = min(size, len(best) - 1)
            while at and counts[best[at - 1]] < counts[number]:
                best[at], at = best[at - 1], at - 1
            best[at], size = number, min(size + 1, len(best))
            least = counts[best[size - 1]] + 0 if size == len(best) else 0
    return size


@kernel(steps=lambda terms, text, starts, *_: 100 * len(starts))
def number_terms(terms: TermDictionary, text: Buffer, starts: Buffer, numbers: Buffer) -> None:
    """Write the number that each of another segment's terms has here, or -1."""
    for at in range(len(numbers)):
        first, end = term_range(terms, string_at(text, starts, at), False)
        numbers[at] = first if first < end else -1
