"""Read one segment in place."""

import zlib
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import orjson

from indexer.kernels.clauses import required_row
from indexer.kernels.conjunction import find_phrase
from indexer.kernels.postings import MARK_EVERY, first_position
from indexer.memo import Memo
from indexer.segment.lexicon import Lexicon
from indexer.segment.stored import StoredReader
from indexer.segment.table import Document
from indexer.storage.arrays import Array, ArrayFile
from indexer.storage.strings import Strings, unpack_json

Extent = tuple[int, int]  # where a posting list starts and ends
NOWHERE: Extent = (0, 0)


class Segment:
    """Rows are numbered in the order they came. A row is a document or a tombstone."""

    def __init__(self, file: ArrayFile) -> None:
        self.file = file
        self.num_rows: int = file.meta["num_rows"]
        self.shift: int = file.meta["shift"]
        self.searched_fields: list[str] = file.meta["searched"]
        self.column_fields: list[str] = file.meta["columns"]
        self.first_lists: dict[str, int] = file.meta["first_lists"]
        # These two are verified list by list, in `extent_of`.
        self.postings = file.unverified("postings")
        self.positions = file.unverified("positions")
        # By (term, field). Kept here, they outlast a commit.
        self.extents: Memo[tuple[str, str | None], Extent] = Memo(lambda key: self._list_of(*key))
        self.arrays: Memo[str, Array] = Memo(file.__getitem__)

    @cached_property
    def terms(self) -> Strings:
        return Strings(self.file, "terms")

    @cached_property
    def ids(self) -> Strings:
        return Strings(self.file, "ids")

    @cached_property
    def stored(self) -> StoredReader:
        return StoredReader(self.file)

    @cached_property
    def title_keys(self) -> Array:
        """For each row, the key of its title and then that of the title's lead."""
        keys = np.repeat(self.file["title_keys"], 2)
        keys[1::2][self.file["lead_doc_nums"]] = self.file["lead_keys"]
        return keys

    def document(self, doc_num: int) -> Document:
        document: Document = orjson.loads(self.stored.line(doc_num))
        return document

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(*unpack_json(self.file["words"]))

    def has_inflection(self, word: str) -> bool:
        """Whether a word that is not its own term occurs as it is. `lexicon` takes far longer."""
        known, wanted = self.arrays["inflections"].data, zlib.crc32(word.encode())
        at = bisect_left(known, wanted)
        return at < len(known) and known[at] == wanted

    def lengths(self, field: str) -> Array:
        key = f"lengths/{field}"
        return self.arrays[key] if key in self.file else np.zeros(self.num_rows, np.uint8)

    def _list_of(self, term: str, field: str | None) -> Extent:
        """The term's list in a field that has lists of its own, or with None, in all fields."""
        number = self.terms.find(term)
        return NOWHERE if number is None else self._lists(range(number, number + 1), field)

    def lists_under(self, prefix: str, field: str | None) -> Extent:
        """The lists of all terms that start with the prefix, which lie side by side."""
        return self._lists(self.terms.starting_with(prefix), field)

    def _lists(self, term_nums: range, field: str | None) -> Extent:
        first, end = term_nums.start, term_nums.stop
        if field is not None:
            if field not in self.first_lists:
                return NOWHERE
            held, offset = self.arrays[f"terms/{field}"].data, self.first_lists[field]
            first, end = offset + bisect_left(held, first), offset + bisect_left(held, end)
        return self.extent_of(first, end) if first < end else NOWHERE

    def extent_of(self, first_list: int, end_list: int) -> Extent:
        """Where some neighbouring lists lie. Their postings and positions are verified."""
        list_starts, marks = self.arrays["list_starts"].data, self.arrays["marks"].data
        start, end = list_starts[first_list], list_starts[end_list]
        size = self.postings.itemsize
        self.file.verify("postings", (start - start % MARK_EVERY) * size, end * size)
        size = self.positions.itemsize
        first, last = marks[start // MARK_EVERY], marks[-(-end // MARK_EVERY)]
        self.file.verify("positions", first * size, last * size)
        return start, end

    def lists_of(self, field: str | None) -> tuple[Array, Array, Extent]:
        """For all of a field's lists: the term's number, the list's length, and where they lie."""
        if field is None:
            first, term_nums = 0, np.arange(len(self.terms))
        elif field in self.first_lists:
            first, term_nums = self.first_lists[field], self.arrays[f"terms/{field}"]
        else:
            first, term_nums = 0, np.arange(0)
        end = first + len(term_nums)
        sizes = np.diff(self.arrays["list_starts"][first : end + 1].astype(np.int64))
        return term_nums, sizes, self.extent_of(first, end)

    def unpack(self, extents: list[Extent], base: int = 0) -> tuple[Array, Array]:
        """The doc_nums, counted from `base`, and the term frequencies in some lists."""
        if len(extents) == 1:
            postings = self.postings[extents[0][0] : extents[0][1]].astype(np.int64)
        else:
            postings = np.concatenate([self.postings[a:b] for a, b in extents], dtype=np.int64)
        doc_nums = postings >> self.shift
        postings &= (1 << self.shift) - 1
        return doc_nums + base if base else doc_nums, postings

    def find_phrase(self, extents: list[Extent], slop: int, base: int) -> tuple[Array, Array]:
        """The doc_nums, counted from `base`, with these lists' terms in a row, and how often."""
        rows = np.frombuffer(b"".join(map(required_row, extents)))
        found = np.empty((2, min(end - start for start, end in extents)), np.int64)
        lists = self.postings, self.shift, self.positions, self.arrays["marks"]
        count = find_phrase.run(rows, *lists, slop, found[0], found[1])
        return found[0, :count] + base, found[1, :count]

    def positions_in(self, extent: Extent) -> Array:
        """The positions of all of a list's postings, end to end."""
        postings, marks = self.postings.data, self.arrays["marks"].data
        start, end = (first_position(postings, marks, self.shift, at) for at in extent)
        return self.positions[start:end]

    @cached_property
    def _by_hash(self) -> tuple[Array, Array]:
        packed = np.sort(self.arrays["id_hashes"].astype(np.int64) << 31 | np.arange(self.num_rows))
        return (packed >> 31).astype(np.uint32), (packed & 0x7FFFFFFF).astype(np.int32)

    def count_hashes(self, hashes: Array) -> Array:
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
