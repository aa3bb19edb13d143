"""Find a query's words in a document's stored text, by their positions in the index."""

from indexer.kernels.occurrences import CODE_BITS, MarkedTerms, densest, gather_in, position_of
from indexer.kernels.postings import SegmentView, bisect, unsigned
from indexer.kernels.runtime import Buffer, helper, kernel
from indexer.kernels.scan import JOINS, PLAIN, SIGN, STARTS, WIDTH_BITS, chunk_start, read_chunk

# A span is the chunk of an occurrence, in characters. OFFSET is the occurrence's position within
# it, or -1 if the chunk is one plain word.
SPAN_START, SPAN_END, OFFSET, JOINED = range(4)
SPAN = 4

# The stretch of a document's text to look in. It starts at POSITION, its first BEGIN characters
# are not to be shown, and it has SIZE bytes.
ROW, POSITION, BEGIN, SIZE = range(4)
STRETCH = 4

# What is written for each stretch, before its spans. With ARE_MARKS, the spans are of plain words
# and none is to be joined to another.
FOCUS, NUM_SPANS, ARE_MARKS = range(3)
SUMMARY = 3

SLACK = 50  # characters; in a long chunk, an occurrence's place is an estimate


@helper
def _shell_sort(values: Buffer) -> None:
    gap = len(values)
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for end in range(gap, len(values)):
            at, value = end, values[end]
            while at >= gap and values[at - gap] > value:
                values[at], at = values[at - gap], at - gap
            values[at] = value


@helper
def _width(odd_widths: Buffer, digest: int) -> int:
    at = bisect(odd_widths, 0, len(odd_widths), digest << WIDTH_BITS)
    if at < len(odd_widths) and odd_widths[at] >> WIDTH_BITS == digest:
        return int(odd_widths[at] & ((1 << WIDTH_BITS) - 1))
    return 1


@helper
def _count_characters(text: Buffer) -> int:
    count = 0
    for byte in text:
        count += byte & 0xC0 != 0x80
    return count


@helper
def _skip_plain(
    text: Buffer, at: int, position: int, target: int, roles: Buffer
) -> tuple[int, int]:
    """Pass over plain words and the spaces between them, short of the `target` position. Unlike
    reading chunk by chunk, this has no branch to mispredict at each word's end."""
    in_word = 0
    for ahead in range(at, len(text)):
        role = roles[text[unsigned(ahead)]] + 0
        is_letter = (role & PLAIN) // PLAIN
        if position >= target or (role & (STARTS | JOINS | SIGN)) * (1 - is_letter):
            break
        position += in_word & (1 - is_letter)
        at += (ahead - at) * (1 - is_letter)
        in_word = is_letter
    return at, position


@helper
def _locate(
    text: Buffer,
    position: int,
    lower: Buffer,
    roles: Buffer,
    odd_widths: Buffer,
    occurrences: Buffer,
    spans: Buffer,
) -> int:
    """Write a span for each of the sorted occurrences, none of which lies before the text's first
    `position`, until the text ends. Returns how many that is.

    Their positions are changed to about where they lie in characters.
    """
    count = at = counted = characters = 0
    while count < len(occurrences):
        at, position = _skip_plain(text, at, position, position_of(occurrences[count]), roles)
        start = chunk_start(text, at, 0, len(text), lower, roles)
        if start == len(text):
            break
        at = start
        while at < len(text) and roles[text[at]] & PLAIN:
            at += 1
        plain, width = True, 1
        if at < len(text) and (lower[text[at]] or roles[text[at]] & (JOINS | SIGN)):
            end, _, digest = read_chunk(text, start, len(text), lower, roles)
            if end > at:
                at, plain, width = end, False, _width(odd_widths, digest)
        if position_of(occurrences[count]) < position + width:
            first = characters + _count_characters(text[counted:start])
            characters, counted = first + _count_characters(text[start:at]), at
            while count < len(occurrences) and position_of(occurrences[count]) < position + width:
                offset, span = position_of(occurrences[count]) - position, count * SPAN
                code = occurrences[count] & ((1 << CODE_BITS) - 1)
                spans[span + SPAN_START], spans[span + SPAN_END] = first, characters
                spans[span + OFFSET], spans[span + JOINED] = -1 if plain else offset, code & 1
                occurrences[count] = (first + (characters - first) * offset // width) << CODE_BITS
                occurrences[count] |= code
                count += 1
        position += width
    return count


@helper
def _keep_spans(spans: Buffer, first: int, end: int) -> bool:
    """Move these to the front, and tell whether they are marks as they stand."""
    are_marks, reached = True, -1
    for number in range(end - first):
        to, at = number * SPAN, (first + number) * SPAN
        for part in range(SPAN):
            spans[to + part] = spans[at + part]
        if spans[to + OFFSET] >= 0 or spans[to + JOINED] or spans[to + SPAN_START] <= reached:
            are_marks = False
        reached = spans[to + SPAN_END]
    return are_marks


@kernel(steps=lambda segment, marked, chunking, stretches, texts, *_: 3 * len(texts))
def find_spans(
    segment: SegmentView,
    marked: MarkedTerms,
    chunking: tuple[Buffer, Buffer, Buffer],
    stretches: Buffer,
    texts: Buffer,
    reach: int,
    room: int,
    work: Buffer,
) -> int:
    """For each stretch, find the focus: the character that begins the densest `reach`. Write a
    summary and the spans within twice that reach to `work`, and return where the last ends. If a
    stretch has more occurrences than `room`, return the negative of how many.

    `work` has a summary and `room` spans for each stretch, then `room` more, and then the length
    of `marked.nodes`.
    """
    lower, roles, odd_widths = chunking
    found = work[len(work) - room - len(marked.nodes) :]
    size = text_end = 0
    for at in range(0, len(stretches), STRETCH):
        row, position, begin = stretches[at + ROW], stretches[at + POSITION], stretches[at + BEGIN]
        text_start, text_end = text_end, text_end + stretches[at + SIZE]
        text, spans = texts[text_start:text_end], work[size + SUMMARY :]
        count = gather_in(segment, marked, row, 0, position, position + 2 * len(text), found, 0)
        if count > room:
            return -count
        _shell_sort(found[:count])
        count = _locate(text, position, lower, roles, odd_widths, found[:count], spans)
        counts = found[room : room + len(marked.terms)]
        for term in range(len(counts)):
            counts[term] = 0
        focus = max(begin, densest(found[:count], marked.weights, begin, len(text), reach, counts))
        first = bisect(found, 0, count, (focus - 2 * reach - SLACK) << CODE_BITS)
        end = bisect(found, first, count, (focus + 2 * reach + SLACK) << CODE_BITS)
        work[size + FOCUS], work[size + NUM_SPANS] = focus, end - first
        work[size + ARE_MARKS] = int(_keep_spans(spans, first, end))
        size += SUMMARY + SPAN * (end - first)
    return size
