"""Shortlist the strings that may be within a few edits of another, by their sets of letters.

An edit takes at most one letter out of a string's set and puts one in, and it changes by at most
two which letters occur an odd number of times. Both sets are kept as bits. The strings that pass
these tests are then read, to see whether their letters stand in about the same places.
"""

from typing import NamedTuple

from indexer.kernels.postings import unsigned
from indexer.kernels.runtime import Buffer, helper, kernel
from indexer.kernels.sorting import string_at

LENGTHS = 64  # Longer strings go with the last length, where they are never looked for.
LONGEST = 60  # characters; of a string whose neighbours are sought, within two edits
BUCKETS = 256  # for each length, by the lowest bits of the set of letters


class LetterSets(NamedTuple):
    """Of some strings, in the order of their lengths and buckets."""

    letter_bits: Buffer  # the bit of each letter in these sets
    bucket_starts: Buffer
    letters: Buffer
    odd_letters: Buffer
    numbers: Buffer  # of the strings
    text: Buffer  # all strings in UTF-8, end to end
    starts: Buffer


@helper
def _count_bits(bits: int) -> int:
    """`int.bit_count`, in a form that Numba compiles."""
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@helper
def _within(own: int, other: int, may_lose: int, may_gain: int) -> bool:
    return (_count_bits(own & ~other) <= may_lose) & (_count_bits(other & ~own) <= may_gain)


@helper
def _in_order(places: Buffer, length: int, other: Buffer, edits: int) -> bool:
    """Whether all but so many letters of each string are in the other, in the same order.

    `places` has, for each letter, a bit for each place where the first string has it. This is the
    bit-parallel longest common subsequence of Hyyrö (2004).
    """
    everywhere = unmatched = (1 << length) - 1
    other_length = 0
    for at in range(len(other)):
        if at + 1 == len(other) or other[at + 1] & 0xC0 != 0x80:  # A character's last byte.
            matched = unmatched & places[other[at] & 31]
            unmatched = ((unmatched + matched) | (unmatched - matched)) & everywhere
            other_length += 1
    return _count_bits(unmatched) <= edits - max(other_length - length, 0)


@kernel(steps=lambda sets, places, length, edits, *_: len(sets.numbers) * edits**3 / 20)
def shortlist(sets: LetterSets, places: Buffer, length: int, edits: int, out: Buffer) -> int:
    """For a string with these `places` (see `_in_order`), write their numbers to `out` as far as
    there is room, and return how many there are. It has at most LONGEST characters."""
    count = letters = odd_letters = 0
    for letter in range(len(places)):
        letters |= sets.letter_bits[letter] if places[letter] else 0
        odd_letters |= sets.letter_bits[letter] * (_count_bits(places[letter]) & 1)
    for size in range(max(length - edits, 0), length + edits + 1):
        growth = size - length
        may_lose, may_gain = edits - max(growth, 0), edits - max(-growth, 0)
        for bucket in range(BUCKETS):
            if not _within(letters % BUCKETS, bucket, may_lose, may_gain):
                continue
            first = size * BUCKETS + bucket
            for at in range(unsigned(sets.bucket_starts[first]), sets.bucket_starts[first + 1]):
                changed = _count_bits((sets.odd_letters[at] + 0) ^ odd_letters)
                if (changed <= may_lose + may_gain) & _within(
                    letters, sets.letters[at] + 0, may_lose, may_gain
                ):
                    other = string_at(sets.text, sets.starts, sets.numbers[at] + 0)
                    if _in_order(places, length, other, edits):
                        out[min(count, len(out) - 1)] = sets.numbers[at]
                        count += 1
    return count
