"""Choose the segments to rewrite as one."""

from collections.abc import Sequence

# A segment joins the smaller ones once they hold this many times its size. So there are at most
# a logarithmic number of segments, and a document is rewritten a logarithmic number of times.
OUTWEIGHED = 1.0
MOST_SUPERSEDED = 0.4


def choose(sizes: Sequence[float], superseded: Sequence[float], full: Sequence[bool]) -> set[int]:
    """`sizes` are what would be rewritten, and `superseded` the share of rows that would not."""
    chosen = {number for number, share in enumerate(superseded) if share > MOST_SUPERSEDED}
    growing = sorted((n for n in range(len(sizes)) if not full[n]), key=sizes.__getitem__)
    smaller = 0.0
    for place, number in enumerate(growing):
        if place >= 2 and smaller >= OUTWEIGHED * sizes[number]:
            chosen.update(growing[: place + 1])
        smaller += sizes[number]
    return chosen
