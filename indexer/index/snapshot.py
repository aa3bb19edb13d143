"""One commit, seen as a single inverted index of its live documents.

Here a doc_num counts rows through all segments. Every statistic leaves out what was deleted or
replaced, so scores are those of a fresh build whatever the index's history.
"""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from indexer.analysis import Analyzer
from indexer.errors import UnknownDocumentError
from indexer.index.commit import Commit
from indexer.index.leaf import Leaf
from indexer.kernels.program import BAG, NOWHERE, TEXT
from indexer.schema import MAIN_FIELD, Document
from indexer.storage.arrays import (
    Bytes,
    Ints,
    Mask,
    ascending_set,
    concatenate,
    frozen,
    starts_of,
)
from indexer.storage.strings import hashes


class MeanLengths(dict[str | None, float]):
    def __missing__(self, field: str | None) -> float:
        return 0.0


class Snapshot:
    def __init__(self, commit: Commit, analyzer: Analyzer | None = None) -> None:
        self.commit = commit
        self.analyzer = analyzer or Analyzer(**commit.settings.analyzer)
        self.segments = [part.segment for part in commit.parts]
        *self.bases, self.num_rows = accumulate((s.num_rows for s in self.segments), initial=0)
        self._extents = list(pairwise([*self.bases, self.num_rows]))
        self.live = concatenate((part.live for part in commit.parts), bool)
        self.num_docs = int(np.count_nonzero(self.live))
        declared = commit.settings.fields.items()
        self.field_weights = {name: f.weight for name, f in declared if f.weight is not None}
        # The fields with lists of their own, in some row that may or may not be live.
        self.side_fields = sorted({name for s in self.segments for name in s.field_extents})
        self.field_numbers: dict[str | None, int] = {None: BAG, MAIN_FIELD: TEXT}
        self.field_numbers.update({f: n for n, f in enumerate(self.side_fields, NOWHERE + 1)})

    @cached_property
    def leaves(self) -> list[Leaf]:
        parts = zip(self.commit.parts, self.bases, strict=True)
        return [Leaf(part.segment, part.live, base, self.side_fields) for part, base in parts]

    @cached_property
    def mean_lengths(self) -> MeanLengths:
        """A field's mean is over the documents that have it, and the bag's (None) over all."""
        means = MeanLengths()
        for field in self.field_numbers:
            lengths = self.lengths(field) * self.live
            count = self.num_docs if field is None else int(np.count_nonzero(lengths))
            means[field] = int(lengths.sum(dtype=np.int64)) / count if count else 0.0
        return means

    @cached_property
    def searched_fields(self) -> list[str]:
        return sorted(field for field, mean in self.mean_lengths.items() if field and mean)

    @cached_property
    def id_table(self) -> tuple[Bytes, Ints]:
        """The doc_ids of all rows end to end, and where each begins: kernels break ties by them."""
        each = [segment.id_table for segment in self.segments]
        text = concatenate((text for text, _ in each), np.uint8)
        starts = starts_of(concatenate(np.diff(starts) for _, starts in each))
        return frozen(text, np.uint8), frozen(starts, np.int64)

    @cached_property
    def unarchived(self) -> Mask:
        """A flag for each row whose text may not be shown."""
        flags = np.zeros(self.num_rows, bool)
        for base, segment in zip(self.bases, self.segments, strict=True):
            flags[base:][segment.file["unarchived"]] = True
        return flags

    def lengths(self, field: str | None) -> Ints:
        each = [segment.lengths(field) for segment in self.segments]
        return concatenate(each, np.result_type(np.uint8, *each))

    def locate(self, doc_num: int) -> tuple[int, int]:
        """The number of the document's segment, and its row there."""
        number = bisect_right(self.bases, doc_num) - 1
        return number, doc_num - self.bases[number]

    def document(self, doc_num: int) -> Document:
        number, row = self.locate(doc_num)
        return self.segments[number].document(row)

    def by_segment(self, doc_nums: list[int]) -> list[tuple[int, list[int], list[int]]]:
        """The number of each segment that has some of them, with their doc_nums and rows."""
        if len(self.segments) == 1:
            return [(0, doc_nums, doc_nums)] if doc_nums else []
        groups = []
        for number, (base, end) in enumerate(self._extents):
            if own := [doc_num for doc_num in doc_nums if base <= doc_num < end]:
                groups.append((number, own, [doc_num - base for doc_num in own]))
        return groups

    def doc_id(self, doc_num: int) -> str:
        number, row = self.locate(doc_num)
        return self.segments[number].ids[row]

    def titled(self, key: int, most: int) -> list[tuple[int, bool]]:
        """Live documents whose title has this key, and whether that is the whole of it and not
        its lead. It stops at `most`."""
        found, live = [], self.live.data
        for base, segment in zip(self.bases, self.segments, strict=True) if key else ():
            titles = segment.titles.data
            at = bisect_left(titles, key << 31)
            while at < len(titles) and titles[at] >> 31 == key:
                doc_num = base + ((titles[at] & 0x7FFFFFFF) >> 1)
                found += [(doc_num, titles[at] & 1 == 1)] if live[doc_num] else []
                at += 1
                if len(found) == most:
                    return found
        return found

    def with_section(self, name: str) -> Ints:
        """The live documents with a section that is called so."""
        doc_nums = concatenate(
            base + segment.sections.doc_nums[segment.sections.named(name)[0]]
            for base, segment in zip(self.bases, self.segments, strict=True)
        )
        return ascending_set(doc_nums[self.live[doc_nums]])

    def find(self, doc_id: str) -> int | None:
        [id_hash] = hashes([doc_id.encode(errors="replace")]).tolist()
        for base, segment in zip(self.bases, self.segments, strict=True):
            for doc_num in segment.rows_of(doc_id, id_hash):
                if self.live[base + doc_num]:
                    return base + doc_num
        return None

    def doc_num(self, doc_id: str) -> int:
        if (doc_num := self.find(str(doc_id))) is None:
            raise UnknownDocumentError(f"The index has no document with doc_id {doc_id!r}.")
        return doc_num
