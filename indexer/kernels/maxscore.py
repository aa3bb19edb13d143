"""The best of a segment's matches, by term-at-a-time MaxScore (Turtle and Flood, 1995).

A partial score never exceeds the final one, so the k-th best of them is a threshold. A document is
dropped, or never taken up, when the lists still to come cannot lift it that far.

Memory is the limit, so the candidates and their scores are kept side by side in short arrays, and
a bitmap tells which documents are among them.
"""

import numpy as np

from indexer.kernels import bounds, sets, topk
from indexer.kernels.clauses import (
    LIST_ROW,
    PLACES,
    Clauses,
    first_filter,
    formula_of,
    norms_of,
    on_grid,
    term_score,
)
from indexer.kernels.collectors import passes
from indexer.kernels.postings import SegmentView, doc_of, freq_of, unsigned
from indexer.kernels.program import (
    NODE,
    Lists,
    Scratch,
    freq_at,
    freqs_in,
    length_of,
    postings_in,
)
from indexer.kernels.runtime import Buffer, helper

BLOCK = 128  # postings


@helper
def _cost(clauses: Clauses, table: Buffer, clause: int) -> float:
    """The postings to read for each unit of score that the clause can give."""
    length = length_of(table, clauses.places[clause * PLACES + LIST_ROW])
    return length / formula_of(clauses, clause)[0]


@helper
def _cheapest_first(clauses: Clauses, table: Buffer, order: Buffer, remaining: Buffer) -> None:
    """remaining[i] is the most that the clauses from order[i] on can add to a score."""
    for clause in range(len(order)):
        at, cost = clause, _cost(clauses, table, clause)
        while at and _cost(clauses, table, order[at - 1]) > cost:
            order[at] = order[at - 1]
            at -= 1
        order[at] = clause
    remaining[len(order)] = 0.0
    for turn in range(len(order) - 1, -1, -1):
        weight, saturation, _, _ = formula_of(clauses, order[turn])
        bound = on_grid(weight) if saturation else np.inf
        length = length_of(table, clauses.places[order[turn] * PLACES + LIST_ROW])
        remaining[turn] = remaining[turn + 1] + (bound if length else 0.0)


