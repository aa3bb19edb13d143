"""Shrink a folder of JSONL files by removing the versions that are certainly superseded.

A line goes only if it has a `doc_id` of its own, and could not win whatever other sources a build
also names. No line that stays depends on one that goes, so the same documents are live after every
step.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import orjson

from bookcrawler.versions import is_tombstone, supersedes
from indexer.errors import NoIndexError, SourceError
from indexer.ingest.files.discovery import find_files
from indexer.ingest.reader_types import InvalidRecordError, ReadOptions, SourceFile
from indexer.ingest.reading import is_page, read_file
from indexer.ingest.records.documents import Normaliser
from indexer.schema import Document
from indexer.storage.folder import Folder, sync_folder

_DRAFT = ".compacting"  # hidden, so no build reads it


@dataclass(frozen=True)
class Compaction:
    """What `compact` did."""

    documents: int  # live ones
    lines_removed: int
    bytes_before: int
    bytes_after: int
    busy_files: tuple[Path, ...]  # left alone, as a crawl is writing to them


class _Version(NamedTuple):
    """One version of a document, and where it is written."""

    file: Path
    line: int | None  # None if it must stay, as its file is not ours to rewrite
    fetched_at: str | None
    deleted: bool


@dataclass(slots=True)
class _History:
    """The versions of one doc_id that have to stay."""

    live: _Version
    # Each file's last version without a `fetched_at`. The version after it wins whatever its own
    # date, so removing it could change the winner. And two files may mean different records.
    undated: dict[Path, _Version] = field(default_factory=dict)

    def add(self, version: _Version) -> None:
        if supersedes(version.fetched_at, self.live.fetched_at):
            self.live = version
        if not version.fetched_at:
            self.undated[version.file] = version


def compact(folder: str | Path, index: str | Path | None = None) -> Compaction:
    """Remove superseded versions; a bad line stops it before anything changes.

    The files are read as the `index` reads them, by default the one beside the folder.
    """
    options = _read_options(Path(folder), index)
    folder = Path(folder).expanduser().resolve()
    if not folder.is_dir():
        raise SourceError(f"{folder} is not a folder. Name the folder of documents to compact.")
    try:
        with _locked(folder) as acquired:
            if not acquired:
                raise SourceError(f"{folder} is being compacted already. Wait for that to end.")
            return _compact(folder, options)
    except OSError as error:
        raise SourceError(
            f"Compacting {folder} stopped ({error.strerror}). No document is lost: put that "
            "right and run it again."
        ) from None


def _read_options(folder: Path, index: str | Path | None) -> ReadOptions:
    """The options with which the index reads its sources, or the defaults if there is none."""
    beside = Path(os.path.abspath(folder.expanduser() / "../index"))  # noqa: PTH100
    try:
        return ReadOptions(**Folder(index or beside).read_manifest()["settings"]["reading"])
    except NoIndexError:
        if index:
            raise
        return ReadOptions()


def _compact(folder: Path, options: ReadOptions) -> Compaction:
    for draft in folder.rglob(_DRAFT):
        draft.unlink()
    files = _record_files(folder)
    busy = tuple(file.local for file in files if file.appendable and _is_busy(file.local))
    histories: dict[str, _History] = {}
    doubtful: set[str] = set()  # ids of which every version stays
    lines: dict[Path, list[tuple[int, str]]] = {}  # those that may go, each with its doc_id
    for file in files:
        rewritable = file.appendable and file.local not in busy and not file.local.is_symlink()
        for line, document in _versions(file, options, doubtful, rewritable):
            doc_id, fetched_at = document["doc_id"], document.get("fetched_at")
            version = _Version(file.local, line, fetched_at, is_tombstone(document))
            histories.setdefault(doc_id, _History(version)).add(version)
            if line is not None:
                lines.setdefault(file.local, []).append((line, doc_id))

    kept = {
        (version.file, version.line)
        for history in histories.values()
        for version in (history.live, *history.undated.values())
    }
    removed = 0
    for file in files:
        unwanted = {
            line
            for line, doc_id in lines.get(file.local, ())
            if doc_id not in doubtful and (file.local, line) not in kept
        }
        if unwanted:
            _remove(file, unwanted)
            removed += len(unwanted)
    return Compaction(
        documents=sum(not history.live.deleted for history in histories.values()),
        lines_removed=removed,
        bytes_before=sum(file.size for file in files),
        bytes_after=sum(file.size for file in _record_files(folder)),
        busy_files=busy,
    )


def _record_files(folder: Path) -> list[SourceFile]:
    """A JSONL file does not count as stray here: one that cannot be read must stop us."""
    files = (file for file in find_files([folder], lambda _: None) if not is_page(file))
    return [replace(file, stray=False) if file.appendable else file for file in files]


def _versions(
    file: SourceFile, options: ReadOptions, doubtful: set[str], rewritable: bool
) -> Iterator[tuple[int | None, Document]]:
    """Each document of a file, with its line number if the file is `rewritable`.

    Adds to `doubtful` each id that other read options might give to other records. No version of
    those is removed.
    """
    if rewritable and (numbered := _strict_lines(file, options, doubtful)) is not None:
        yield from numbered
        return
    # A JSONL file that cannot be read must stop us rather than pass for an empty one.
    for batch in read_file(replace(file, in_folder=not file.appendable), options, lambda _: None):
        for document in batch.documents:
            doubtful.add(document["doc_id"])
            yield None, document


def _strict_lines(
    file: SourceFile, options: ReadOptions, doubtful: set[str]
) -> list[tuple[int, Document]] | None:
    """Each line's number and `_version_fields`; None unless all are records in strict JSON."""
    as_built, as_usual = Normaliser(options.columns), Normaliser({})
    versions = []
    with file.local.open("rb") as stream:
        for number, line in enumerate(stream):
            if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
                continue
            try:
                record = orjson.loads(line)
                document = as_usual.document(record)
                built = _version_fields(as_built.document(record) if options.columns else document)
            except (orjson.JSONDecodeError, InvalidRecordError):
                return None
            if as_usual.id_kind(record, document) != "own" or built != _version_fields(document):
                doubtful.update((document["doc_id"], built["doc_id"]))
            versions.append((number, built))
    return versions


def _version_fields(document: Document) -> Document:
    return {name: document.get(name) for name in ("doc_id", "fetched_at", "deleted")}


def _remove(file: SourceFile, unwanted: set[int]) -> None:
    """Rewrite a file without the lines of these numbers, or delete it if none would be left."""
    draft = file.local.with_name(_DRAFT)
    with _locked(file.local) as acquired:
        if not acquired or SourceFile.at(file.local, in_folder=True, folder=file.folder) != file:
            raise SourceError(f"{file.local} changed meanwhile. No document is lost: run it again.")
        try:
            with file.local.open("rb") as stream, draft.open("wb") as output:
                output.writelines(line for at, line in enumerate(stream) if at not in unwanted)
                output.flush()
                os.fsync(output.fileno())
            shutil.copymode(file.local, draft)
            if draft.stat().st_size:
                draft.replace(file.local)
            else:
                file.local.unlink()
        finally:
            draft.unlink(missing_ok=True)
    sync_folder(file.local.parent)


def _is_busy(path: Path) -> bool:
    with _locked(path) as acquired:
        return not acquired


@contextmanager
def _locked(path: Path) -> Iterator[bool]:
    """Lock a file or folder without waiting, and yield whether that succeeded."""
    # A shared lock on a file keeps writers out, and still lets a build read its last line.
    mode = fcntl.LOCK_EX if path.is_dir() else fcntl.LOCK_SH
    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True
    finally:
        os.close(descriptor)
