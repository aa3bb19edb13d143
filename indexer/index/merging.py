"""Choose the segments to rewrite as one."""

from collections.abc import Sequence

MOST_SUPERSEDED = 0.4  # A segment with a larger share of superseded rows is rewritten.


def choose(sizes: Sequence[float], superseded: Sequence[float], full: Sequence[bool]) -> set[int]:
    """The numbers of the segments to merge.

    For each segment, `sizes` has the bytes that would be rewritten, `superseded` the share of its
    rows that would be dropped, and `full` whether it has reached the size limit.
    """
    chosen = {number for number, share in enumerate(superseded) if share > MOST_SUPERSEDED}
    growing = sorted((n for n in range(len(sizes)) if not full[n]), key=sizes.__getitem__)
    # A segment joins two or more smaller ones once they hold as much as it does. So the number of
    # segments is logarithmic, and so is the number of times that a document is rewritten.
    smaller = 0.0
    for place, number in enumerate(growing):
        if place >= 2 and smaller >= sizes[number]:
            chosen.update(growing[: place + 1])
        smaller += sizes[number]
    return chosen
