"""Turn a stream of chunks into postings, by counting sort.

A span is one value of one field of one document: stream[starts[i]:ends[i]]. Chunk c stands for
the tokens token_starts[c] up to token_starts[c + 1], each a term and a position in the chunk.
"""

from indexer.kernels.postings import OFFSET_EVERY
from indexer.kernels.runtime import Buffer, kernel

Bounds = tuple[Buffer, Buffer]  # the spans' starts and ends


def _chunks_in_spans(stream: Buffer, bounds: Bounds, chosen: Buffer, *_: Buffer) -> float:
    return 2.0 * int((bounds[1] - bounds[0])[chosen].sum()) + len(chosen)


@kernel(steps=_chunks_in_spans)
def tally(
    stream: Buffer, bounds: Bounds, chosen: Buffer, sizes: Buffer, counts: Buffer, totals: Buffer
) -> None:
    """Count each chunk of the chosen spans into `counts`, and sum their `sizes` into `totals`."""
    starts, ends = bounds
    for span in range(len(starts)):
        if chosen[span]:
            total = 0
            for chunk in stream[starts[span] : ends[span]]:
                counts[chunk] += 1
                total += sizes[chunk]
            totals[span] = total


@kernel(steps=_chunks_in_spans)
def scatter(
    stream: Buffer,
    bounds: Bounds,
    chosen: Buffer,
    span_doc_nums: Buffer,
    span_positions: Buffer,
    tokens: tuple[Buffer, Buffer, Buffer, Buffer],
    cursors: Buffer,
    doc_nums: Buffer,
    positions: Buffer,
) -> None:
    """Write the document and position of each token of the chosen spans at cursors[term]++.
    Spans come in document order.

    tokens: each chunk's width, `token_starts`, and each token's term and offset.
    """
    widths, token_starts, token_terms, token_offsets = tokens
    starts, ends = bounds
    for span in range(len(starts)):
        doc_num, here = span_doc_nums[span], span_positions[span] + 0
        for chunk in stream[starts[span] : ends[span] if chosen[span] else 0]:
            for token in range(token_starts[chunk], token_starts[chunk + 1]):
                at = cursors[token_terms[token]]
                doc_nums[at], positions[at] = doc_num, here + token_offsets[token]
                cursors[token_terms[token]] = at + 1
            here += widths[chunk]


@kernel(steps=lambda doc_nums, *_: len(doc_nums))
def highest_freq(doc_nums: Buffer, bounds: Buffer) -> int:
    """The most occurrences that one document has in one list, bounds[i] up to bounds[i + 1]."""
    most = 0
    for number in range(len(bounds) - 1):
        run, previous = 0, -1
        for doc_num in doc_nums[bounds[number] : bounds[number + 1]]:
            run, previous = run * (doc_num == previous) + 1, doc_num + 0
            most = max(most, run)
    return most


@kernel(steps=lambda postings, *_: 2 * len(postings))
def compact(
    postings: Buffer, bounds: Buffer, shift: int, list_starts: Buffer, position_offsets: Buffer
) -> int:
    """Turn a doc_num for each occurrence into a posting for each document, in place.

    Every frequency fits in `shift` bits. Fills the last two arrays (see `postings`), and returns
    the number of postings.
    """
    count = 0
    for number in range(len(bounds) - 1):
        list_starts[number] = count
        at, end = bounds[number], bounds[number + 1]
        while at < end:
            first, doc_num = at, postings[at] + 0
            while at < end and postings[at] == doc_num:
                at += 1
            if count % OFFSET_EVERY == 0:
                position_offsets[count // OFFSET_EVERY] = first
            postings[count] = (doc_num << shift) | (at - first)
            count += 1
    list_starts[len(bounds) - 1] = count
    position_offsets[(count + OFFSET_EVERY - 1) // OFFSET_EVERY] = len(postings)
    return count
