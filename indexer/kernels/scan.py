"""Cut UTF-8 text into chunks and number the distinct ones, making no object per word."""

from indexer.kernels.runtime import Buffer, helper, kernel

NEWLINE = 10
TAIL_BYTES = 7
TAIL_MASK = (1 << 8 * TAIL_BYTES) - 1
HASH_MASK = (1 << 30) - 1


@helper
def _same_chunk(text: Buffer, start: int, size: int, lower: Buffer, pool: Buffer, at: int) -> bool:
    for offset in range(size):
        byte = text[start + offset]
        if (lower[byte] or byte) != pool[at + offset]:
            return False
    return bool(pool[at + size] == NEWLINE)


@kernel(steps=lambda text, *_: len(text))
def scan(
    text: Buffer,
    ends: Buffer,
    lower: Buffer,
    joins: Buffer,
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
    joins: for each byte, whether it belongs in a chunk when it stands between two that do.
    table: int64 pairs, open-addressed, a power of two of them. The first of a pair holds a
        chunk's size and last bytes, which settles most lookups; the second, its number and its
        place in `pool`. New chunks are added to both, a line each.
    pool and stream have room for all of `text`.

    Returns the new pool_size and num_chunks, or (-1, -1) once the table is half full.
    """
    slot_mask = len(table) // 2 - 1
    at = written = 0
    for value in range(len(ends)):
        end = ends[value]
        while at < end:
            if lower[text[at]] == 0:
                at += 1
                continue
            start, tail, digest = at, 0, 0
            while at < end:
                byte = lower[text[at]]
                if byte == 0:
                    byte = text[at]
                    if not (joins[byte] and at + 1 < end and lower[text[at + 1]]):
                        break
                tail = ((tail << 8) & TAIL_MASK) | byte
                digest = (digest * 33 + byte) & HASH_MASK
                at += 1
            size = at - start
            key = tail | (min(size, 127) << 8 * TAIL_BYTES)
            slot = (digest * 0x9E3779B1 >> 20) & slot_mask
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
        stream_ends[value] = written
    return pool_size, num_chunks
