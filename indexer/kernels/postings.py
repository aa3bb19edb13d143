"""Read posting lists.

A posting is doc_num << shift | term_freq, so a list is sorted as plain integers. All of a
segment's lists lie end to end in `postings`, and their positions in the same order in
`positions`. marks[i] is where the positions of posting i * MARK_EVERY begin.
"""

from indexer.kernels.runtime import Buffer, helper

MARK_EVERY = 32


@helper
def doc_of(posting: int, shift: int) -> int:
    # Adding 0 widens to a signed integer. Numba would otherwise shift to an unsigned one,
    # which turns into a float when it meets a signed one.
    return (posting + 0) >> shift


@helper
def bisect(postings: Buffer, at: int, end: int, target: int) -> int:
    """The first place in [at, end) whose posting is at least `target`, else `end`."""
    size = end - at
    while size > 1:
        half = size >> 1
        at = at + half if postings[at + half - 1] < target else at
        size -= half
    return at + 1 if size == 1 and postings[at] < target else at


@helper
def gallop(postings: Buffer, at: int, end: int, target: int) -> int:
    """As `bisect`, in time logarithmic in the distance moved."""
    if at >= end or postings[at] >= target:
        return at
    step = 4
    while at + step < end and postings[at + step] < target:
        at += step
        step <<= 2
    return bisect(postings, at + 1, min(at + step, end), target)


@helper
def first_position(postings: Buffer, marks: Buffer, shift: int, at: int) -> int:
    """Where the positions of the posting at `at` begin."""
    start, freq_mask = marks[at // MARK_EVERY] + 0, (1 << shift) - 1
    for posting in postings[at - at % MARK_EVERY : at]:
        start += posting & freq_mask
    return start  # type: ignore[no-any-return]
