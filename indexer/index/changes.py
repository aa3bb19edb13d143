"""Count what a build has added, changed and removed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from indexer.ingest import PassedOver
from indexer.segment import Segment
from indexer.storage.arrays import Ints, Mask, concatenate

RowMasks = Sequence[tuple[Segment, Mask]]  # a selection of the rows of each segment


@dataclass(frozen=True, slots=True)
class Changes:
    """How many documents a build added, changed and removed, and the files that it passed over."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    passed_over: PassedOver = field(default_factory=PassedOver, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.added:,} added, {self.changed:,} changed, {self.removed:,} removed"


@dataclass(frozen=True, slots=True)
class Turnover:
    """How many documents each source had, lost and gained, by its origin number.

    The keys of `had` and `lost` are origins in the old commit, and those of `gained` in the new
    one.
    """

    had: Counter[int] = field(default_factory=Counter)
    lost: Counter[int] = field(default_factory=Counter)  # removed without a tombstone
    gained: Counter[int] = field(default_factory=Counter)


def compare(before: RowMasks, after: RowMasks, tombstones: RowMasks) -> tuple[Changes, Turnover]:
    """Compare the live rows of two commits. `tombstones` are those of the second."""
    gone, new = _only_in(before, after), _only_in(after, before)
    if not any(rows.any() for _, rows in gone):
        return Changes(added=sum(int(np.count_nonzero(rows)) for _, rows in new)), Turnover()
    old_ids, new_ids = _id_hashes(gone), _id_hashes(new)
    # The positions of the ids that are in both: documents that were written again.
    _, old_at, new_at = np.intersect1d(old_ids, new_ids, assume_unique=True, return_indices=True)
    changes = Changes(
        added=len(new_ids) - len(new_at),
        changed=int(np.count_nonzero(_line_hashes(gone)[old_at] != _line_hashes(new)[new_at])),
        removed=len(old_ids) - len(old_at),
    )
    is_lost = ~np.isin(old_ids, np.concatenate([new_ids, _id_hashes(tombstones)]))
    turnover = Turnover(
        had=_counts(_origins(before)),
        lost=_counts(_origins(gone)[is_lost]),
        gained=_counts(np.delete(_origins(new), new_at)),
    )
    return changes, turnover


def _only_in(these: RowMasks, those: RowMasks) -> RowMasks:
    """The rows of `these` that are not in `those`.

    Segments are matched by checksum, since a rebuild makes many again just as they were.
    """
    others: dict[str, Mask] = {}
    for segment, rows in those:
        checksum = segment.file.entry.checksum
        others[checksum] = rows | others.get(checksum, False)
    return [
        (seg, rows & ~others.get(seg.file.entry.checksum, np.zeros(1, bool))) for seg, rows in these
    ]


def _id_hashes(selection: RowMasks) -> Ints:
    ids = (segment.ids[row] for segment, rows in selection for row in np.flatnonzero(rows).tolist())
    return np.fromiter(map(hash, ids), np.int64)


def _line_hashes(selection: RowMasks) -> Ints:
    hashes = [np.zeros(0, np.int64)]
    for segment, rows in selection:
        if rows.mean() > 0.2:  # Neighbours share a block, which is best unpacked once.
            lines = compress(segment.stored.lines(), rows.tolist())
            hashes.append(np.fromiter(map(hash, lines), np.int64))
        else:
            doc_nums = np.flatnonzero(rows).tolist()
            hashes.append(np.array([hash(segment.stored.line(n)) for n in doc_nums], np.int64))
    return np.concatenate(hashes)


def _origins(selection: RowMasks) -> Ints:
    return concatenate(segment.arrays["origins"][rows] for segment, rows in selection)


def _counts(origins: Ints) -> Counter[int]:
    return Counter(dict(enumerate(np.bincount(origins).tolist())))
