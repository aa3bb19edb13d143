"""Turn a stream of chunks into postings, by counting sort.

A span is one value of one field of one document: stream[starts[i]:ends[i]]. Chunk c stands for
the tokens token_starts[c] up to token_starts[c + 1], each a term and a position in the chunk.
"""

from indexer.kernels.postings import MARK_EVERY
from indexer.kernels.runtime import Buffer, kernel

POSITION_BITS = 32


def _chunks_in_spans(stream: Buffer, starts: Buffer, ends: Buffer, *_: Buffer) -> float:
    return 2.0 * (ends - starts).sum()  # type: ignore[no-any-return]


@kernel(steps=_chunks_in_spans)
def tally(
    stream: Buffer, starts: Buffer, ends: Buffer, sizes: Buffer, counts: Buffer, totals: Buffer
) -> None:
    """Count each chunk into `counts`, and sum the `sizes` of each span's chunks into `totals`."""
    for span in range(len(starts)):
        total = 0
        for chunk in stream[starts[span] : ends[span]]:
            counts[chunk] += 1
            total += sizes[chunk]
        totals[span] = total


@kernel(steps=_chunks_in_spans)
def scatter(
    stream: Buffer,
    starts: Buffer,
    ends: Buffer,
    origins: Buffer,
    widths: Buffer,
    token_starts: Buffer,
    token_terms: Buffer,
    token_offsets: Buffer,
    cursors: Buffer,
    occurrences: Buffer,
) -> None:
    """Write each token as doc_num << 32 | position to occurrences[cursors[term]++].

    Spans come in document order; origins[i] is where span i begins, in the same packing.
    """
    for span in range(len(starts)):
        here = origins[span]
        for chunk in stream[starts[span] : ends[span]]:
            for token in range(token_starts[chunk], token_starts[chunk + 1]):
                term = token_terms[token]
                occurrences[cursors[term]] = here + token_offsets[token]
                cursors[term] += 1
            here += widths[chunk]


@kernel(steps=lambda occurrences, *_: 2 * len(occurrences))
def compact(
    occurrences: Buffer,
    bounds: Buffer,
    shift: int,
    list_starts: Buffer,
    postings: Buffer,
    positions: Buffer,
    marks: Buffer,
) -> tuple[int, int]:
    """Group each list's occurrences, bounds[i] up to bounds[i + 1], by document.

    Fills the last four arrays (see `postings`), which have room for a posting per occurrence.
    Returns the number of postings and the highest term frequency, which must fit in `shift`
    bits for the postings to be of any use.
    """
    count = most = 0
    for number in range(len(bounds) - 1):
        list_starts[number] = count
        at, end = bounds[number], bounds[number + 1]
        while at < end:
            first = at
            doc_num = occurrences[at] >> POSITION_BITS
            while at < end and occurrences[at] >> POSITION_BITS == doc_num:
                positions[at] = occurrences[at] & 0xFFFFFFFF
                at += 1
            if count % MARK_EVERY == 0:
                marks[count // MARK_EVERY] = first
            postings[count] = (doc_num << shift) | min(at - first, (1 << shift) - 1)
            most = max(most, at - first)
            count += 1
    list_starts[len(bounds) - 1] = count
    marks[(count + MARK_EVERY - 1) // MARK_EVERY] = len(occurrences)
    return count, most
