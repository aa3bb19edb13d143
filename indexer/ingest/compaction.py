"""Shrink a folder of JSONL files to the live version of each document.

Files are rewritten one at a time, each by an atomic rename, in an order that leaves the same
documents live after every step: first the superseded lines go, oldest file first, and only then
the tombstones that hid them.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from bookcrawler.versions import is_tombstone, supersedes
from indexer.errors import SourceError
from indexer.ingest.files import sniffing
from indexer.ingest.files.discovery import find_files
from indexer.ingest.reading import read_file
from indexer.ingest.source import Document, ReadOptions, SourceFile

_DRAFT = ".compacting"  # hidden, so no build reads it


@dataclass(frozen=True)
class Compaction:
    documents: int  # live ones
    lines_removed: int
    bytes_before: int
    bytes_after: int
    busy_files: tuple[Path, ...]  # left alone, as a crawl is writing to them


class _Version(NamedTuple):
    file: Path
    number: int  # among the file's records
    fetched_at: str | None
    deleted: bool


def compact(folder: Path) -> Compaction:
    """Remove superseded versions and tombstones; a bad line stops it before anything changes."""
    folder = Path(folder).expanduser().resolve()
    if not folder.is_dir():
        raise SourceError(f"{folder} is not a folder. Name the folder of documents to compact.")
    try:
        with _locked(folder) as alone:
            if not alone:
                raise SourceError(f"{folder} is being compacted already. Wait for that to end.")
            return _compact(folder)
    except OSError as error:
        raise SourceError(
            f"Compacting {folder} stopped ({error.strerror}). No document is lost: put that "
            "right and run it again."
        ) from None


def _compact(folder: Path) -> Compaction:
    for draft in folder.rglob(_DRAFT):
        draft.unlink()
    files = _record_files(folder)
    busy = tuple(file.local for file in files if file.appendable and _is_busy(file.local))
    ours = [file for file in files if file.appendable and file.local not in busy]
    ours = [file for file in ours if not file.local.is_symlink()]
    live, pinned, counts = _survey(files, {file.local for file in ours})

    keep: dict[Path, list[tuple[int, bool]]] = {file.local: [] for file in ours}
    for version in pinned:
        keep[version.file].append((version.number, False))
    kept = set(pinned)
    for version in live.values():
        if version.file in keep and version not in kept:
            keep[version.file].append((version.number, version.deleted))

    remaining = [
        _rewrite(file, {number for number, _ in keep[file.local]}, counts[file.local])
        for file in ours
    ]
    removed = sum(counts[path] - len(lines) for path, lines in keep.items())
    for file in filter(None, remaining):
        lines = sorted(keep[file.local])
        wanted = {number for number, (_, tombstone) in enumerate(lines) if not tombstone}
        _rewrite(file, wanted, len(lines))
        removed += len(lines) - len(wanted)
    return Compaction(
        documents=sum(not version.deleted for version in live.values()),
        lines_removed=removed,
        bytes_before=sum(file.size for file in files),
        bytes_after=sum(file.size for file in _record_files(folder)),
        busy_files=busy,
    )


def _record_files(folder: Path) -> list[SourceFile]:
    files = find_files([folder], lambda _: None)
    return [
        file for file in files if sniffing.format_by_name(file.local.name) not in sniffing.PAGES
    ]


def _survey(
    files: list[SourceFile], ours: set[Path]
) -> tuple[dict[str, _Version], list[_Version], dict[Path, int]]:
    """The winning version of each doc_id, the versions that must stay, and records per file.

    If a file that stays as it is has a version of a document, all its versions stay: without
    them that one might win.
    """
    shared = {doc["doc_id"] for file in files if file.local not in ours for doc, _ in _read(file)}
    live: dict[str, _Version] = {}
    pinned: list[_Version] = []
    counts = dict.fromkeys(ours, 0)
    for file in files:
        for number, (document, _) in enumerate(_read(file)):
            doc_id, deleted = document["doc_id"], is_tombstone(document)
            version = _Version(file.local, number, document.get("fetched_at"), deleted)
            if doc_id not in live or supersedes(version.fetched_at, live[doc_id].fetched_at):
                live[doc_id] = version
            counts[file.local] = number + 1
            if doc_id in shared and file.local in ours:
                pinned.append(version)
    return live, pinned, counts


def _read(file: SourceFile) -> Iterator[tuple[Document, bytes]]:
    # A JSONL file that cannot be read must stop us rather than pass for an empty one.
    file = replace(file, in_folder=not file.appendable)
    for batch in read_file(file, ReadOptions(), lambda _: None):
        yield from zip(batch.documents, batch.lines, strict=True)


def _rewrite(file: SourceFile, wanted: set[int], records: int) -> SourceFile | None:
    """Leave only the `wanted` records in a file, or remove it; return what is there now."""
    if len(wanted) == records:
        return file
    draft = file.local.with_name(_DRAFT)
    with _locked(file.local) as alone:
        if not alone or SourceFile.at(file.local, in_folder=True) != file:
            raise SourceError(f"{file.local} changed meanwhile. No document is lost: run it again.")
        try:
            if wanted:
                with draft.open("wb") as output:
                    lines = (
                        line for number, (_, line) in enumerate(_read(file)) if number in wanted
                    )
                    output.writelines(line + b"\n" for line in lines)
                    output.flush()
                    os.fsync(output.fileno())
                shutil.copymode(file.local, draft)
                draft.replace(file.local)
            else:
                file.local.unlink()
        finally:
            draft.unlink(missing_ok=True)
    with _opened(file.local.parent) as descriptor:
        os.fsync(descriptor)
    return SourceFile.at(file.local, in_folder=True) if wanted else None


def _is_busy(path: Path) -> bool:
    with _locked(path) as alone:
        return not alone


@contextmanager
def _locked(path: Path) -> Iterator[bool]:
    """Hold a lock on a file or folder; False if someone else does."""
    with _opened(path) as descriptor:
        try:
            # Shared on a file, which keeps writers out and lets a build read its last line.
            fcntl.flock(
                descriptor, (fcntl.LOCK_EX if path.is_dir() else fcntl.LOCK_SH) | fcntl.LOCK_NB
            )
        except BlockingIOError:
            yield False
        else:
            yield True


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
