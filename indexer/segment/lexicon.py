"""A segment's unstemmed words, arranged for completing and for correcting."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from indexer.storage.arrays import Array, starts_of
from indexer.storage.strings import prefix_range


class Lexicon:
    def __init__(self, words: list[str], counts: list[int]) -> None:
        """A word may be given more than once."""
        self.counts: dict[str, int] = {}
        for word, count in zip(words, counts, strict=True):
            if count:
                self.counts[word] = self.counts.get(word, 0) + count

    @cached_property
    def _sorted(self) -> tuple[list[str], Array]:
        words = sorted(self.counts)
        return words, np.fromiter(map(self.counts.__getitem__, words), np.int64, len(words))

    def starting_with(self, prefix: str, most: int | None = None) -> list[str]:
        """All such words, or the commonest."""
        words, counts = self._sorted
        found = prefix_range(words, prefix)
        if most is None or len(found) <= most:
            return words[found.start : found.stop]
        return [words[found.start + at] for at in lowest(-counts[found.start : found.stop], most)]

    @cached_property
    def _by_length(self) -> tuple[Array, Array, Array]:
        words = sorted(self.counts, key=len)
        sizes = np.fromiter(map(len, words), np.int64, len(words))
        return np.array(words, object), _letter_sets(words, sizes), sizes

    def neighbours(self, word: str, edits: int) -> Iterator[tuple[str, int]]:
        """The other words within so many insertions, deletions, substitutions and swaps."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        words, letters, sizes = self._by_length
        start, end = sizes.searchsorted([len(word) - edits, len(word) + edits + 1])
        [own], theirs = _letter_sets([word], np.array([len(word)])), letters[start:end]
        # An edit takes at most one letter out of a word's set of letters, and puts one in.
        close = np.flatnonzero(np.bitwise_count(theirs ^ own) <= 2 * edits)
        theirs, growth = theirs[close], sizes[start + close] - len(word)
        lost = np.bitwise_count(own & ~theirs) + np.maximum(growth, 0)
        gained = np.bitwise_count(theirs & ~own) + np.maximum(-growth, 0)
        candidates = words[start + close[np.maximum(lost, gained) <= edits]].tolist()
        found = extract(word, candidates, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return ((candidate, int(distance)) for candidate, distance, _ in found if distance)


def _letter_sets(words: list[str], sizes: Array) -> Array:
    """A bit for each letter in each word; other alphabets share the same 32 bits."""
    bits = np.uint32(1) << (np.frombuffer("".join(words).encode("utf-32-le"), "<u4") & 31)
    return np.bitwise_or.reduceat(bits, starts_of(sizes)[:-1]) if words else bits


def lowest(values: Array, k: int) -> list[int]:
    """The places of the k lowest whole numbers, in order; equal ones keep theirs."""
    keys = values.astype(np.int64) << 32 | np.arange(len(values))
    if len(keys) > k:
        keys = np.partition(keys, k)[:k]
    places: list[int] = (np.sort(keys) & 0xFFFFFFFF).tolist()
    return places
