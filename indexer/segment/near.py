"""Find, among many strings, those within a few edits of one."""

from collections.abc import Mapping

import numpy as np

from indexer.kernels.near import BUCKETS, LONGEST, LetterSets, shortlist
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
    lengths = np.add.reduceat(is_last, starts, dtype=np.uint32)[numbers].clip(max=LONGEST)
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
        self._letter_bits: list[int] = arrays["letter_bits"].tolist()
        sizes = np.zeros((LONGEST + 1) * BUCKETS, np.int64)
        sizes[arrays["buckets"]] = arrays["bucket_sizes"]
        self._sets = LetterSets(
            starts_of(sizes),
            frozen(arrays["letters"], np.uint32),
            frozen(arrays["odd_letters"], np.uint32),
            frozen(arrays["numbers"], np.uint32),
        )

    def within(self, string: str, edits: int) -> dict[str, int]:
        """Each with how many insertions, deletions, substitutions and swaps it takes."""
        letters = odd_letters = 0
        for character in string:
            letters |= (bit := self._letter_bits[ord(character) & 31])
            odd_letters ^= bit
        room, count = 0, 1000
        while count > room:
            numbers = np.empty(room := count, np.int64)
            count = shortlist.run_as[""](
                self._sets, len(string), letters, odd_letters, edits, numbers
            )
        if not count:
            return {}
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        candidates = self._strings.take(numbers[:count])
        found = extract(string, candidates, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return {other: int(distance) for other, distance, _ in found}
