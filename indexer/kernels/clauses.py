"""A query as kernels see it: a row of numbers per posting list.

Every ranker's score is a sum, over such rows, of

    weight * tf / (saturation * tf + base + slope * size of the document)
"""

import struct
from typing import Any

import numpy as np

from indexer.kernels.runtime import Buffer, helper

START, END, WEIGHT, SATURATION, BASE, SLOPE, SIZES, REQUIRED = range(8)
ROW = 8
Formula = tuple[float, float, float, float, int]
pack_row = struct.Struct(f"{ROW}d").pack

# Parts of a score are rounded up to this grid, on which floating-point addition is exact for
# totals under 2^13. So a sum does not depend on its order, and pruning needs no tolerance.
GRID = 2.0**40


def required_row(extent: tuple[int, int]) -> bytes:
    """A list that a document must be in, and that adds nothing to its score."""
    return pack_row(*extent, 0, 0, 1, 0, 0, True)


@helper
def on_grid(score: Any) -> Any:
    return np.ceil(score * GRID) * (1 / GRID)


@helper
def term_score(weight: Any, term_freq: Any, saturation: float, norm: Any) -> Any:
    """For one posting or, given arrays, for many."""
    return on_grid(weight * (term_freq / (saturation * term_freq + norm)))


@helper
def formula_of(rows: Buffer, row: int) -> Formula:
    """`row` is an offset into `rows`. Read once, these stay in registers through a loop."""
    weight, saturation = rows[row + WEIGHT], rows[row + SATURATION]
    return weight, saturation, rows[row + BASE], rows[row + SLOPE], int(rows[row + SIZES])


@helper
def posting_score(formula: Formula, sizes: Buffer, doc_num: int, term_freq: float) -> float:
    weight, saturation, base, slope, offset = formula
    norm = base + slope * sizes[max(offset, 0) + doc_num]  # max tells Numba that it will not wrap
    score: float = term_score(weight, term_freq, saturation, norm)
    return score


@helper
def row_bound(rows: Buffer, row: int) -> float:
    """No posting of this row scores more. `saturation` is 1 or 0."""
    return on_grid(rows[row + WEIGHT]) if rows[row + SATURATION] else np.inf


@helper
def row_length(rows: Buffer, row: int) -> int:
    return int(rows[row + END] - rows[row + START])


def num_postings(rows: Buffer) -> float:
    return float(rows[END::ROW].sum() - rows[START::ROW].sum())
