"""One segment of a snapshot, in the form that kernels take."""

from collections.abc import Sequence

import numpy as np

from indexer.kernels.postings import SegmentView
from indexer.kernels.program import NOWHERE
from indexer.segment import Segment
from indexer.segment.chunks import LOWER, ROLES
from indexer.storage.arrays import Mask, frozen


class Leaf:
    def __init__(self, segment: Segment, live: Mask, base: int, fields: Sequence[str]) -> None:
        """`fields` are those with lists of their own, in the order of the snapshot's numbers."""
        self.segment, self.base = segment, base
        # These two types are all that differs among segments: see `Kernel.run_as`.
        self.variant = segment.postings.dtype.char + segment.positions.dtype.char
        bitmap = np.zeros(4 * ((segment.num_rows >> 5) + 1), np.uint8)
        bitmap[: -(-segment.num_rows // 8)] = np.packbits(live, bitorder="little")
        self.view = SegmentView(
            segment.postings,
            segment.positions,
            segment.arrays["position_offsets"],
            segment.arrays["list_starts"],
            segment.text_widths,
            frozen(bitmap.view("<u4"), np.uint32),
            frozen(np.flatnonzero(~live), np.uint32),
            segment.shift,
            base,
            segment.num_rows,
        )
        self.has_dead = len(self.view.dead) > 0
        extents = [0, 0] * (NOWHERE + 1)
        for field in fields:
            extents += segment.field_extents.get(field, [0, 0])
        self.terms = segment.terms.dictionary(segment.arrays["field_terms"], extents)
        self.chunking = LOWER, ROLES, segment.arrays["odd_widths"]
        self.posting_type = segment.postings.dtype
        self.no_postings = np.zeros(0, self.posting_type)
        self.in_doubt = segment.file.in_doubt  # empty once the whole file has been verified
