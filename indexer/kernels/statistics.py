"""Count a list's documents and occurrences, less those that were deleted."""

from indexer.kernels import sets
from indexer.kernels.postings import SegmentView, doc_of, find_doc, first_position, freq_of
from indexer.kernels.program import DERIVED, END, LIST, START, Lists, num_postings
from indexer.kernels.runtime import Buffer, helper, kernel


@helper
def live_freq(segment: SegmentView, posting: int, first: int, in_text: bool) -> int:
    """A posting's frequency, perhaps within `text` alone; 0 if its document is not live.

    `first` is where its positions begin.
    """
    doc_num, term_freq = doc_of(posting, segment.shift), freq_of(posting, segment.shift)
    if in_text:
        width = segment.text_widths[doc_num]
        while term_freq and segment.positions[first + term_freq - 1] >= width:
            term_freq -= 1
    return term_freq * sets.has(segment.live, doc_num)


@helper
def _dead_part(segment: SegmentView, start: int, end: int) -> tuple[int, int]:
    """The documents and the occurrences in a stored list that are not live."""
    doc_freq = collection_freq = 0
    if sets.POSTINGS_PER_SEARCH * len(segment.dead) < end - start:
        for doc_num in segment.dead:
            at = find_doc(segment.postings, start, end, segment.shift, doc_num + 0)
            if at >= 0:
                doc_freq += 1
                collection_freq += freq_of(segment.postings[at], segment.shift)
    elif len(segment.dead):
        for posting in segment.postings[start:end]:
            dead = 1 - sets.has(segment.live, doc_of(posting, segment.shift))
            doc_freq += dead
            collection_freq += dead * freq_of(posting, segment.shift)
    return doc_freq, collection_freq


def _steps(segment: SegmentView, table: Buffer, *_: Buffer) -> float:
    return min(num_postings(table), len(table) * (len(segment.dead) + 1) * 5)


@kernel(steps=_steps)
def subtract_dead(segment: SegmentView, table: Buffer, doc_freqs: Buffer) -> None:
    """From each stored list's document frequency."""
    for row in range(len(doc_freqs)):
        if not table[row * LIST + DERIVED]:
            start, end = table[row * LIST + START], table[row * LIST + END]
            doc_freqs[row] -= _dead_part(segment, start, end)[0]


@kernel(steps=lambda segment, lists, *_: _steps(segment, lists.table))
def count_occurrences(segment: SegmentView, lists: Lists, num_columns: int, totals: Buffer) -> None:
    """Add to each node's total the live occurrences in its list."""
    postings, position_offsets, shift, table = (
        segment.postings,
        segment.position_offsets,
        segment.shift,
        lists.table,
    )
    for node in range(len(totals)):
        at = node * num_columns * LIST
        start, end = table[at + START], table[at + END]
        if table[at + DERIVED]:
            for term_freq in lists.derived_freqs[start:end]:
                totals[node] += int(term_freq)
        elif start < end:
            totals[node] += first_position(postings, position_offsets, shift, end)
            totals[node] -= first_position(postings, position_offsets, shift, start)
            totals[node] -= _dead_part(segment, start, end)[1]


@kernel(steps=lambda segment, *_: len(segment.postings))
def count_lists(
    segment: SegmentView, first: int, in_text: bool, doc_freqs: Buffer, collection_freqs: Buffer
) -> None:
    """Write the live documents and occurrences of each list from `first` on."""
    for number in range(len(doc_freqs)):
        start, end = segment.list_starts[first + number], segment.list_starts[first + number + 1]
        at = first_position(segment.postings, segment.position_offsets, segment.shift, start + 0)
        doc_freq = collection_freq = 0
        for posting in segment.postings[start:end]:
            term_freq = live_freq(segment, posting, at, in_text)
            doc_freq += term_freq > 0
            collection_freq += term_freq
            at += freq_of(posting, segment.shift)
        doc_freqs[number], collection_freqs[number] = doc_freq, collection_freq


@kernel(steps=lambda segment, *_: len(segment.postings))
def sum_squares(
    segment: SegmentView, first: int, in_text: bool, idfs: Buffer, squares: Buffer
) -> None:
    """Add (tf * idf)^2 to each document, for each list from `first` on."""
    for number in range(len(idfs)):
        start, end = segment.list_starts[first + number], segment.list_starts[first + number + 1]
        at = first_position(segment.postings, segment.position_offsets, segment.shift, start + 0)
        for posting in segment.postings[start:end]:
            weight = live_freq(segment, posting, at, in_text) * idfs[number]
            squares[doc_of(posting, segment.shift)] += weight * weight
            at += freq_of(posting, segment.shift)
