"""Find, among many strings, those within a few edits of one."""

import numpy as np

from indexer.kernels.near import BUCKETS, LONGEST, LetterSets, shortlist
from indexer.segment.terms import SortedStrings
from indexer.storage.arrays import Ints, starts_of


class NearStrings:
    def __init__(self, strings: SortedStrings, numbers: Ints) -> None:
        """Only the strings with these numbers are found."""
        self._strings = strings
        text, starts = strings.text, strings.starts[:-1]
        # A letter is known by the low five bits of its last byte, so all alphabets share 32 bits.
        # The commonest letters get the lowest bits, which spreads the strings over the buckets.
        commonest = np.argsort(-np.bincount(text[:: len(text) // 10_000 + 1] & 31, minlength=32))
        bit_of = (1 << commonest.argsort()).astype(np.uint32)
        self._bit_of: list[int] = bit_of.tolist()
        is_last = np.append(text[1:] & 0xC0 != 0x80, True)[: len(text)]
        bits = np.tile(bit_of, 8).take(text) * is_last
        letters = np.bitwise_or.reduceat(bits, starts)[numbers]
        odd_letters = np.bitwise_xor.reduceat(bits, starts)[numbers]
        lengths = np.add.reduceat(is_last, starts, dtype=np.uint32)[numbers].clip(max=LONGEST)
        buckets = (lengths * BUCKETS + letters % BUCKETS).astype(np.uint16)
        order = buckets.argsort(kind="stable")
        self._sets = LetterSets(
            starts_of(np.bincount(buckets, minlength=(LONGEST + 1) * BUCKETS)),
            letters[order],
            odd_letters[order],
            numbers[order].astype(np.int64),
        )

    def within(self, string: str, edits: int) -> dict[str, int]:
        """Each with how many insertions, deletions, substitutions and swaps it takes."""
        letters = odd_letters = 0
        for character in string:
            letters |= (bit := self._bit_of[ord(character) & 31])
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