@helper
def _scale(clauses: Clauses) -> float:
    """Bins for each unit of score. Saturating clauses add up to less than their weights."""
    total = 0.0
    for clause in range(len(clauses.places) // PLACES):
        total += formula_of(clauses, clause)[0]
    return bounds.BINS / min(max(total, 1e-100), 1e100)


@helper
def _prune(candidates: Buffer, partial: Buffer, needed: float) -> int:
    """Drop the candidates that score under `needed`, and return how many are left."""
    kept = 0
    for at in range(len(candidates)):
        score = partial[at]
        candidates[unsigned(kept)], partial[unsigned(kept)] = candidates[at], score
        kept += score >= needed
    return kept


@helper
def _enrol(candidates: Buffer, start: int, end: int, places: Buffer, bits: Buffer) -> None:
    """Let these candidates be found by their doc_nums."""
    for at, doc_num in enumerate(candidates[start:end], start):
        places[doc_num] = at
        sets.add(bits, doc_num)


@helper
def _unpack(postings: Buffer, own_freqs: Buffer, shift: int, rows: Buffer, freqs: Buffer) -> None:
    """Write the rows and frequencies of the first postings."""
    for at in range(len(rows)):
        rows[at], freqs[at] = doc_of(postings[at], shift), freq_of(postings[at], shift)
    for at in range(min(len(rows), len(own_freqs))):
        freqs[at] = own_freqs[at]


@helper
def _score_block(clauses: Clauses, clause: int, freqs: Buffer, norms: Buffer) -> None:
    """Turn frequencies into scores. In a loop of its own, the processor divides several at once."""
    weight, saturation, base, slope = formula_of(clauses, clause)
    for at in range(len(freqs)):
        freqs[at] = term_score(weight, freqs[at], saturation, base + slope * norms[at])


@helper
def _keep_hopeful(rows: Buffer, gains: Buffer, bits: Buffer, needed: float) -> int:
    """Keep in place the candidates, and the documents that gain enough to become one."""
    kept = 0
    for at in range(len(rows)):
        row, gain = unsigned(rows[at]), gains[at]
        rows[unsigned(kept)], gains[unsigned(kept)] = row, gain
        kept += sets.has(bits, row) | (gain >= needed)
    return kept


@helper
def offer_best(
    segment: SegmentView,
    lists: Lists,
    clauses: Clauses,
    scratch: Scratch,
    matches: Buffer,
    listed: bool,
    nodes: Buffer,
    cells: Buffer,
    order: topk.Order,
    heap: topk.Heap,
) -> None:
    """Offer the best of the matches to the heap. Unless they are `listed`, they are all the live
    documents that score and that pass the filters among the `nodes`."""
    shift, candidates, chosen = segment.shift, scratch.candidates, scratch.chosen
    partial, places = scratch.partial, scratch.places
    gains, lengths, rows = scratch.floats, scratch.floats[BLOCK:], scratch.integers[-BLOCK:]
    num_clauses, k = len(clauses.places) // PLACES, len(heap[0])
    sequence, remaining = scratch.integers[:num_clauses], scratch.floats[2 * BLOCK :]
    _cheapest_first(clauses, lists.table, sequence, remaining)
    bits, by_score = scratch.bits[: (segment.num_rows >> 5) + 1], len(order.keys) == 0
    filters = first_filter(nodes)
    filtered = filters * NODE < len(nodes)
    histogram, scale = scratch.integers[num_clauses:], _scale(clauses)
    bounds.clear(histogram)
    threshold, count, enrolled = heap[0][0] if by_score else 0.0, len(matches), 0
    for at in range(count):
        candidates[at], partial[at] = matches[at], 0.0

    for turn in range(num_clauses if count or not listed else 0):
        clause, later = sequence[turn], remaining[turn + 1]
        row = clauses.places[clause * PLACES + LIST_ROW]
        postings, freqs = postings_in(segment, lists, row), freqs_in(lists, row)
        if not len(postings):
            continue
        # Pruning costs less than reading the list, unless that is far shorter.
        if remaining[turn] < threshold and 4 * len(postings) > count:
            sets.unmark(bits, candidates[:enrolled])
            count = _prune(candidates[:count], partial, threshold - remaining[turn])
            enrolled = 0
        _enrol(candidates, enrolled, count, places, bits)
        enrolled = count

        # Whether a document not seen so far could still make it.
        admitting = not listed and remaining[turn] >= threshold
        size = len(postings)
        if not admitting:
            size = sets.choose(postings, shift, candidates[:count], bits, True, chosen)
        norms = norms_of(clauses, clause, segment)
        for first in range(0, size, BLOCK):
            block = min(BLOCK, size - first)
            if admitting:
                _unpack(postings[first:], freqs[first:], shift, rows[:block], gains)
            else:
                for number, at in enumerate(chosen[first : first + block]):
                    rows[number] = doc_of(postings[at], shift)
                    gains[number] = freq_at(postings, freqs, shift, at)
            # With no branch that waits for them, many norms are on their way from memory at once.
            for number in range(block):
                lengths[number] = norms[unsigned(rows[number])]
            _score_block(clauses, clause, gains[:block], lengths)
            if admitting and later < threshold:
                block = _keep_hopeful(rows[:block], gains, bits, threshold - later)
            risen = False
            for number in range(block):
                doc_num, earlier, score = unsigned(rows[number]), 0.0, gains[number]
                if sets.has(bits, doc_num):
                    earlier = partial[places[doc_num]]
                    partial[places[doc_num]] = score = earlier + score
                elif (len(segment.dead) and not sets.has(segment.live, doc_num)) or (
                    filtered
                    and (
                        score + later < threshold
                        or not passes(nodes, filters, cells, segment.base + doc_num)
                    )
                ):
                    continue
                else:
                    candidates[unsigned(count)], partial[unsigned(count)] = doc_num, score
                    count += score + later >= threshold
                if score > threshold:
                    bounds.count(histogram, scale, earlier, score)
                    risen = True
            if risen and by_score and count >= k:
                threshold = bounds.kth_best(histogram, scale, k, threshold)

    sets.unmark(bits, candidates[:enrolled])
    for at in range(_prune(candidates[:count], partial, threshold)):
        topk.offer(heap, partial[at], segment.base + candidates[at], order)
