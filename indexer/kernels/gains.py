"""The arithmetic that stages do for each candidate."""

from indexer.kernels.clauses import on_grid
from indexer.kernels.runtime import Buffer, kernel

PLACE, WIDTH = range(2)  # where a term stands in the query, and how many places it takes
EXTENT = 2


@kernel(steps=lambda gains, *_: 4 * len(gains), brief=True)
def add_gains(gains: Buffer, scores: Buffer) -> None:
    """Put the gains on the grid, and add them to the scores. Each score has a row of them."""
    parts = len(gains) // len(scores)
    for at in range(len(gains)):
        if gains[at]:
            gains[at] = on_grid(gains[at])
            scores[at // parts] += gains[at]


@kernel(steps=lambda freqs, *_: 4 * len(freqs))
def cover(freqs: Buffer, extents: Buffer, weights: Buffer, seen: Buffer, shares: Buffer) -> None:
    """Write the weight of the query's places that each row of the terms' `freqs` has a term for.

    `weights` and `seen`, which is zero, have an element for each place.
    """
    num_terms = len(extents) // EXTENT
    for row in range(len(shares)):
        for term in range(num_terms):
            if freqs[row * num_terms + term]:
                first = extents[term * EXTENT + PLACE]
                for place in range(first, first + extents[term * EXTENT + WIDTH]):
                    seen[place] = row + 1
        share = 0.0
        for place in range(len(weights)):
            share += weights[place] if seen[place] == row + 1 else 0.0
        shares[row] = share
