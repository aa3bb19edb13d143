"""One whole state of an index, and how it is loaded and saved."""

import logging
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from indexer.analysis import Analyzer
from indexer.errors import DamagedIndexError, IndexerError
from indexer.index import edits, moves, reindexing
from indexer.index.changes import Changes
from indexer.index.fingerprint import fingerprint
from indexer.index.ledger import ledger_of, pack_ledger, read_ledger, rows_of
from indexer.index.moves import Moves
from indexer.schema import Field, Kind, fixed_kinds
from indexer.segment import Segment, readable
from indexer.storage.arrays import ArrayFile, FileEntry, Mask, NamedArrays
from indexer.storage.folder import Folder
from indexer.storage.journal import Journal
from indexer.storage.manifest import FORMAT_VERSION, VERSION_KEY

FORMATS = ("segments", "json")

# Makes a file from its kind (such as "segment"), its arrays and its metadata.
Write = Callable[[str, NamedArrays, Mapping[str, Any]], ArrayFile]


class OutdatedError(Exception):
    """The index must be indexed again, and the caller gave no way to write the result."""


@dataclass(frozen=True)
class Settings:
    """An index's configuration, which each commit keeps unless it is changed."""

    analyzer: dict[str, Any] = field(default_factory=lambda: Analyzer().settings())
    fields: dict[str, Field] = field(default_factory=dict)
    ranker: dict[str, Any] | None = None
    synonyms: list[list[str]] | str | None = None
    popularity: str | None = None  # a number field
    pins: dict[str, list[str]] = field(default_factory=dict)  # doc_ids, by a query's words
    model: str | None = None  # the embedding model, as `Embedding.recorded` writes it
    format: str = "segments"
    roots: list[str] = field(default_factory=list)  # the files and folders that it mirrors
    reading: dict[str, Any] = field(default_factory=dict)  # the ReadOptions for those
    home: str | None = None  # where the index itself was when it last read files
    moves: Moves = field(default_factory=list)  # folders that have moved since
    id_prefixes: dict[str, str] = field(default_factory=dict)  # by file; see updating/clashes.py

    @property
    def kinds(self) -> dict[str, Kind]:
        return fixed_kinds(self.fields)


@dataclass(frozen=True, eq=False)
class Part:
    """A segment, with what has changed about it since it was written."""

    segment: Segment
    deletes: ArrayFile | None = None  # a bit per row: a later version has replaced it
    vectors: ArrayFile | None = None

    @cached_property
    def superseded(self) -> Mask:
        if self.deletes is None:
            return np.zeros(self.segment.num_rows, bool)
        return np.unpackbits(self.deletes["bits"], count=self.segment.num_rows).view(bool)

    @cached_property
    def live(self) -> Mask:
        live = ~self.superseded
        live[self.segment.arrays["tombstones"]] = False
        return live

    @property
    def files(self) -> dict[str, ArrayFile]:
        files = {"segment": self.segment.file, "deletes": self.deletes, "vectors": self.vectors}
        return {kind: file for kind, file in files.items() if file is not None}


@dataclass(frozen=True, eq=False)
class Commit:
    """One state of an index: its settings, its segments and its record of sources and edits."""

    settings: Settings = field(default_factory=Settings)
    parts: tuple[Part, ...] = ()
    sources: ArrayFile | None = None  # the ledger: how much of each file has been read
    journal: Journal = field(default_factory=Journal)
    generation: int = 0
    updated_at: str | None = None
    identity: str = ""  # random, since an index that is built afresh repeats generations
    reindexed: bool = False  # It was outdated, and has files that the manifest does not name.
    changes: Changes = field(default_factory=Changes)  # if a build in this process made it
    memory_journal: tuple[bytes, ...] = ()  # the lines of an index that has no folder

    @property
    def files(self) -> list[ArrayFile]:
        files = [file for part in self.parts for file in part.files.values()]
        return [*files, self.sources] if self.sources else files


def in_memory(kind: str, arrays: NamedArrays, meta: Mapping[str, Any]) -> ArrayFile:
    return ArrayFile.in_memory(arrays, meta)


def load(folder: Folder, known: Commit | None = None, write: Write | None = in_memory) -> Commit:
    """The folder's last commit. Files that it shares with `known` are not opened again.

    Segments and vectors that were made by an earlier format, another analysis or another model are
    made again, with `write`. If that is None, OutdatedError is raised instead.
    """
    while True:
        stamp = folder.stamp()
        try:
            return _from_manifest(folder, folder.read_manifest(), known or Commit(), write)
        except DamagedIndexError:
            # A writer may have committed, and cleared the old files, just as they were opened.
            if folder.stamp() == stamp:
                raise


def file_entries(manifest: Mapping[str, Any]) -> list[FileEntry]:
    """The array files that a manifest names."""
    entries = [entry for part in manifest.get("segments", ()) for entry in part.values()]
    return [FileEntry(**entry) for entry in [*entries, manifest.get("sources")] if entry]


def _stored_settings(manifest: Mapping[str, Any]) -> Settings:
    settings = Settings(**manifest["settings"])
    declared = manifest["settings"]["fields"]
    return replace(settings, fields={name: Field(**each) for name, each in declared.items()})


