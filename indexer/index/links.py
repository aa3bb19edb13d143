"""Count the live pages that link to each page and each section."""

from functools import cached_property

import numpy as np

from indexer.index.snapshot import Snapshot
from indexer.storage.arrays import Ints, concatenate


class LinkCounts:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __bool__(self) -> bool:
        return len(self._targets) > 0

    @cached_property
    def _targets(self) -> Ints:
        """The key of each link's target, ascending."""
        each = (
            part.segment.file["link.targets"][part.live[part.segment.file["link.sources"]]]
            for part in self._snapshot.commit.parts
        )
        return np.sort(concatenate(each))

    def _count(self, keys: Ints) -> Ints:
        return self._targets.searchsorted(keys, "right") - self._targets.searchsorted(keys)

    @cached_property
    def to_pages(self) -> Ints:
        """For each of the snapshot's rows."""
        counts = np.zeros(self._snapshot.num_rows, np.int32)
        for base, segment in zip(self._snapshot.bases, self._snapshot.segments, strict=True):
            counts[base:][segment.file["page.doc_nums"]] = self._count(segment.file["page.keys"])
        return counts

    @cached_property
    def to_sections(self) -> list[Ints]:
        """For each section of each segment."""
        return [self._count(segment.sections.link_keys) for segment in self._snapshot.segments]
