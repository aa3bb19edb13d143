"""Shortlist the strings that may be within a few edits of another, by their sets of letters.

An edit takes at most one letter out of a string's set and puts one in, and it changes by at most
two which letters occur an odd number of times. Both sets are kept as bits.
"""

from typing import NamedTuple

from indexer.kernels.runtime import Buffer, helper, kernel

LONGEST = 63  # characters; longer strings count as this long
BUCKETS = 256  # for each length, by the lowest bits of the set of letters


class LetterSets(NamedTuple):
    """Of some strings, in the order of their lengths and buckets."""

    bucket_starts: Buffer
    letters: Buffer
    odd_letters: Buffer
    numbers: Buffer  # of the strings


@helper
def _at_most(bits: int, count: int) -> bool:
    """Whether no more than so many are set."""
    for _ in range(count):
        bits &= bits - 1
    return bits == 0


@helper
def _within(own: int, other: int, may_lose: int, may_gain: int) -> bool:
    return _at_most(own & ~other, may_lose) & _at_most(other & ~own, may_gain)


@kernel(steps=lambda sets, length, letters, odd, edits, *_: len(sets.numbers) * edits**3 / 20)
def shortlist(
    sets: LetterSets, length: int, letters: int, odd_letters: int, edits: int, out: Buffer
) -> int:
    """Write their numbers to `out`, as far as there is room, and return how many there are."""
    count, length = 0, min(length, LONGEST)
    for size in range(max(length - edits, 0), min(length + edits, LONGEST) + 1):
        growth = size - length if size < LONGEST and length < LONGEST else 0
        may_lose, may_gain = edits - max(growth, 0), edits - max(-growth, 0)
        for bucket in range(BUCKETS):
            if not _within(letters % BUCKETS, bucket, may_lose, may_gain):
                continue
            first = size * BUCKETS + bucket
            for at in range(sets.bucket_starts[first], sets.bucket_starts[first + 1]):
                if _at_most((sets.odd_letters[at] + 0) ^ odd_letters, may_lose + may_gain) and (
                    _within(letters, sets.letters[at] + 0, may_lose, may_gain)
                ):
                    if count < len(out):
                        out[count] = sets.numbers[at]
                    count += 1
    return count
