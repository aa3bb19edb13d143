"""The documents and tombstones given to `add` and `delete`, which no source could give again.

They are kept as plain JSON lines, so that a rebuild has them even if all else is damaged.
"""

import os
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

from indexer.errors import DamagedIndexError
from indexer.storage.folder import Folder, write_synced


@dataclass(frozen=True, slots=True)
class Journal:
    """The committed part of a journal file. What lies past `size` was never committed."""

    number: int = 0
    size: int = 0
    checksum: int = 0  # CRC-32, which can be extended when lines are appended
    first_size: int = 0  # its size just after it was last rewritten

    @property
    def overgrown(self) -> bool:
        """Whether it has doubled since its last rewrite. Rewriting then costs O(1) a line."""
        return self.size > 2 * self.first_size + 2**20

    def path(self, folder: Folder) -> Path:
        return folder.manifest_path.with_suffix(f".{self.number}.edits")

    def append(self, folder: Folder, lines: list[bytes]) -> "Journal":
        if not lines:
            return self
        if self.size and self._size_on_disk(folder) < self.size:
            raise self.damage(folder)
        data = b"\n".join(lines) + b"\n"
        write_synced(self.path(folder), [data], "ab")
        return replace(self, size=self.size + len(data), checksum=zlib.crc32(data, self.checksum))

    def read(self, folder: Folder) -> bytes:
        data = self.path(folder).read_bytes()[: self.size] if self._size_on_disk(folder) else b""
        if len(data) != self.size or zlib.crc32(data) != self.checksum:
            raise self.damage(folder)
        return data

    def rewrite(self, folder: Folder, lines: list[bytes]) -> "Journal":
        """Write these lines as the next journal, which counts once a manifest names it."""
        journal = Journal(self.number + 1).append(folder, lines)
        return replace(journal, first_size=journal.size)

    def clear_uncommitted(self, folder: Folder) -> None:
        """Remove any other journal file, and cut this one back to its committed size."""
        for path in _files(folder).values():
            if path != self.path(folder) or not self.size:
                path.unlink()
            elif path.stat().st_size > self.size:
                os.truncate(path, self.size)

    @classmethod
    def salvage(cls, folder: Folder) -> "Journal":
        """The journal of an index that has lost its manifest: the oldest file's whole lines."""
        if not (files := _files(folder)):
            return cls()
        data = files[min(files)].read_bytes()
        data = data[: data.rfind(b"\n") + 1]
        return cls(min(files), len(data), zlib.crc32(data))

    def _size_on_disk(self, folder: Folder) -> int:
        return self.path(folder).stat().st_size if self.path(folder).exists() else 0

    def damage(self, folder: Folder, what: str = "was altered or cut short") -> DamagedIndexError:
        return DamagedIndexError(
            f"{self.path(folder)} {what}. It holds the added and deleted documents, a JSON line "
            f"each. Restore it from a backup; or mend it, delete {folder.manifest_path.name} and "
            "build the index again."
        )


def _files(folder: Folder) -> dict[int, Path]:
    """The journal files in the folder, by number."""
    before, after = f"{folder.manifest_path.stem}.", ".edits"
    numbers = {
        path.name[len(before) : -len(after)]: path
        for path in folder.path.glob(f"*{after}")
        if path.name.startswith(before)
    }
    return {int(number): path for number, path in numbers.items() if number.isdecimal()}
