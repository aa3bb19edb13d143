"""Distinct strings in order, as a segment keeps its terms and its words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from indexer.kernels.sorting import as_lines, read_keys, sort_distinct
from indexer.kernels.term_dictionary import KEY_EVERY, TermDictionary
from indexer.storage.arrays import Bytes, Ints, frozen, starts_of
from indexer.storage.strings import Strings, encode_all


class SortedStrings(NamedTuple):
    text: Bytes  # UTF-8, end to end
    starts: Ints  # where each begins, and the last ends
    keys: Ints  # see TermDictionary

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def first_bytes(self) -> Bytes:
        return self.text[self.starts[:-1]]

    def strings(self) -> Strings:
        return Strings(self.text, self.starts)

    def take(self, numbers: Ints) -> list[str]:
        """None may hold a line break."""
        room, size = 0, 16 * len(numbers)
        while size > room:
            lines = bytearray(room := size)
            size = as_lines.run_as[""](self.text, self.starts, numbers, lines)
        return lines[: size - 1].decode().split("\n") if size else []

    def dictionary(
        self, field_terms: ArrayLike = (), field_extents: ArrayLike = ()
    ) -> TermDictionary:
        return TermDictionary(
            frozen(self.text, np.uint8),
            frozen(self.starts, np.uint32),
            frozen(self.keys, np.int64),
            frozen(field_terms, np.uint32),
            frozen(field_extents, np.int64),
        )


def sort_strings(strings: list[str]) -> tuple[SortedStrings, Ints]:
    """The distinct strings, and the place among them of each one given. None is empty."""
    data, sizes = encode_all(strings)
    text, starts = np.frombuffer(data, np.uint8), starts_of(sizes)
    keys, ranks = np.empty(len(sizes), np.int64), np.empty(len(sizes), np.uint32)
    read_keys.run(text, starts, keys)
    sorted_text, sorted_starts = np.empty_like(text), np.empty_like(starts)
    count = sort_distinct.run(text, starts, keys, keys.argsort(), ranks, sorted_text, sorted_starts)
    sorted_keys = np.empty(count, np.int64)
    sorted_keys[ranks] = keys
    sorted_starts = sorted_starts[: count + 1].astype(np.uint32)
    sorted_text = frozen(sorted_text[: sorted_starts[-1]], np.uint8)
    return SortedStrings(sorted_text, sorted_starts, sorted_keys[::KEY_EVERY].copy()), ranks
