"""A segment's words as they are written, unstemmed, for completing and for correcting."""

from functools import cached_property

import numpy as np
import zstandard

from indexer.kernels.sorting import shared_starts
from indexer.kernels.term_dictionary import find_commonest, find_terms
from indexer.segment import near
from indexer.segment.terms import SortedStrings
from indexer.storage.arrays import ArrayFile, Ints, starts_of

_ARRAYS = {
    "text": np.uint8,
    "sizes": np.uint32,
    "keys": np.int64,
    "counts": np.uint32,
    "kept": np.uint8,
}


def pack_surface_forms(
    words: SortedStrings, counts: Ints, terms: SortedStrings, term_nums: Ints
) -> dict[str, Ints]:
    """The _ARRAYS are compressed, since they are only ever read whole."""
    kept = np.empty(words.size, np.uint8)  # how much of its start each word's term has
    shared_starts.run(words.text, words.starts, terms.text, terms.starts, term_nums, kept)
    arrays = words.text, np.diff(words.starts), words.keys, counts, kept
    packed: dict[str, Ints] = {
        f"words.{name}": np.frombuffer(zstandard.compress(array.astype(dtype).data, 1), np.uint8)
        for (name, dtype), array in zip(_ARRAYS.items(), arrays, strict=True)
    }
    offered = near.letter_sets(words, np.flatnonzero(counts))
    return packed | {f"near.{name}": array for name, array in offered.items()}


class SegmentForms:
    """A word's count is 0 if it is not to be offered: if it is a form that nobody writes, such as
    "email" for "e-mail", or occurs only in text that may not be shown."""

    def __init__(self, file: ArrayFile) -> None:
        self._file = file
        text, sizes, keys, self.counts, self._kept = (
            np.frombuffer(zstandard.decompress(file[f"words.{name}"].data), dtype)
            for name, dtype in _ARRAYS.items()
        )
        self._counts = self.counts.data  # It gives Python's numbers, which is quicker.
        self.words = SortedStrings(text, starts_of(sizes).astype(np.uint32), keys)
        self._dictionary = self.words.dictionary()

    def count(self, word: str) -> int:
        first, end = find_terms.run_as[""](self._dictionary, word.encode("utf-8", "replace"), False)
        return self._counts[first] if first < end else 0

    def starting_with(self, prefix: str, most: int) -> dict[str, int]:
        """The commonest such words that may be offered, in that order, with their counts."""
        numbers, encoded = np.empty(most, np.int64), prefix.encode("utf-8", "replace")
        found = find_commonest.run_as[""](self._dictionary, encoded, self.counts, numbers)
        counts = map(self._counts.__getitem__, numbers[:found].tolist())
        return dict(zip(self.words.take(numbers[:found]), counts, strict=True))

    def stemmed_past(self, prefix: str) -> list[str]:
        """The words that start with the prefix though their terms may not: "running" for "runn"."""
        encoded = prefix.encode("utf-8", "replace")
        first, end = find_terms.run_as[""](self._dictionary, encoded, True)
        places = np.flatnonzero(self._kept[first:end] < min(len(encoded), 255))
        return self.words.take(first + places)

    @cached_property
    def _near(self) -> near.NearStrings:
        arrays = {name: self._file[f"near.{name}"] for name in near.ARRAYS}
        return near.NearStrings(self.words, arrays)

    def neighbours(self, word: str, edits: int) -> dict[str, int]:
        """The other words within so many edits that may be offered, and how many each takes."""
        found = self._near.within(word, edits)
        found.pop(word, None)
        return found
