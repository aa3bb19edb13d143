"""An immutable file of named arrays, each verified before it is trusted.

The arrays lie end to end, 64-byte aligned. A JSON footer gives their types and places and a
checksum for each block of the file; the manifest holds the footer's own checksum.
"""

import mmap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import orjson
from numpy.typing import ArrayLike, DTypeLike, NDArray
from xxhash import xxh3_64, xxh3_64_hexdigest

from indexer.errors import DamagedIndexError

# A segment keeps each array in the narrowest type that holds its values, so widths are left open.
Ints = NDArray[np.integer]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
StoredArray = NDArray[Any]  # of a type that is known only once a file has been read
NamedArrays = Mapping[str, NDArray[np.generic]]  # the contents of a file

Scalar = TypeVar("Scalar", bound=np.generic)

ALIGNMENT = 64
BLOCK = 1 << 18
# So many calls of `verify` take as long as verifying one block. Once a file has had that many for
# each of its blocks, all are verified, and callers can stop asking.
CHECKS_PER_BLOCK = 50


@dataclass(frozen=True, slots=True)
class FileEntry:
    """What the manifest knows of a file."""

    name: str
    size: int
    footer_size: int
    checksum: str


def damaged(name: object, why: str) -> DamagedIndexError:
    """The error for a file that is not as it was written."""
    return DamagedIndexError(
        f"The index is damaged: {name} {why}. "
        "Build it again with `indexer build SOURCE --rebuild` or `make index REBUILD=1`."
    )


def lay_out(
    name: str, arrays: NamedArrays, meta: Mapping[str, Any]
) -> tuple[FileEntry, list[memoryview]]:
    """The manifest entry of a new file, and the file's bytes in pieces."""
    pieces: list[memoryview] = []
    places = {}
    size = 0
    for key, array in arrays.items():
        array = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        places[key] = [array.dtype.str, array.shape, size]
        padding = -array.nbytes % ALIGNMENT
        pieces += [array.reshape(-1).view(np.uint8).data, memoryview(bytes(padding))]
        size += array.nbytes + padding
    footer = orjson.dumps({"meta": meta, "arrays": places, "blocks": list(_checksums(pieces))})
    entry = FileEntry(name, size + len(footer), len(footer), xxh3_64_hexdigest(footer))
    return entry, [*pieces, memoryview(footer)]


def _checksums(pieces: list[memoryview]) -> Iterator[str]:
    """The checksum of each BLOCK bytes of the pieces, taken end to end."""
    digest, room = xxh3_64(), BLOCK
    for piece in pieces:
        while len(piece) >= room:
            digest.update(piece[:room])
            yield digest.hexdigest()
            piece, digest, room = piece[room:], xxh3_64(), BLOCK
        digest.update(piece)
        room -= len(piece)
    yield digest.hexdigest()


class ArrayFile:
    """A file of arrays, mapped or in memory.

    Opening it reads only the footer, and each block is verified on first use. Kernels check no
    bounds, so they must get only verified data.
    """

    def __init__(self, entry: FileEntry, contents: bytes | mmap.mmap) -> None:
        self.entry = entry
        view, body_size = memoryview(contents), entry.size - entry.footer_size
        if xxh3_64_hexdigest(view[body_size:]) != entry.checksum:
            raise damaged(entry.name, "does not match its checksum")
        footer = orjson.loads(view[body_size:])
        self.meta: dict[str, Any] = footer["meta"]
        self._places: dict[str, tuple[str, list[int], int]] = footer["arrays"]
        self._checks = 0
        # The checksum of each block that has not been verified yet.
        self.in_doubt: dict[int, str] = dict(enumerate(footer["blocks"]))
        self._body = view[:body_size]

    @classmethod
    def in_memory(cls, arrays: NamedArrays, meta: Mapping[str, Any]) -> "ArrayFile":
        entry, pieces = lay_out("memory", arrays, meta)
        return cls(entry, b"".join(pieces))

    @classmethod
    def map(cls, folder: Path, entry: FileEntry) -> "ArrayFile":
        try:
            with (folder / entry.name).open("rb") as file:
                if (size := file.seek(0, 2)) != entry.size:
                    raise damaged(entry.name, f"has {size} bytes instead of {entry.size}")
                return cls(entry, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        except FileNotFoundError:
            raise damaged(entry.name, "is missing") from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def __getitem__(self, key: str) -> StoredArray:
        """A whole array, verified. Its type is whatever was stored under the key."""
        array = self.unverified(key)
        self.verify(key, 0, array.nbytes)
        return array

    def unverified(self, key: str) -> StoredArray:
        """An array that is too large to verify at every start. Call `verify` on the part in use."""
        dtype, shape, offset = self._places[key]
        return np.ndarray(shape, dtype, self._body, offset)

    def verify(self, key: str, start: int, end: int) -> None:
        """Verify bytes [start, end) of an array, unless that has been done."""
        self._checks += 1
        if self._checks == CHECKS_PER_BLOCK * len(self._body) // BLOCK:
            self.verify_all()
        offset = self._places[key][2]
        for block in range((offset + start) // BLOCK, (offset + end) // BLOCK + 1):
            if block in self.in_doubt:
                self._verify_block(block)

    def verify_all(self) -> None:
        for block in list(self.in_doubt):
            self._verify_block(block)

    def _verify_block(self, block: int) -> None:
        found = xxh3_64_hexdigest(self._body[block * BLOCK : (block + 1) * BLOCK])
        if self.in_doubt.get(block, found) != found:
            raise damaged(self.entry.name, f"was altered near byte {block * BLOCK}")
        self.in_doubt.pop(block, None)


def narrow(numbers: ArrayLike) -> Ints:
    """Whole numbers from zero up, in the smallest type that holds them."""
    array = np.asarray(numbers)
    return array.astype(np.min_scalar_type(int(array.max(initial=0))), copy=False)


def frozen(array: object, dtype: type[Scalar]) -> NDArray[Scalar]:
    """A read-only view of this type, like a mapped array. Numba would recompile for another."""
    view = np.asarray(array, dtype).view()
    view.flags.writeable = False
    return view


def concatenate(arrays: Iterable[NDArray[np.generic]], dtype: DTypeLike = np.int64) -> StoredArray:
    """Join any number of arrays as `dtype`. A single one of that type is not copied."""
    arrays = list(arrays)
    if len(arrays) == 1:
        return arrays[0].astype(dtype, copy=False)
    return np.concatenate([np.zeros(0, dtype), *arrays], dtype=dtype, casting="unsafe")


def ascending_set(values: Ints) -> Ints:
    """As `np.unique`, which imports `numpy.ma` and so adds a tenth to a search from the shell."""
    values = np.sort(values)
    is_new: Mask = np.diff(values, prepend=values[:1] - 1) != 0
    return values[is_new]


def starts_of(sizes: Sequence[int] | Ints) -> NDArray[np.int64]:
    """The offset of each of some items laid end to end, followed by their total size."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts
