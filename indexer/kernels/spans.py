"""Find a query's words in a document's stored text, by their positions in the index."""

from indexer.kernels.occurrences import CODE_BITS, Sought, densest, gather_in, position_of
from indexer.kernels.postings import SegmentView, bisect
from indexer.kernels.runtime import Buffer, helper, kernel
from indexer.kernels.scan import PLAIN, WIDTH_BITS, chunk_start, read_chunk

# A span is the chunk of an occurrence, in characters. OFFSET is the occurrence's position within
# it, or -1 if the chunk is one plain word.
SPAN_START, SPAN_END, OFFSET, JOINED = range(4)
SPAN = 4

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
        start = chunk_start(text, at, 0, len(text), lower, roles)
        if start == len(text):
            break
        at, _, digest = read_chunk(text, start, len(text), lower, roles)
        plain = PLAIN
        for byte in text[start:at]:
            plain &= roles[byte] + 0
        width = 1 if plain else _width(odd_widths, digest)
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


@kernel(steps=lambda segment, sought, chunking, doc_num, text, *_: 3 * len(text))
def find_spans(
    segment: SegmentView,
    sought: Sought,
    chunking: tuple[Buffer, Buffer, Buffer],
    doc_num: int,
    text: Buffer,
    position: int,
    begin: int,
    reach: int,
    room: int,
    work: Buffer,
) -> tuple[int, int, int]:
    """In a text that starts at `position`, find the focus: the character, from `begin` on, that
    begins the densest `reach`. Returns it, and where the spans within twice that reach start and
    end in `work`. If the text has more occurrences than `room`, returns how many, and -1 twice.

    `work` has `room` for spans and for occurrences, and then the length of `sought.nodes`.
    """
    lower, roles, odd_widths = chunking
    found, end = work[SPAN * room :], position + 2 * len(text)
    count = gather_in(segment, sought, doc_num, 0, position, end, found, 0)
    if count > room:
        return count, -1, -1
    _shell_sort(found[:count])
    count = _locate(text, position, lower, roles, odd_widths, found[:count], work)
    counts = found[room : room + len(sought.terms)]
    for term in range(len(counts)):
        counts[term] = 0
    focus = max(begin, densest(found[:count], sought.weights, begin, len(text), reach, counts))
    first = bisect(found, 0, count, (focus - 2 * reach - SLACK) << CODE_BITS)
    last = bisect(found, first, count, (focus + 2 * reach + SLACK) << CODE_BITS)
    return focus, SPAN * first, SPAN * last
