"""Cut UTF-8 text into chunks and number the distinct ones, making no object per word."""

from indexer.kernels.runtime import Buffer, helper, kernel
from indexer.kernels.sorting import NEWLINE

TAIL_BYTES = 7
TAIL_MASK = (1 << 8 * TAIL_BYTES) - 1
DIGEST_BITS = 40
WIDTH_BITS = 63 - DIGEST_BITS  # what a digest leaves of an integer
DASH, LOWER_A, LOWER_Z = b"-az"

# What a byte can do, as bits.
STARTS = 1  # begin a chunk, wherever it stands
JOINS = 2  # belong in a chunk, between two bytes that do
SIGN = 4  # be part of an operator
OPENS = 8  # stand before an operator or an option: the last byte of a space, quote or bracket
PLAIN = 16  # be an ASCII letter or digit, of which alone a chunk is one word


@helper
def _same_chunk(text: Buffer, start: int, size: int, lower: Buffer, pool: Buffer, at: int) -> bool:
    for offset in range(size):
        byte = text[start + offset]
        if (lower[byte] or byte) != pool[at + offset]:
            return False
    return bool(pool[at + size] == NEWLINE)


@helper
def _signs_may_count(text: Buffer, start: int, end: int, lower: Buffer, roles: Buffer) -> bool:
    """Whether the run of signs at `start` may be an operator, or the dashes of an option.

    The tokenizer has the last word. It sees the chunk in lower case, so "--Name" is refused here.
    """
    stop = start + 1
    while stop < end and roles[text[stop]] & SIGN:
        stop += 1
    if stop == end or text[stop] >= 128 or lower[text[stop]] == 0:
        return stop - start > 1
    if stop - start > 2 or text[start] != DASH or text[stop - 1] != DASH:
        return False
    letter = lower[text[stop]] if stop - start == 1 else text[stop]
    return bool(LOWER_A <= letter <= LOWER_Z)


@helper
def _holds(text: Buffer, at: int, end: int, lower: Buffer, roles: Buffer) -> bool:
    """Whether the chunk that has reached this punctuation goes on through it."""
    role, before = roles[text[at]], roles[text[at - 1]]
    if role & JOINS and at + 1 < end and lower[text[at + 1]]:
        return True
    if not role & SIGN:
        return False
    # A chunk never ends inside a run of signs: what it held of them could pass for an operator.
    return bool(before & SIGN or (before & OPENS and _signs_may_count(text, at, end, lower, roles)))


@helper
def chunk_start(text: Buffer, at: int, first: int, end: int, lower: Buffer, roles: Buffer) -> int:
    """Of the next chunk from `at` on in the value text[first:end]; `end` if there is none."""
    while at < end:
        role = roles[text[at]]
        if role & STARTS or (
            role & SIGN
            and (at == first or roles[text[at - 1]] & OPENS)
            and _signs_may_count(text, at, end, lower, roles)
        ):
            break
        at += 1
    return at


@helper
def read_chunk(
    text: Buffer, start: int, end: int, lower: Buffer, roles: Buffer
) -> tuple[int, int, int]:
    """Where the chunk ends; and, of it in lower case, the last TAIL_BYTES and a digest."""
    at, tail, digest = start, 0, 0
    while at < end:
        byte = lower[text[at]]
        if byte == 0:
            byte = text[at]
            if not roles[byte] & (JOINS | SIGN) or (
                at > start and not _holds(text, at, end, lower, roles)
            ):
                break
        tail = ((tail << 8) & TAIL_MASK) | byte
        digest = (digest * 65599 + byte) & ((1 << DIGEST_BITS) - 1)
        at += 1
    return at, tail, digest


@kernel(steps=lambda text, *_: len(text))
def digest_lines(text: Buffer, lower: Buffer, roles: Buffer, digests: Buffer) -> None:
    """Of chunks that each end with a newline."""
    at = 0
    for number in range(len(digests)):
        end, _, digests[number] = read_chunk(text, at, len(text), lower, roles)
        at = end + 1


@kernel(steps=lambda text, *_: len(text))
def scan(
    text: Buffer,
    ends: Buffer,
    lower: Buffer,
    roles: Buffer,
    table: Buffer,
    pool: Buffer,
    pool_size: int,
    num_chunks: int,
    stream: Buffer,
    stream_ends: Buffer,
) -> tuple[int, int]:
    """Write the number of each chunk to `stream`, and where each value ends to `stream_ends`.

    text: values end to end; value i stops at ends[i].
    lower: for each byte, itself in lower case if it belongs in a chunk, else 0.
    roles: for each byte, its bits among STARTS, JOINS, SIGN, OPENS and PLAIN.
    table: int64 pairs, open-addressed, a power of two of them. The first of a pair holds a
        chunk's size and last bytes, which settles most lookups; the second, its number and its
        place in `pool`. New chunks are added to both, a line each.
    pool and stream have room for all of `text`.

    Returns the new pool_size and num_chunks, or (-1, -1) once the table is half full.
    """
    slot_mask = len(table) // 2 - 1
    at = written = 0
    for value in range(len(ends)):
        first, end = at, ends[value]
        while at < end:
            start = chunk_start(text, at, first, end, lower, roles)
            if start == end:
                break
            at, tail, digest = read_chunk(text, start, end, lower, roles)
            size = at - start
            key = tail | (min(size, 127) << 8 * TAIL_BYTES)
            slot = ((digest & 0x3FFFFFFF) * 0x9E3779B1 >> 20) & slot_mask
            while table[2 * slot] != 0:
                if table[2 * slot] == key and (
                    size <= TAIL_BYTES
                    or _same_chunk(text, start, size, lower, pool, table[2 * slot + 1] >> 32)
                ):
                    break
                slot = (slot + 1) & slot_mask
            if table[2 * slot] == 0:
                if 2 * num_chunks > slot_mask:
                    return -1, -1
                table[2 * slot] = key
                table[2 * slot + 1] = (pool_size << 32) | num_chunks
                for offset in range(size):
                    byte = text[start + offset]
                    pool[pool_size + offset] = lower[byte] or byte
                pool[pool_size + size] = NEWLINE
                pool_size += size + 1
                num_chunks += 1
            stream[written] = table[2 * slot + 1] & 0x7FFFFFFF
            written += 1
        at, stream_ends[value] = end, written
    return pool_size, num_chunks
