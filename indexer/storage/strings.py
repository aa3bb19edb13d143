"""Lists of strings, and JSON values, as flat arrays."""

import zlib
from bisect import bisect_left
from collections.abc import Iterable, Sequence, Sized
from itertools import pairwise
from typing import Any

import numpy as np
import orjson
import zstandard

from indexer.storage.arrays import Array, ArrayFile, narrow, starts_of


def encode_all(strings: list[str]) -> tuple[bytes, Array]:
    """In UTF-8, end to end, and the size of each."""
    text = "".join(strings)
    encoded: Iterable[Sized] = strings if text.isascii() else map(str.encode, strings)
    return text.encode(), np.fromiter(map(len, encoded), np.int64, len(strings))


def hashes(encoded: Sequence[bytes]) -> Array:
    return np.fromiter(map(zlib.crc32, encoded), np.uint32, len(encoded))


def sort_order(encoded: Sequence[bytes]) -> list[int]:
    """NumPy sorts by the first eight bytes, which leaves Python's sort little to do."""
    nearly = np.array(encoded, "S8").view(">u8").astype(np.uint64).argsort()
    return sorted(nearly.tolist(), key=encoded.__getitem__)


def pack_strings(key: str, strings: list[str]) -> dict[str, Array]:
    data, sizes = encode_all(strings)
    text = np.frombuffer(data, np.uint8)
    if len(sizes) and sizes.min() == sizes.max():  # as SHA-1 ids are
        return {key: text.reshape(len(sizes), -1)}
    return {key: text, f"{key}.starts": narrow(starts_of(sizes))}


def unpack_strings(file: ArrayFile, key: str) -> tuple[Array, Array]:
    """What `encode_all` gave: the strings end to end, and the size of each."""
    text = file[key]
    if text.ndim == 1:
        return text, np.diff(file[f"{key}.starts"])
    return text.reshape(-1), np.full(len(text), text.shape[1])


class Strings:
    """Read in place. The searches need the strings to be sorted."""

    def __init__(self, file: ArrayFile, key: str) -> None:
        text = file[key]
        self._text = text.tobytes()
        self._starts: Sequence[int] = (
            file[f"{key}.starts"].data if text.ndim == 1 else range(0, text.size + 1, text.shape[1])
        )

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return self._text[self._starts[number] : self._starts[number + 1]].decode()

    def all(self) -> list[str]:
        text = self._text
        return [text[start:end].decode() for start, end in pairwise(self._starts)]

    def find(self, string: str) -> int | None:
        number = bisect_left(self, string)
        return number if number < len(self) and self[number] == string else None

    def starting_with(self, prefix: str) -> range:
        return prefix_range(self, prefix)


def prefix_range(strings: Any, prefix: str) -> range:
    return range(bisect_left(strings, prefix), bisect_left(strings, prefix + "\U0010ffff"))


def pack_json(value: Any) -> Array:
    """For what is only ever read whole."""
    encoded = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    return np.frombuffer(zstandard.compress(encoded, 1), np.uint8)


def unpack_json(array: Array) -> Any:
    return orjson.loads(zstandard.decompress(array.data))
