"""Read one segment in place."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from indexer.kernels.postings import OFFSET_EVERY, first_position
from indexer.memo import Memo
from indexer.schema import Document
from indexer.segment.column import Column
from indexer.segment.sections import Sections
from indexer.segment.stored import StoredReader
from indexer.segment.surface_forms import SegmentForms
from indexer.segment.terms import SortedStrings
from indexer.storage.arrays import ArrayFile, Bytes, Ints, frozen
from indexer.storage.strings import Strings, unpack_strings


class Segment:
    """Rows are numbered in the order they came. A row is a document or a tombstone."""

    def __init__(self, file: ArrayFile) -> None:
        self.file = file
        self.num_rows: int = file.meta["num_rows"]
        self.shift: int = file.meta["shift"]
        self.searched_fields: list[str] = file.meta["searched"]
        self.column_fields: list[str] = file.meta["columns"]
        # Where each field's part of "field_terms" starts and ends.
        self.field_extents: dict[str, list[int]] = file.meta["field_extents"]
        # These two are verified list by list, in `verify_lists`.
        self.postings = file.unverified("postings")
        self.positions = file.unverified("positions")
        self.arrays: Memo[str, Ints] = Memo(file.__getitem__)

    @cached_property
    def terms(self) -> SortedStrings:
        return SortedStrings(*(self.file[f"terms.{name}"] for name in SortedStrings._fields))

    @cached_property
    def id_table(self) -> tuple[Bytes, Ints]:
        return unpack_strings(self.file, "ids")

    @cached_property
    def ids(self) -> Strings:
        return Strings(*self.id_table)

    @cached_property
    def stored(self) -> StoredReader:
        return StoredReader(self.file)

    @cached_property
    def sections(self) -> Sections:
        return Sections(self.file)

    @cached_property
    def surface_forms(self) -> SegmentForms:
        return SegmentForms(self.file)

    @cached_property
    def text_widths(self) -> Ints:
        return frozen(self.file["text_widths"], np.uint32)

    @cached_property
    def titles(self) -> Ints:
        """key << 31 | doc_num << 1 | is_whole, ascending, for each title and each title's lead."""
        return self.file["titles"]

    @cached_property
    def names(self) -> list[Ints]:
        """The titles and, if there are any, the names of sections in the same form."""
        if not len(self.file.unverified("name.keys")):
            return [self.titles]
        return [self.titles, frozen(self.sections.by_name(), np.int64)]

    def column(self, field: str) -> Column:
        return Column(self.file, field)

    def document(self, doc_num: int) -> Document:
        return self.stored.document(doc_num)

    def lengths(self, field: str | None) -> Ints:
        key = "bag_lengths" if field is None else f"lengths/{field}"
        return self.arrays[key] if key in self.file else np.zeros(self.num_rows, np.uint8)

    def verify_lists(self, first_list: int, end_list: int) -> tuple[int, int]:
        """Verify some neighbouring lists' postings and positions, and return where they lie."""
        list_starts, position_offsets = (
            self.arrays["list_starts"].data,
            self.arrays["position_offsets"].data,
        )
        start, end = list_starts[first_list], list_starts[end_list]
        size = self.postings.itemsize
        self.file.verify("postings", (start - start % OFFSET_EVERY) * size, end * size)
        size = self.positions.itemsize
        first, last = (
            position_offsets[start // OFFSET_EVERY],
            position_offsets[-(-end // OFFSET_EVERY)],
        )
        self.file.verify("positions", first * size, last * size)
        return start, end

    def lists_of(self, field: str | None) -> tuple[int, Ints]:
        """The number of a field's first list, and the term of each. The lists are verified."""
        term_nums: Ints
        if field is None:
            first, term_nums = 0, np.arange(self.terms.size)
        else:
            start, end = self.field_extents.get(field, (0, 0))
            first, term_nums = self.terms.size + start, self.arrays["field_terms"][start:end]
        self.verify_lists(first, first + len(term_nums))
        return first, term_nums

    def unpack(self, first_list: int, end_list: int) -> tuple[Ints, Ints, Ints]:
        """The doc_nums and term frequencies in some lists, and all their positions end to end."""
        start, end = self.verify_lists(first_list, end_list)
        postings, position_offsets = (
            self.postings[start:end].astype(np.int64),
            self.arrays["position_offsets"].data,
        )
        first, last = (
            first_position(self.postings.data, position_offsets, self.shift, at)
            for at in (start, end)
        )
        return postings >> self.shift, postings & (1 << self.shift) - 1, self.positions[first:last]

    @cached_property
    def _by_hash(self) -> tuple[Ints, Ints]:
        packed = np.sort(self.arrays["id_hashes"].astype(np.int64) << 31 | np.arange(self.num_rows))
        return (packed >> 31).astype(np.uint32), (packed & 0x7FFFFFFF).astype(np.int32)

    def count_hashes(self, hashes: Ints) -> Ints:
        """How many rows have each of these id hashes."""
        known = self._by_hash[0]
        return known.searchsorted(hashes, "right") - known.searchsorted(hashes)

    def rows_of(self, doc_id: str, id_hash: int) -> Iterator[int]:
        known, doc_nums = (array.data for array in self._by_hash)
        at = bisect_left(known, id_hash)
        while at < len(known) and known[at] == id_hash:
            if self.ids[doc_nums[at]] == doc_id:
                yield doc_nums[at]
            at += 1