def settings_at(folder: Folder, manifest: Mapping[str, Any]) -> Settings:
    """A manifest's settings, with the paths brought up to date if the project has moved."""
    settings, here = _stored_settings(manifest), home_of(folder)
    if settings.home in (None, here):
        return settings
    roots = [moves.place_of(root, follow=False) for root in settings.roots]
    paths = {*roots, settings.model or ""}
    with suppress(DamagedIndexError):
        added = {
            edit.source for edit in edits.read(Journal(**manifest["journal"]), folder).values()
        }
        paths |= {moves.present_place(name, settings.moves) for name in added if name}
    move = moves.project_move(str(settings.home), here, paths)

    def moved(given: str, path: str) -> str:
        return moves.present_place(path, move) if move and moves.within(path, move[0][0]) else given

    return replace(
        settings,
        home=here,
        moves=settings.moves + move,
        roots=list(map(moved, settings.roots, roots)),
        model=settings.model and moved(settings.model, settings.model),
    )


def home_of(folder: Folder) -> str:
    """The index's real path, as `Settings.home` records it."""
    return os.fsencode(folder.location.resolve()).decode("utf-8", "backslashreplace")


def _from_manifest(
    folder: Folder, manifest: Mapping[str, Any], known: Commit, write: Write | None
) -> Commit:
    if manifest["identity"] == known.identity:
        return known
    settings = settings_at(folder, manifest)
    segments = {part.segment.file.entry: part.segment for part in known.parts}
    files = {file.entry: file for file in known.files}
    made_with = manifest[VERSION_KEY], manifest.get("analysis")
    outdated = made_with != (FORMAT_VERSION, fingerprint(settings.analyzer))
    analysis = Analyzer(**settings.analyzer), settings.kinds

    def mapped(described: Mapping[str, Any]) -> ArrayFile:
        entry = FileEntry(**described)
        return files.get(entry) or ArrayFile.map(folder.path, entry)

    def part(described: Mapping[str, Any]) -> Part:
        opened = {kind: mapped(each) for kind, each in described.items()}
        file = opened.pop("segment")
        if outdated:
            file = _require(write)("segment", *reindexing.from_segment(file, *analysis))
        return Part(segments.get(file.entry) or Segment(file), **opened)

    if outdated:
        _require(write)
        _warn_of_reindexing(
            folder, "was made by another release, or with another stemmer or Unicode version"
        )
    if "documents" not in manifest:  # which only the JSON format has
        parts = list(map(part, manifest["segments"]))
    elif outdated:
        parts = [Part(Segment(ArrayFile.in_memory(*reindexing.from_json(manifest, *analysis))))]
    else:
        parts = [Part(readable.from_json(manifest, *analysis))]
    unchecked = [part for part in parts if part.vectors and part.vectors.entry not in files]
    model = settings.model
    if model and unchecked and (reusable := _reusable_vectors(model, unchecked)) is not None:
        from indexer.semantic import Embedder

        outdated = True
        write = _require(write)
        embed = Embedder(model, reusable).embed
        why = f"has vectors from another release, or another revision of {model}"
        _warn_of_reindexing(folder, why)
        parts = [replace(p, vectors=write("vectors", *embed(p.segment, p.live))) for p in parts]
    sources = mapped(manifest["sources"]) if manifest.get("sources") else None
    if ledger := manifest.get("ledger"):
        sources = ArrayFile.in_memory(pack_ledger(ledger_of(ledger)), {})
    return Commit(
        settings,
        tuple(parts),
        sources,
        Journal(**manifest["journal"]),
        manifest["generation"],
        manifest["updated_at"],
        manifest["identity"],
        outdated,
    )


def _require(write: Write | None) -> Write:
    if write is None:
        raise OutdatedError
    return write


def _warn_of_reindexing(folder: Folder, why: str) -> None:
    message = f"The index at {folder.location} {why}. Indexing its stored documents again."
    logging.getLogger("indexer").warning(message)


def _reusable_vectors(model: str, parts: list[Part]) -> list[ArrayFile] | None:
    """None if the parts' vectors are up to date. Else those of their files that `model` made."""
    from indexer.semantic import Embedder

    try:
        embedder = Embedder(model, [])
        made = [p.vectors for p in parts if p.vectors and embedder.made(p.vectors, p.segment)]
    except IndexerError:  # Then no query can be embedded either, and a search that tries says so.
        return None
    # Format 1 cut long texts in its own way, and did not say which passage a vector is of.
    return None if len(made) == len(parts) and all("passages" in each for each in made) else made


def save(folder: Folder, commit: Commit) -> None:
    """Publish a commit's manifest. In the JSON format it has at most one segment, all current."""
    manifest: dict[str, Any] = {
        "generation": commit.generation,
        "updated_at": commit.updated_at,
        "identity": commit.identity,
        "num_docs": sum(int(np.count_nonzero(part.live)) for part in commit.parts),
        "analysis": fingerprint(commit.settings.analyzer),
        "settings": asdict(commit.settings),
        "journal": asdict(commit.journal),
    }
    if commit.settings.format == "json" and commit.parts:
        [part] = commit.parts
        manifest |= readable.to_json(part.segment)
        manifest["ledger"] = rows_of(read_ledger(commit.sources))
    else:
        manifest["segments"] = [
            {kind: asdict(file.entry) for kind, file in part.files.items()} for part in commit.parts
        ]
        sources = None if commit.settings.format == "json" else commit.sources
        manifest["sources"] = asdict(sources.entry) if sources else None
    folder.publish(manifest)
