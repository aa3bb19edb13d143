"""Stored documents: their JSON lines, compressed in small blocks that share a dictionary."""

import threading
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import zstandard

from indexer.storage.arrays import Array, ArrayFile, narrow, starts_of

# A hit costs the decompression of its block, so blocks are small; the dictionary makes up for
# the compression that this loses.
BLOCK_BYTES = 1200
DICTIONARY_BYTES = 110_000
LEVEL = 3
SAMPLES = 3000
FEWEST_SAMPLES = 200  # Training needs plenty, and fewer would not repay it.


def cut_blocks(lines: list[bytes]) -> tuple[list[bytes], Array]:
    """Blocks of whole lines, and the number of lines in each."""
    ends = np.cumsum(np.fromiter(map(len, lines), np.int64, len(lines)))
    cuts = [0, *(np.flatnonzero(np.diff(ends // BLOCK_BYTES)) + 1).tolist(), len(lines)]
    return [b"\n".join(lines[start:end]) for start, end in pairwise(cuts)], np.diff(cuts)


class StoredWriter:
    def __init__(self) -> None:
        self._compressor: zstandard.ZstdCompressor | None = None
        self._dictionary = b""
        self._frames: list[zstandard.BufferWithSegmentsCollection] = []
        self._lines_per_block: list[Array] = [np.zeros(0, np.int64)]

    def add(self, blocks: list[bytes], lines_per_block: Array) -> None:
        if self._compressor is None:
            if len(blocks) >= FEWEST_SAMPLES:
                samples = [block[:4096] for block in blocks[:SAMPLES]]
                size = min(DICTIONARY_BYTES, sum(map(len, samples)) // 20)
                trained = zstandard.train_dictionary(size, samples, k=200, d=8, level=LEVEL)  # type: ignore[arg-type]
                self._dictionary = trained.as_bytes()
            self._compressor = zstandard.ZstdCompressor(
                level=LEVEL, dict_data=_dictionary(self._dictionary), write_dict_id=False
            )
        self._frames.append(self._compressor.multi_compress_to_buffer(blocks))  # type: ignore[arg-type]
        self._lines_per_block.append(lines_per_block)

    def arrays(self) -> dict[str, Array]:
        frames = [batch[at] for batch in self._frames for at in range(len(batch))]
        return {
            "stored": np.frombuffer(b"".join(frames), np.uint8),  # type: ignore[arg-type]
            "stored.starts": narrow(starts_of([len(frame) for frame in frames])),
            "stored.doc_nums": narrow(starts_of(np.concatenate(self._lines_per_block))),
            "stored.dictionary": np.frombuffer(self._dictionary, np.uint8),
        }


def _dictionary(data: bytes) -> zstandard.ZstdCompressionDict | None:
    return zstandard.ZstdCompressionDict(data) if data else None


class _Decompressors(threading.local):
    """One for each thread, because they cannot be shared."""

    def __init__(self, dictionary: bytes) -> None:
        self.decompress = zstandard.ZstdDecompressor(dict_data=_dictionary(dictionary)).decompress


class StoredReader:
    def __init__(self, file: ArrayFile) -> None:
        self._file = file
        self._frames = file.unverified("stored").data
        self._starts = file["stored.starts"].data
        self._doc_nums = file["stored.doc_nums"].data
        self._thread = _Decompressors(file["stored.dictionary"].tobytes())
        self._verified = bytearray(len(self._starts))

    def line(self, doc_num: int) -> bytes:
        block = bisect_right(self._doc_nums, doc_num) - 1
        return self._block(block)[doc_num - self._doc_nums[block]]

    def lines(self) -> Iterator[bytes]:
        for block in range(len(self._starts) - 1):
            yield from self._block(block)

    def _block(self, block: int) -> list[bytes]:
        start, end = self._starts[block], self._starts[block + 1]
        if not self._verified[block]:
            self._file.verify("stored", start, end)
            self._verified[block] = True
        return self._thread.decompress(self._frames[start:end]).split(b"\n")
