"""Lists of strings, and JSON values, as flat arrays."""

import zlib
from collections.abc import Iterable, Sequence, Sized
from itertools import pairwise
from typing import Any

import numpy as np
import orjson
import zstandard
from numpy.typing import NDArray

from indexer.storage.arrays import ArrayFile, Bytes, Ints, narrow, starts_of

hash_of = zlib.crc32  # of an encoded doc_id; segments store these


def encode_all(strings: list[str]) -> tuple[bytes, NDArray[np.int64]]:
    """The strings in UTF-8, end to end, and the size of each in bytes."""
    text = "".join(strings)
    encoded: Iterable[Sized] = strings if text.isascii() else map(str.encode, strings)
    return text.encode(), np.fromiter(map(len, encoded), np.int64, len(strings))


def hashes(encoded: Sequence[bytes]) -> NDArray[np.uint32]:
    return np.fromiter(map(hash_of, encoded), np.uint32, len(encoded))


def pack_strings(key: str, data: bytes | bytearray, sizes: Ints) -> dict[str, Ints]:
    """The arrays that store strings which lie end to end in `data`. Equal sizes need no offsets."""
    text = np.frombuffer(data, np.uint8)
    if len(sizes) and sizes.min() == sizes.max():  # as SHA-1 ids are
        return {key: text.reshape(len(sizes), -1)}
    return {key: text, f"{key}.starts": narrow(starts_of(sizes))}


def unpack_strings(file: ArrayFile, key: str) -> tuple[Bytes, Ints]:
    """The strings end to end, and where each begins and the last ends."""
    text = file[key]
    if text.ndim == 1:
        return text, file[f"{key}.starts"]
    return text.reshape(-1), np.arange(0, text.size + 1, text.shape[1])


class Strings:
    """A list of strings that is read in place, each decoded when it is asked for."""

    def __init__(self, text: Bytes, starts: Ints) -> None:
        self._text, self._starts = text.data, starts.data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return str(self._text[self._starts[number] : self._starts[number + 1]], "utf-8")

    def all(self) -> list[str]:
        text = bytes(self._text)
        return [text[start:end].decode() for start, end in pairwise(self._starts)]


def pack_json(value: object) -> Bytes:
    """A value as compressed JSON, for data that is only ever read whole."""
    encoded = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    return np.frombuffer(zstandard.compress(encoded, 1), np.uint8)


def unpack_json(array: Bytes) -> Any:
    return orjson.loads(zstandard.decompress(array.data))
