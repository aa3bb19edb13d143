"""Where an index lives on disk: one writer at a time, and commits that are all or nothing."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from indexer.errors import IndexBusyError, IndexerError, NoIndexError
from indexer.storage import manifest
from indexer.storage.arrays import ArrayFile, NamedArrays, lay_out

MANIFEST = "index.json"
LOCK_WAIT_SECONDS = 60.0

# Nothing is ever removed unless its name is of this form.
DATA_FILE_NAME = re.compile(r"[0-9a-f]{16}\.(segment|deletes|vectors|sources)")


class Folder:
    """The place of an index: a folder or, in the JSON format, perhaps the one file itself."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        given = Path(path).expanduser().absolute()
        is_json_file = given.suffix == ".json" and not given.is_dir()
        self.manifest_path = given if is_json_file else given / MANIFEST
        self.path = self.manifest_path.parent
        self.single_file = self.manifest_path.name != MANIFEST
        self.location = self.manifest_path if self.single_file else self.path
        self.held_path = self.manifest_path.with_suffix(".held")  # see index/updating/removals.py
        self._lock_path = self.manifest_path.with_suffix(".lock")
        self._draft_path = self.manifest_path.with_suffix(".draft")

    def stamp(self) -> tuple[int, int, int] | None:
        """The manifest's inode, time and size, which change with every commit. None if absent."""
        try:
            status = self.manifest_path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def read_manifest(self) -> dict[str, Any]:
        try:
            return manifest.decode(self.manifest_path, self.manifest_path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            raise NoIndexError(
                f"There is no index at {self.location}. Build one with `make index` or "
                "`indexer build SOURCE`, or try `make demo`."
            ) from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the writer's lock. An OSError meanwhile becomes an IndexerError."""
        import filelock

        try:
            self._refuse_other_contents()
            self.path.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(self._lock_path, timeout=LOCK_WAIT_SECONDS):
                yield
        except filelock.Timeout:
            raise IndexBusyError(
                f"Another process is writing the index at {self.location}. "
                "Try again when it has finished."
            ) from None
        except OSError as error:
            raise IndexerError(
                f"Could not write the index at {self.location}: {error}. "
                "Its last commit is unharmed. Put that right and run the command again."
            ) from error

    def _refuse_other_contents(self) -> None:
        """An index is never written into a folder, or over a file, that holds something else."""
        if self.manifest_path.exists():
            with self.manifest_path.open("rb") as file:
                marked = manifest.VERSION_KEY.encode() in file.read(100)
            ours = marked or self._lock_path.exists()
        else:
            others = (name for name in self.path.glob("[!.]*") if name.name != "lost+found")
            ours = self.single_file or not any(others) or self._lock_path.exists()
        if not ours:
            raise IndexerError(
                f"{self.location} is not an index, and is not empty. "
                "Nothing was changed. Choose a new or empty folder for the index."
            )

    def write(self, kind: str, arrays: NamedArrays, meta: Mapping[str, Any]) -> ArrayFile:
        """Write a new array file. It is no part of the index until a manifest names it."""
        entry, pieces = lay_out(f"{os.urandom(8).hex()}.{kind}", arrays, meta)
        write_synced(self.path / entry.name, pieces)
        return ArrayFile.map(self.path, entry)

    def publish(self, content: dict[str, Any]) -> None:
        """Replace the manifest atomically, which is the moment of the commit."""
        write_synced(self._draft_path, [manifest.encode(content)])
        sync_folder(
            self.path
        )  # The new files' names must be safe before the manifest that needs them.
        self._draft_path.replace(self.manifest_path)
        sync_folder(self.path)

    def clear_all_but(self, keep: Collection[str]) -> None:
        """Remove the data files not named in `keep`. Readers keep those that they have mapped."""
        files = [] if self.single_file else self.path.iterdir()
        litter = [f for f in files if DATA_FILE_NAME.fullmatch(f.name) and f.name not in keep]
        for path in (*litter, self._draft_path):
            with suppress(OSError):
                path.unlink()


def sync_folder(path: Path) -> None:
    """Make the creations, renames and removals in a folder survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_synced(path: Path, pieces: Iterable[bytes | memoryview], mode: str = "wb") -> None:
    with path.open(mode) as file:
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())
