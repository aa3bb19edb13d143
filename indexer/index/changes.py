"""Count what a build has added, changed and removed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from indexer.ingest import PassedOver
from indexer.segment import Segment
from indexer.storage.arrays import Array

RowMasks = Sequence[tuple[Segment, Array]]  # some rows of each segment, as a mask


@dataclass(frozen=True, slots=True)
class Changes:
    """Numbers of documents, and what was in the sources but is not read."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    passed_over: PassedOver = field(default_factory=PassedOver, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.added:,} added, {self.changed:,} changed, {self.removed:,} removed"


@dataclass(frozen=True, slots=True)
class Turnover:
    """Numbers of documents by origin: the old commit's origins, but in `gained` the new one's."""

    had: Counter[int] = field(default_factory=Counter)
    lost: Counter[int] = field(default_factory=Counter)  # with no tombstone to say that they went
    gained: Counter[int] = field(default_factory=Counter)


def compare(before: RowMasks, after: RowMasks, tombstones: RowMasks) -> tuple[Changes, Turnover]:
    """From the live rows of two commits, and the second one's tombstones."""
    gone, new = _only_in(before, after), _only_in(after, before)
    if not any(rows.any() for _, rows in gone):
        return Changes(added=sum(int(np.count_nonzero(rows)) for _, rows in new)), Turnover()
    old_ids, new_ids = _id_hashes(gone), _id_hashes(new)
    _, old_at, new_at = np.intersect1d(old_ids, new_ids, assume_unique=True, return_indices=True)
    changed = np.count_nonzero(_line_hashes(gone)[old_at] != _line_hashes(new)[new_at])
    lost = ~np.isin(old_ids, np.concatenate([new_ids, _id_hashes(tombstones)]))
    changes = Changes(len(new_ids) - len(new_at), int(changed), len(old_ids) - len(old_at))
    origins = _origins(before), _origins(gone)[lost], np.delete(_origins(new), new_at)
    return changes, Turnover(*map(_counts, origins))


def _only_in(these: RowMasks, those: RowMasks) -> RowMasks:
    """Segments are known by their checksums, as a rebuild makes many again just as they were."""
    others: dict[str, Array] = {}
    for segment, rows in those:
        checksum = segment.file.entry.checksum
        others[checksum] = rows | others.get(checksum, False)
    return [
        (seg, rows & ~others.get(seg.file.entry.checksum, np.zeros(1, bool))) for seg, rows in these
    ]


def _id_hashes(some: RowMasks) -> Array:
    ids = (segment.ids[row] for segment, rows in some for row in np.flatnonzero(rows).tolist())
    return np.fromiter(map(hash, ids), np.int64)


def _line_hashes(some: RowMasks) -> Array:
    hashes = [np.zeros(0, np.int64)]
    for segment, rows in some:
        if rows.mean() > 0.2:  # Neighbours share a block, which is best unpacked once.
            lines = compress(segment.stored.lines(), rows.tolist())
            hashes.append(np.fromiter(map(hash, lines), np.int64))
        else:
            doc_nums = np.flatnonzero(rows).tolist()
            hashes.append(np.array([hash(segment.stored.line(n)) for n in doc_nums], np.int64))
    return np.concatenate(hashes)


def _origins(some: RowMasks) -> Array:
    origins = (segment.arrays["origins"][rows] for segment, rows in some)
    return np.concatenate([np.zeros(0, np.int64), *origins])


def _counts(origins: Array) -> Counter[int]:
    return Counter(dict(enumerate(np.bincount(origins).tolist())))
