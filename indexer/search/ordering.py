"""Put documents in order: by a field if asked, then by score, then by doc_id."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from indexer.index.snapshot import Snapshot, concatenate
from indexer.storage.arrays import Array

# Hits as kernels write them: score, doc_num, score, doc_num, …, best first.
Ranking = Array
NO_HITS: Ranking = np.zeros(0)


def best(
    snapshot: Snapshot, doc_nums: Array, scores: Array, k: int, sort_key: Array | None = None
) -> Ranking:
    """The first k of some documents, which ascend. `sort_key` has a key for every row."""
    keys = [-scores] if sort_key is None else [sort_key[doc_nums], -scores]
    places = first(snapshot, doc_nums, keys, k)
    ranking = np.empty(2 * len(places))
    ranking[::2], ranking[1::2] = scores[places], doc_nums[places]
    return ranking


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
