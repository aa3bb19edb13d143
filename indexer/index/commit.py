"""One whole state of an index, and how it is loaded and saved."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from indexer.analysis import Analyzer
from indexer.errors import DamagedIndexError
from indexer.schema import Field, Kind, fixed_kinds
from indexer.segment import Segment, readable
from indexer.storage.arrays import Array, ArrayFile, FileEntry
from indexer.storage.folder import Folder
from indexer.storage.journal import Journal

FORMATS = ("segments", "json")


@dataclass(frozen=True)
class Settings:
    """What an index was told, and keeps until it is told otherwise."""

    analyzer: dict[str, Any] = field(default_factory=lambda: Analyzer().settings())
    fields: dict[str, Field] = field(default_factory=dict)
    ranker: dict[str, Any] | None = None
    synonyms: list[list[str]] | str | None = None
    model: str | None = None  # that embeds the documents
    format: str = "segments"
    roots: list[str] = field(default_factory=list)  # the files and folders that it mirrors
    reading: dict[str, Any] = field(default_factory=dict)  # how those are read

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
    def superseded(self) -> Array:
        if self.deletes is None:
            return np.zeros(self.segment.num_rows, bool)
        return np.unpackbits(self.deletes["bits"], count=self.segment.num_rows).view(bool)

    @cached_property
    def live(self) -> Array:
        live = ~self.superseded
        live[self.segment.arrays["tombstones"]] = False
        return live

    @property
    def files(self) -> dict[str, ArrayFile]:
        files = {"segment": self.segment.file, "deletes": self.deletes, "vectors": self.vectors}
        return {kind: file for kind, file in files.items() if file is not None}


@dataclass(frozen=True, eq=False)
class Commit:
    settings: Settings = field(default_factory=Settings)
    parts: tuple[Part, ...] = ()
    sources: ArrayFile | None = None  # how much of each source file has been read
    journal: Journal = field(default_factory=Journal)
    generation: int = 0
    updated_at: str | None = None
    identity: str = ""  # random: a folder that is emptied and built again repeats its generations

    @property
    def files(self) -> list[ArrayFile]:
        files = [file for part in self.parts for file in part.files.values()]
        return [*files, self.sources] if self.sources else files


def load(folder: Folder, known: Commit | None = None) -> Commit:
    """The folder's last commit. Files that it shares with `known` are not opened again."""
    while True:
        stamp = folder.stamp()
        try:
            return _from_manifest(folder, folder.read_manifest(), known or Commit())
        except DamagedIndexError:
            # A writer may have committed, and cleared the old files, just as they were opened.
            if folder.stamp() == stamp:
                raise


def settings_in(manifest: Mapping[str, Any]) -> Settings:
    settings = Settings(**manifest["settings"])
    declared = manifest["settings"]["fields"]
    return replace(settings, fields={name: Field(**each) for name, each in declared.items()})


def _from_manifest(folder: Folder, manifest: Mapping[str, Any], known: Commit) -> Commit:
    if manifest["identity"] == known.identity:
        return known
    settings = settings_in(manifest)
    segments = {part.segment.file.entry: part.segment for part in known.parts}
    files = {file.entry: file for file in known.files}

    def mapped(described: Mapping[str, Any] | None) -> ArrayFile | None:
        if described is None:
            return None
        entry = FileEntry(**described)
        return files.get(entry) or ArrayFile.map(folder.path, entry)

    def part(described: Mapping[str, Any]) -> Part:
        entry = FileEntry(**described["segment"])
        segment = segments.get(entry) or Segment(ArrayFile.map(folder.path, entry))
        return Part(segment, mapped(described.get("deletes")), mapped(described.get("vectors")))

    if "postings" in manifest:
        parts = [Part(readable.from_json(manifest, Analyzer(**settings.analyzer), settings.kinds))]
    else:
        parts = [part(described) for described in manifest["segments"]]
    return Commit(
        settings,
        tuple(parts),
        mapped(manifest.get("sources")),
        Journal(**manifest["journal"]),
        manifest["generation"],
        manifest["updated_at"],
        manifest["identity"],
    )


def save(folder: Folder, commit: Commit) -> None:
    """In the JSON format, the commit has at most one segment, with no superseded rows."""
    manifest: dict[str, Any] = {
        "generation": commit.generation,
        "updated_at": commit.updated_at,
        "identity": commit.identity,
        "num_docs": sum(int(np.count_nonzero(part.live)) for part in commit.parts),
        "settings": asdict(commit.settings),
        "journal": asdict(commit.journal),
    }
    if commit.settings.format == "json" and commit.parts:
        [part] = commit.parts
        manifest |= readable.to_json(part.segment)
    else:
        manifest["segments"] = [
            {kind: asdict(file.entry) for kind, file in part.files.items()} for part in commit.parts
        ]
        manifest["sources"] = commit.sources and asdict(commit.sources.entry)
    folder.publish(manifest)
