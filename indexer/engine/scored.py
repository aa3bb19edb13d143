"""Derive a posting list whose frequencies are scores that a function gave."""

from collections.abc import Callable

import numpy as np

from indexer.index.snapshot import Snapshot
from indexer.kernels.clauses import GRID
from indexer.kernels.program import DERIVED, END, LIST, START, Lists
from indexer.storage.arrays import Floats


def add_scored_list(
    snapshot: Snapshot,
    lists: list[Lists],
    row: int,
    field: str | None,
    score: Callable[[Floats, Floats], Floats],
) -> int:
    """Give each segment's `lists` one more row, and return its number.

    `score` is called once, with the frequencies and lengths of the live documents in `row`.
    """
    found = []
    for leaf, (table, derived, derived_freqs) in zip(snapshot.leaves, lists, strict=True):
        entry, shift = table[row * LIST : (row + 1) * LIST], leaf.view.shift
        postings = (derived if entry[DERIVED] else leaf.segment.postings)[entry[START] : entry[END]]
        rows = np.asarray(postings) >> shift
        if entry[DERIVED]:
            freqs = np.asarray(derived_freqs[entry[START] : entry[END]])
        else:
            freqs = postings & ((1 << shift) - 1)
        if leaf.has_dead:
            live = snapshot.live[leaf.base :][rows]
            rows, freqs = rows[live], freqs[live]
        found.append((rows << shift, freqs, leaf.segment.lengths(field)[rows]))
    all_postings, all_freqs, lengths = zip(*found, strict=True)
    # A document of stop words alone has length 0.
    scores = score(np.concatenate(all_freqs, dtype=float), np.concatenate(lengths).clip(min=1.0))
    scores, at = np.maximum(scores, 1 / GRID), 0  # To the kernels, 0 is a document not yet seen.
    for number, postings in enumerate(all_postings):
        table, derived, derived_freqs = lists[number]
        own, at = scores[at : at + len(postings)], at + len(postings)
        table.extend((0, 0, len(derived), len(derived) + len(postings), 1))
        lists[number] = Lists(table, np.append(derived, postings), np.append(derived_freqs, own))
    return len(lists[0].table) // LIST - 1
