"""Put documents in order: by a field if asked, then by score, then by doc_id."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from indexer.index.snapshot import Snapshot, concatenate
from indexer.storage.arrays import Array

# Hits as kernels write them: score, doc_num, score, doc_num, …, best first.
Ranking = Array
NO_HITS: Ranking = np.zeros(0)


def ranking_of(scores: Array, doc_nums: Array) -> Ranking:
    ranking = np.empty(2 * len(scores))
    ranking[::2], ranking[1::2] = scores, doc_nums
    return ranking


def merge(snapshot: Snapshot, hits: list[float], k: int) -> Ranking:
    """The k best of some (score, doc_num) pairs, flat and in any order."""
    pairs = sorted(zip(hits[::2], hits[1::2], strict=True), reverse=True)
    end = min(k, len(pairs))
    while end < len(pairs) and pairs[end][0] == pairs[k - 1][0]:
        end += 1
    del pairs[end:]
    if len(dict(pairs)) < end:  # Some scores are equal.
        doc_id = snapshot.doc_id
        pairs.sort(key=lambda pair: (-pair[0], doc_id(int(pair[1]))))
    return np.array([number for pair in pairs[:k] for number in pair])


def first(snapshot: Snapshot, doc_nums: Array, keys: Sequence[Array], k: int) -> Array:
    """The places in `doc_nums`, which ascend, of the k with the lowest keys, in order."""
    bounds = doc_nums.searchsorted([*snapshot.bases, snapshot.num_rows]).tolist()
    found = []
    for (start, end), base, segment in zip(
        pairwise(bounds), snapshot.bases, snapshot.segments, strict=True
    ):
        id_ranks = segment.arrays["id_ranks"][doc_nums[start:end] - base]
        found.append(start + _lowest([*(key[start:end] for key in keys), id_ranks], k))
    places = concatenate(found)
    if len(found) == 1:
        return places
    columns = [key[places].tolist() for key in keys]
    doc_ids = map(snapshot.doc_id, doc_nums[places].tolist())
    rows = sorted(zip(*columns, doc_ids, places.tolist(), strict=True))
    return np.array([row[-1] for row in rows[:k]], np.int64)


def _lowest(keys: list[Array], k: int) -> Array:
    """Select by each key in turn among those still tied, so that only k rows are ever sorted."""
    chosen, tied, wanted = [], np.arange(len(keys[0])), k
    for number, key in enumerate(keys):
        if len(tied) <= wanted:
            break
        values = key[tied] if number else key
        cut = np.partition(values, wanted - 1)[wanted - 1]
        chosen.append(tied[values < cut])
        tied, wanted = tied[values == cut], wanted - len(chosen[-1])
    places = np.concatenate([*chosen, tied])
    return places[np.lexsort([key[places] for key in reversed(keys)])]
