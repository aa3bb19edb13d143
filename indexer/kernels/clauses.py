"""The one formula that every ranker's first stage is a sum of, a clause for each posting list:

weight * tf / (saturation * tf + base + slope * the document's norm)
"""

from typing import Any, NamedTuple

import numpy as np

from indexer.kernels import sets
from indexer.kernels.derive import drain
from indexer.kernels.postings import SegmentView, doc_of, find_doc
from indexer.kernels.program import (
    ALL,
    ANY,
    NODE,
    OP,
    UNION,
    VALUES,
    Lists,
    Scratch,
    after,
    freq_at,
    freqs_in,
    num_postings,
    postings_in,
)
from indexer.kernels.runtime import Buffer, helper, kernel, slicer

LIST_ROW, NORMS = range(2)  # its row in the table of lists, and where its norms start
PLACES = 2
WEIGHT, SATURATION, BASE, SLOPE = range(4)
NUMBERS = 4

# Parts of a score are rounded up to this grid, on which floating-point addition is exact for
# totals under 2^13. So a sum does not depend on its order, and pruning needs no tolerance.
GRID = 2.0**40

# In `scores_imply_match`, a list that is enough for a match is UNSCORED until a clause scores it.
INNER, UNSCORED, SCORED = range(3)


class Clauses(NamedTuple):
    places: Buffer  # PLACES integers for each clause
    numbers: Buffer  # NUMBERS floats for each; the weight is positive
    norms: Buffer  # each kind of norm, for all of the snapshot's rows


@helper
def on_grid(score: Any) -> Any:
    return np.ceil(score * GRID) * (1 / GRID)


@helper
def term_score(weight: Any, term_freq: Any, saturation: Any, norm: Any) -> Any:
    """For one posting or, given arrays, for many."""
    return on_grid(weight * (term_freq / (saturation * term_freq + norm)))


@helper
def formula_of(clauses: Clauses, clause: int) -> tuple[float, float, float, float]:
    """Read once, these stay in registers through a loop."""
    numbers, at = clauses.numbers, clause * NUMBERS
    return numbers[at + WEIGHT], numbers[at + SATURATION], numbers[at + BASE], numbers[at + SLOPE]


@slicer
def norms_of(clauses: Clauses, clause: int, segment: SegmentView) -> Buffer:
    return clauses.norms[clauses.places[clause * PLACES + NORMS] + segment.base :]


@helper
def first_filter(nodes: Buffer) -> int:
    """Where the VALUES nodes begin that end an ALL of them and one other child; else the end."""
    end = len(nodes) // NODE
    if nodes[OP] != ALL or end < 3 or after(nodes, 1) == end:
        return end
    for node in range(after(nodes, 1), end):
        if nodes[node * NODE + OP] != VALUES:
            return end
    return after(nodes, 1)


@helper
def scores_imply_match(nodes: Buffer, num_columns: int, places: Buffer, scratch: Scratch) -> bool:
    """Whether, filters aside, the documents that match are exactly those that a clause scores."""
    states = scratch.integers[: first_filter(nodes)]
    for node in range(len(states)):
        states[node] = INNER
    root = 1 if len(states) < len(nodes) // NODE else 0
    node, unscored = root + (nodes[root * NODE + OP] == ANY), 0
    while node < len(states):
        if nodes[node * NODE + OP] > UNION:
            return False
        states[node], node, unscored = UNSCORED, after(nodes, node), unscored + 1
    for at in range(LIST_ROW, len(places), PLACES):
        node = places[at] // num_columns
        if node >= len(states) or states[node] == INNER:
            return False
        if places[at] % num_columns == 0 and states[node] == UNSCORED:
            states[node], unscored = SCORED, unscored - 1
    return unscored == 0


@kernel(steps=lambda segment, lists, rows, doc_nums, *_: 20 * len(rows) * len(doc_nums))
def read_freqs(
    segment: SegmentView, lists: Lists, rows: Buffer, doc_nums: Buffer, freqs: Buffer
) -> None:
    """Write the frequency in each of these lists, for those of the snapshot's `doc_nums` that are
    in this segment. `freqs` is zero, and has a row for each document."""
    for column in range(len(rows)):
        postings, own = postings_in(segment, lists, rows[column]), freqs_in(lists, rows[column])
        for number in range(len(doc_nums) if len(postings) else 0):
            doc_num = doc_nums[number] - segment.base
            if 0 <= doc_num < segment.num_rows:
                at = find_doc(postings, 0, len(postings), segment.shift, doc_num)
                if at >= 0:
                    freqs[number * len(rows) + column] = freq_at(postings, own, segment.shift, at)


@kernel(steps=lambda segment, lists, *_: num_postings(lists.table))
def blend(segment: SegmentView, lists: Lists, fields: Clauses, scratch: Scratch, size: int) -> int:
    """Derive a list whose frequency is the sum of weight * tf / norm over some fields' lists.

    It is written at `size`. Returns where it ends.
    """
    for field in range(len(fields.places) // PLACES):
        row, norms = fields.places[field * PLACES + LIST_ROW], norms_of(fields, field, segment)
        postings, freqs = postings_in(segment, lists, row), freqs_in(lists, row)
        weight, _, base, slope = formula_of(fields, field)
        for at in range(len(postings)):
            doc_num = doc_of(postings[at], segment.shift)
            if sets.has(segment.live, doc_num):
                term_freq = freq_at(postings, freqs, segment.shift, at)
                scratch.scores[doc_num] += weight * term_freq / (base + slope * norms[doc_num])
                sets.add(scratch.bits, doc_num)
    return drain(segment, lists, scratch, size)
