"""Lines of JSON, compressed in small blocks that share a dictionary."""

import threading
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import zstandard

from indexer.storage.arrays import (
    ArrayFile,
    Ints,
    NamedArrays,
    narrow,
    starts_of,
)

# A hit costs the decompression of its block, so blocks are small; the dictionary makes up for
# the compression that this loses.
BLOCK_BYTES = 1200
DICTIONARY_BYTES = 110_000
LEVEL = 3
SAMPLES = 3000
FEWEST_SAMPLES = 200  # Training needs plenty, and fewer would not repay it.


def cut_blocks(lines: list[bytes]) -> tuple[list[bytes], Ints]:
    """Blocks of whole lines, and the number of lines in each."""
    ends = np.cumsum(np.fromiter(map(len, lines), np.int64, len(lines)))
    cuts = [0, *(np.flatnonzero(np.diff(ends // BLOCK_BYTES)) + 1).tolist(), len(lines)]
    return [b"\n".join(lines[start:end]) for start, end in pairwise(cuts)], np.diff(cuts)


class BlockWriter:
    def __init__(self, name: str) -> None:
        self._name = name
        self._compressor: zstandard.ZstdCompressor | None = None
        self._dictionary = b""
        self._frames = bytearray()
        self._frame_sizes: list[int] = []
        self._lines_per_block: list[Ints] = [np.zeros(0, np.int64)]

    def add(self, blocks: list[bytes], lines_per_block: Ints) -> None:
        if self._compressor is None:
            if len(blocks) >= FEWEST_SAMPLES:
                samples = [block[:4096] for block in blocks[:SAMPLES]]
                size = min(DICTIONARY_BYTES, sum(map(len, samples)) // 20)
                trained = zstandard.train_dictionary(size, samples, k=200, d=8, level=LEVEL)  # type: ignore[arg-type]
                self._dictionary = trained.as_bytes()
            self._compressor = zstandard.ZstdCompressor(
                level=LEVEL, dict_data=_dictionary(self._dictionary), write_dict_id=False
            )
        compressed = self._compressor.multi_compress_to_buffer(blocks)  # type: ignore[arg-type]
        frames: list[Any] = list(map(compressed.__getitem__, range(len(compressed))))
        self._frames += b"".join(frames)
        self._frame_sizes += map(len, frames)
        self._lines_per_block.append(lines_per_block)

    def arrays(self) -> NamedArrays:
        name = self._name
        return {
            name: np.frombuffer(self._frames, np.uint8),
            f"{name}.starts": narrow(starts_of(self._frame_sizes)),
            f"{name}.doc_nums": narrow(starts_of(np.concatenate(self._lines_per_block))),
            f"{name}.dictionary": np.frombuffer(self._dictionary, np.uint8),
        }


def _dictionary(data: bytes) -> zstandard.ZstdCompressionDict | None:
    return zstandard.ZstdCompressionDict(data) if data else None


class _Decompressors(threading.local):
    """One for each thread, because they cannot be shared."""

    def __init__(self, dictionary: bytes) -> None:
        self.decompress = zstandard.ZstdDecompressor(dict_data=_dictionary(dictionary)).decompress


class BlockReader:
    def __init__(self, file: ArrayFile, name: str) -> None:
        self._file, self._name = file, name
        self._frames = file.unverified(name).data
        self._starts = file[f"{name}.starts"].data
        self._first_lines = file[f"{name}.doc_nums"].data
        self._thread = _Decompressors(file[f"{name}.dictionary"].tobytes())

    def line(self, number: int) -> bytes:
        return self.lines_at([number])[0]

    def lines_at(self, numbers: Iterable[int]) -> list[bytes]:
        lines, first_lines = [], self._first_lines
        for number in numbers:
            block = bisect_right(first_lines, number) - 1
            rest = self._block(block)
            for _line_number in range(
                first_lines[block], number + 1
            ):  # This is quicker than `split`.
                line, _, rest = rest.partition(b"\n")
            lines.append(line)
        return lines

    def lines(self, start: int = 0) -> Iterator[bytes]:
        first = bisect_right(self._first_lines, start) - 1
        for block in range(first, len(self._starts) - 1):
            yield from self._block(block).split(b"\n")[max(0, start - self._first_lines[block]) :]

    def _block(self, block: int) -> bytes:
        start, end = self._starts[block], self._starts[block + 1]
        if self._file.in_doubt:
            self._file.verify(self._name, start, end)
        return self._thread.decompress(self._frames[start:end])
