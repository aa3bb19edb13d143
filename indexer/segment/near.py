"""Find, among many strings, those within a few edits of one."""

from array import array
from collections.abc import Mapping

import numpy as np

from indexer.kernels.near import BUCKETS, LENGTHS, LONGEST, LetterSets, shortlist
from indexer.segment.terms import SortedStrings
from indexer.storage.arrays import Ints, frozen, narrow, starts_of

ARRAYS = ("letter_bits", "buckets", "bucket_sizes", "letters", "odd_letters", "numbers")


def letter_sets(strings: SortedStrings, numbers: Ints) -> dict[str, Ints]:
    """The ARRAYS by which `NearStrings` finds the strings with these numbers."""
    text, starts = strings.text, strings.starts[:-1]
    # A letter is known by the low five bits of its last byte, so all alphabets share 32 bits.
    # The commonest letters get the lowest bits, which spreads the strings over the buckets.
    commonest = np.argsort(-np.bincount(text[:: len(text) // 10_000 + 1] & 31, minlength=32))
    letter_bits = (1 << commonest.argsort()).astype(np.uint32)
    is_last = np.append(text[1:] & 0xC0 != 0x80, True)[: len(text)]
    bits = np.tile(letter_bits, 8)[text] * is_last
    letters = np.bitwise_or.reduceat(bits, starts)[numbers]
    odd_letters = np.bitwise_xor.reduceat(bits, starts)[numbers]
    lengths = np.add.reduceat(is_last, starts, dtype=np.uint32)[numbers].clip(max=LENGTHS - 1)
    buckets = (lengths * BUCKETS + letters % BUCKETS).astype(np.uint16)
    order, sizes = buckets.argsort(kind="stable"), np.bincount(buckets)
    return {
        "letter_bits": letter_bits,
        "buckets": narrow(np.flatnonzero(sizes)),
        "bucket_sizes": narrow(sizes[sizes > 0]),
        "letters": letters[order],
        "odd_letters": odd_letters[order],
        "numbers": numbers[order].astype(np.uint32),
    }


class NearStrings:
    def __init__(self, strings: SortedStrings, arrays: Mapping[str, Ints]) -> None:
        self._strings = strings
        sizes = np.zeros(LENGTHS * BUCKETS, np.int64)
        sizes[arrays["buckets"]] = arrays["bucket_sizes"]
        self._sets = LetterSets(
            frozen(arrays["letter_bits"], np.int64),
            starts_of(sizes),
            frozen(arrays["letters"], np.uint32),
            frozen(arrays["odd_letters"], np.uint32),
            frozen(arrays["numbers"], np.uint32),
            frozen(strings.text, np.uint8),
            frozen(strings.starts, np.uint32),
        )

    def within(self, string: str, edits: int) -> dict[str, int]:
        """Each with how many insertions, deletions, substitutions and swaps it takes, up to two.

        A string of more than LONGEST characters has none.
        """
        if len(string) > LONGEST or not 0 <= edits <= 2:
            return {}
        places = array("q", bytes(8 * 32))
        for place, character in enumerate(string):
            places[ord(character) & 31] |= 1 << place
        room, count = 0, 100
        while count > room:
            numbers = np.empty(room := count, np.int64)
            count = shortlist.run_as[""](self._sets, places, len(string), edits, numbers)
        if not count:
            return {}
        import rapidfuzz

        found = {}
        for other in self._strings.take(numbers[:count]):
            if (taken := rapidfuzz.distance.OSA.distance(string, other)) <= edits:
                found[other] = taken
        return found
