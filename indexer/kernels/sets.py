"""Sets of documents, as arrays of doc_nums and as bitmaps.

An array holds no doc_num twice. It need not be sorted, but is quickest in long ascending runs.
"""

from indexer.kernels.postings import doc_of, gallop, unsigned
from indexer.kernels.runtime import Buffer, helper

# Searching a list for one document takes as long as testing this many postings against a bitmap.
POSTINGS_PER_SEARCH = 24


@helper
def has(bits: Buffer, doc_num: int) -> int:
    """1 or 0."""
    bit: int = ((bits[(doc_num + 0) >> 5] + 0) >> (doc_num & 31)) & 1
    return bit


@helper
def add(bits: Buffer, doc_num: int) -> None:
    bits[(doc_num + 0) >> 5] |= 1 << (doc_num & 31)


@helper
def mark(bits: Buffer, doc_nums: Buffer) -> None:
    for doc_num in doc_nums:
        add(bits, doc_num)


@helper
def unmark(bits: Buffer, doc_nums: Buffer) -> None:
    """Clear a bitmap that holds these documents and no others."""
    if 8 * len(doc_nums) > len(bits):
        for at in range(len(bits)):
            bits[at] = 0
    else:
        for doc_num in doc_nums:
            bits[(doc_num + 0) >> 5] = 0


@helper
def keep(doc_nums: Buffer, bits: Buffer, wanted: int) -> int:
    """Keep in place those whose bit is `wanted`, and return how many."""
    count = 0
    for doc_num in doc_nums:
        doc_nums[unsigned(count)] = doc_num
        count += has(bits, doc_num) == wanted
    return count


@helper
def choose(
    postings: Buffer, shift: int, doc_nums: Buffer, bits: Buffer, marked: bool, chosen: Buffer
) -> int:
    """Write the places of these documents' postings to `chosen`, and return how many there are.

    `bits` holds the same documents if `marked`, and is otherwise clear.
    Lists of like length interleave, so searching one for the other's documents mispredicts a
    branch at every step. A bitmap of one, tested for each of the other, has no branches.
    """
    count = 0
    if POSTINGS_PER_SEARCH * len(doc_nums) < len(postings):
        at = previous = 0
        for each in doc_nums:
            doc_num = each + 0
            at = gallop(postings, at if doc_num > previous else 0, len(postings), doc_num << shift)
            chosen[count], previous = at, doc_num
            count += at < len(postings) and doc_of(postings[at], shift) == doc_num
        return count
    if not marked:
        mark(bits, doc_nums)
    for at in range(len(postings)):
        chosen[unsigned(count)] = at
        count += has(bits, doc_of(postings[at], shift))
    if not marked:
        unmark(bits, doc_nums)
    return count


@helper
def intersect(
    postings: Buffer, shift: int, doc_nums: Buffer, count: int, bits: Buffer, chosen: Buffer
) -> int:
    """Narrow doc_nums[:count] to those in the list. A negative count stands for all documents."""
    if count < 0:
        for at in range(len(postings)):
            doc_nums[at] = doc_of(postings[at], shift)
        return len(postings)
    count = choose(postings, shift, doc_nums[:count], bits, False, chosen)
    for at in range(count):
        doc_nums[at] = doc_of(postings[chosen[at]], shift)
    return count
