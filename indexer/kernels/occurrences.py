"""Find where a query's words occur in some documents.

An occurrence is one integer, so that they sort by document and position:

    the document's place in the list << DOC_SHIFT | position << CODE_BITS | term << 1 | joined

`term` counts among those looked for. A word of an exact phrase is `joined` to the one before.
"""

from typing import Any, NamedTuple

from indexer.kernels import phrases
from indexer.kernels.postings import SegmentView, bisect, find_doc, gallop, positions_of
from indexer.kernels.program import END_LIST, FIRST_LIST, LIST, LOW, NODE, OP, PHRASE, after
from indexer.kernels.proximity import REACH
from indexer.kernels.runtime import Buffer, helper, kernel

CODE_BITS = 12
DOC_SHIFT = CODE_BITS + 32
MOST_TERMS = 1 << (CODE_BITS - 1)
END = 1 << 32  # past any position


class MarkedTerms(NamedTuple):
    """A query's words and phrases in one field of one segment."""

    nodes: Buffer
    table: Buffer  # of lists, with one column
    terms: Buffer  # the node of each
    weights: Buffer  # of each, as whole numbers
    in_text: bool


@helper
def position_of(occurrence: int) -> int:
    return (occurrence >> CODE_BITS) & 0xFFFFFFFF


@helper
def term_of(occurrence: Any) -> Any:
    """Of one, or of an array."""
    return (occurrence >> 1) & (MOST_TERMS - 1)


@helper
def _note(out: Buffer, count: int, code: int, position: int, start: int, end: int) -> int:
    if not start <= position < end:
        return count
    if count < len(out):
        out[count] = code | (position + 0) << CODE_BITS
    return count + 1


@helper
def _seek(segment: SegmentView, cursors: Buffer, doc_num: int) -> bool:
    for cursor in range(0, len(cursors), phrases.CURSOR):
        start, end = cursors[cursor + phrases.POSTING], cursors[cursor + phrases.LIST_END]
        at = find_doc(segment.postings, start, end, segment.shift, doc_num)
        if at < 0:
            return False
        cursors[cursor + phrases.POSTING] = at
    return True


@helper
def gather_in(
    segment: SegmentView,
    marked: MarkedTerms,
    doc_num: int,
    place: int,
    start: int,
    end: int,
    out: Buffer,
    count: int,
) -> int:
    """Append a document's occurrences at positions in [start, end) to out[:count], as far as there
    is room, and return the new count. `out` ends with room for the longest phrase's cursors."""
    nodes, table = marked.nodes, marked.table
    cursors, out = out[len(out) - len(nodes) :], out[: len(out) - len(nodes)]
    end = min(end, segment.text_widths[doc_num] + 0) if marked.in_text else end
    for term in range(len(marked.terms)):
        node, code = marked.terms[term], place << DOC_SHIFT | term << 1
        if nodes[node * NODE + OP] == PHRASE:
            own = cursors[: (after(nodes, node) - node - 1) * phrases.CURSOR]
            phrases.open_cursors(segment, table, node + 1, 1, own)
            slop, first, going = nodes[node * NODE + LOW], True, _seek(segment, own, doc_num)
            while going and phrases.next_phrase(segment, own, doc_num, slop, first):
                first = False
                for cursor in range(0, len(own), phrases.CURSOR):
                    position = segment.positions[own[cursor + phrases.POSITION]]
                    count = _note(out, count, code + (cursor > 0 == slop), position, start, end)
            continue
        for row in range(node * LIST, after(nodes, node) * LIST, LIST):
            for number in range(table[row + FIRST_LIST], table[row + END_LIST]):
                low, high = segment.list_starts[number] + 0, segment.list_starts[number + 1] + 0
                at = find_doc(segment.postings, low, high, segment.shift, doc_num)
                if at >= 0:
                    for position in positions_of(segment, at):
                        count = _note(out, count, code, position, start, end)
    return count


@kernel(steps=lambda segment, marked, doc_nums, *_: 20 * len(marked.nodes) * len(doc_nums))
def gather(segment: SegmentView, marked: MarkedTerms, doc_nums: Buffer, out: Buffer) -> int:
    """As `gather_in`, for the whole of each document."""
    count = 0
    for place in range(len(doc_nums)):
        count = gather_in(segment, marked, doc_nums[place], place, 0, END, out, count)
    return count


@kernel(steps=lambda occurrences, *_: 10 * len(occurrences))
def count_in_sections(
    occurrences: Buffer,
    edges: Buffer,
    positions: Buffer,
    body_positions: Buffer,
    places: Buffer,
    in_heading: Buffer,
    in_body: Buffer,
    closeness: Buffer,
) -> None:
    """Count each term of the sorted occurrences in each section, which has a row in `in_heading`
    and `in_body`. The sections of document i are edges[i] up to edges[i + 1].

    Two occurrences in a row add 1 / (1 + d)^2 to the section's `closeness`, if their terms are from
    different `places` in the query and they are d away from standing as they do there.
    """
    section, previous = 0, -1
    for occurrence in occurrences:
        document, position = occurrence >> DOC_SHIFT, position_of(occurrence)
        section = max(section, edges[document])
        section = gallop(positions, section, edges[document + 1], position + 1) - 1
        counts = in_heading if position < body_positions[section] else in_body
        counts[section * len(places) + term_of(occurrence)] += 1
        if previous >> DOC_SHIFT == document and position_of(previous) >= positions[section]:
            gap = places[term_of(occurrence)] - places[term_of(previous)]
            distance = abs(position - position_of(previous) - gap)
            if gap and distance <= REACH:
                closeness[section] += 1 / ((1 + distance) * (1 + distance))
        previous = occurrence


@helper
def densest(
    occurrences: Buffer, weights: Buffer, start: int, end: int, reach: int, counts: Buffer
) -> int:
    """Of the sorted occurrences at positions in [start, end): the position of the one that begins
    the `reach` positions with the most weight of distinct terms, or -1 if there are none.

    Of equal windows, that with the most different terms side by side wins, and then the first.
    `counts` has a zero for each term, and is left so.
    """
    first = last = bisect(occurrences, 0, len(occurrences), start << CODE_BITS)
    stop = bisect(occurrences, first, len(occurrences), end << CODE_BITS)
    best, best_weight, weight = -1, -1, 0
    for at in range(first, stop):
        position = position_of(occurrences[at])
        while last < stop and position_of(occurrences[last]) < position + reach:
            term = term_of(occurrences[last])
            weight += weights[term] * (counts[term] == 0)
            weight += last > at and _side_by_side(occurrences[last - 1], occurrences[last], reach)
            counts[term] += 1
            last += 1
        if weight > best_weight:
            best, best_weight = position, weight
        term = term_of(occurrences[at])
        counts[term] -= 1
        weight -= weights[term] * (counts[term] == 0)
        weight -= at + 1 < last and _side_by_side(occurrences[at], occurrences[at + 1], reach)
    return best


@helper
def _side_by_side(occurrence: int, following: int, reach: int) -> bool:
    near = 15 * (position_of(following) - position_of(occurrence)) <= reach
    return near and term_of(occurrence) != term_of(following)


@kernel(steps=lambda occurrences, *_: 10 * len(occurrences))
def find_densest(
    occurrences: Buffer, weights: Buffer, start: int, end: int, reach: int, counts: Buffer
) -> int:
    return densest(occurrences, weights, start, end, reach, counts)
