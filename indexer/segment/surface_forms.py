"""A segment's unstemmed words, arranged for completing and for correcting."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import zstandard

from indexer.kernels.sorting import as_lines, shared_starts
from indexer.kernels.term_dictionary import find_terms
from indexer.segment.terms import SortedStrings
from indexer.storage.arrays import Array, ArrayFile, starts_of

_ARRAYS = {
    "text": np.uint8,
    "sizes": np.uint32,
    "keys": np.int64,
    "counts": np.uint32,
    "kept": np.uint8,
}


def pack_surface_forms(
    words: SortedStrings, counts: Array, terms: SortedStrings, term_nums: Array
) -> dict[str, Array]:
    """Compressed, since they are only ever read whole."""
    kept = np.empty(words.size, np.uint8)  # how much of its start each word's term has
    shared_starts.run(words.text, words.starts, terms.text, terms.starts, term_nums, kept)
    arrays = words.text, np.diff(words.starts), words.keys, counts, kept
    return {
        f"words.{name}": np.frombuffer(zstandard.compress(array.astype(dtype).data, 1), np.uint8)
        for (name, dtype), array in zip(_ARRAYS.items(), arrays, strict=True)
    }


class SegmentForms:
    """A word's count is 0 if it is not to be offered: if it is a form that nobody writes, such as
    "email" for "e-mail", or occurs only in text that may not be shown."""

    def __init__(self, file: ArrayFile) -> None:
        text, sizes, keys, self.counts, self._kept = (
            np.frombuffer(zstandard.decompress(file[f"words.{name}"].data), dtype)
            for name, dtype in _ARRAYS.items()
        )
        self._counts = self.counts.data
        self._sorted = SortedStrings(text, starts_of(sizes).astype(np.uint32), keys)
        self._dictionary, self.words = self._sorted.dictionary(), self._sorted.strings()

    def _find(self, word: str, as_prefix: bool) -> range:
        encoded = word.encode(errors="replace")
        return range(*find_terms.run_as[""](self._dictionary, encoded, as_prefix))

    def count(self, word: str) -> int:
        found = self._find(word, False)
        return self._counts[found.start] if found else 0

    def _words(self, numbers: Array) -> list[str]:
        room, size = 0, 16 * len(numbers)
        while size > room:
            lines = bytearray(room := size)
            size = as_lines.run_as[""](self._sorted.text, self._sorted.starts, numbers, lines)
        return lines[:size].decode().split("\n")[:-1] if size else []

    def starting_with(self, prefix: str, most: int) -> dict[str, int]:
        """The commonest such words that may be offered, in that order, with their counts."""
        found = self._find(prefix, True)
        counts = self.counts[found.start : found.stop].astype(np.int64)
        places = lowest(-counts, min(most, int(np.count_nonzero(counts))))
        return dict(zip(self._words(found.start + places), counts[places].tolist(), strict=True))

    def stemmed_past(self, prefix: str) -> list[str]:
        """The words that start with the prefix though their terms may not: "running" for "runn"."""
        found, size = self._find(prefix, True), len(prefix.encode(errors="replace"))
        places = np.flatnonzero(self._kept[found.start : found.stop] < min(size, 255))
        return self._words(found.start + places)

    @cached_property
    def _by_length(self) -> tuple[Array, Array, Array]:
        """The numbers of the words that may be offered, their sets of letters, and their sizes."""
        text, starts, _ = self._sorted
        sizes = np.add.reduceat(text & 0xC0 != 0x80, starts[:-1], dtype=np.int64)
        letters = _letter_sets(str(text.data, "utf-8"), sizes)
        numbers = np.flatnonzero(self.counts)
        numbers = numbers[sizes[numbers].clip(max=255).astype(np.uint8).argsort(kind="stable")]
        return numbers, letters[numbers], sizes[numbers].clip(max=255)

    def neighbours(self, word: str, edits: int) -> Iterator[tuple[str, int]]:
        """The other words within so many insertions, deletions, substitutions and swaps."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        numbers, letters, sizes = self._by_length
        start, end = sizes.searchsorted([len(word) - edits, len(word) + edits + 1])
        own, theirs = np.uint32(sum({1 << (ord(c) & 31) for c in word})), letters[start:end]
        # An edit takes at most one letter out of a word's set of letters, and puts one in.
        close = np.flatnonzero(np.bitwise_count(theirs ^ own) <= 2 * edits)
        theirs, growth = theirs[close], sizes[start + close] - len(word)
        lost = np.bitwise_count(own & ~theirs) + np.maximum(growth, 0)
        gained = np.bitwise_count(theirs & ~own) + np.maximum(-growth, 0)
        kept = numbers[start + close[np.maximum(lost, gained) <= edits]]
        candidates = self._words(kept)
        found = extract(word, candidates, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return ((candidate, int(distance)) for candidate, distance, _ in found if distance)


def _letter_sets(text: str, sizes: Array) -> Array:
    """A bit for each letter in each of some words; other alphabets share the same 32 bits."""
    bits = np.uint32(1) << (np.frombuffer(text.encode("utf-32-le"), "<u4") & 31)
    return np.bitwise_or.reduceat(bits, starts_of(sizes)[:-1])


def lowest(values: Array, k: int) -> Array:
    """The places of the k lowest whole numbers, in order; equal ones keep theirs."""
    keys = values.astype(np.int64) << 32 | np.arange(len(values))
    if len(keys) > k:
        keys.partition(k)
        keys = keys[:k]
    keys.sort()
    places: Array = keys & 0xFFFFFFFF
    return places
