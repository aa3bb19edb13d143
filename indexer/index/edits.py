"""What `add` and `delete` did, as the journal's lines say it.

A line is a document or a tombstone, or else one of two notes. {"at": …, "source": …} says when
the lines after it were given, and from which file. {"replaces": {doc_id: digest}} says which
version in the sources each edit was last known to hide.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import orjson
from xxhash import xxh3_64_hexdigest

from bookcrawler.versions import is_tombstone
from indexer.ingest import Document
from indexer.ingest.source import without_file_fields
from indexer.storage.folder import Folder
from indexer.storage.journal import Journal

UNKNOWN = "?"  # what an edit of format 1 replaces


@dataclass(frozen=True, slots=True)
class Edit:
    """The last thing that `add` or `delete` did to a doc_id."""

    doc_id: str
    deleted: bool
    at: str  # UTC, in ISO 8601
    source: str | None  # the file that it was added from
    replaces: str | None = field(repr=False)
    line: bytes = field(repr=False)

    @property
    def document(self) -> Document:
        document: Document = orjson.loads(self.line)
        return document


Edits = dict[str, Edit]  # by doc_id, the oldest first


def digest(version: Document) -> str:
    """Of what it says, which a later fetch, or a move or touch of its file, does not change."""
    fields = without_file_fields(version).items()
    said = {name: value for name, value in fields if name not in ("fetched_at", "url")}
    return xxh3_64_hexdigest(orjson.dumps(said, option=orjson.OPT_SORT_KEYS))


def heading(at: str, source: str | None) -> bytes:
    return orjson.dumps({"at": at, "source": source})


def replacements(digests: Mapping[str, str]) -> list[bytes]:
    return [orjson.dumps({"replaces": digests})] if digests else []


def parse(lines: Iterable[bytes], at: str) -> Edits:
    """`at` is the time of lines that come before any note. Raises ValueError at a bad line."""
    edits: Edits = {}
    source: Any = None
    unnoted = True
    for number, line in enumerate(lines, 1):
        match record := _loads(line):
            case {"doc_id": str(doc_id)}:
                earlier = edits.pop(doc_id, None)
                replaces = earlier.replaces if earlier else UNKNOWN if unnoted else None
                edits[doc_id] = Edit(doc_id, is_tombstone(record), at, source, replaces, line)
            case {"at": str(at), "source": source}:
                unnoted = False
            case {"replaces": dict(digests)}:
                for doc_id in digests.keys() & edits.keys():
                    edits[doc_id] = replace(edits[doc_id], replaces=digests[doc_id])
            case _:
                raise ValueError(f"has no document on line {number}")
    return edits


def _loads(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        return None


def lines_of(edits: Edits) -> Iterator[bytes]:
    for (at, source), run in groupby(edits.values(), lambda edit: (edit.at, edit.source)):
        yield heading(at, source)
        yield from (edit.line for edit in run)
    yield from replacements({e.doc_id: e.replaces for e in edits.values() if e.replaces})


def read(journal: Journal, folder: Folder) -> Edits:
    lines = journal.read(folder).split(b"\n")[:-1]
    try:
        return parse(lines, timestamp(journal.path(folder).stat().st_mtime)) if lines else {}
    except ValueError as error:
        raise journal.damage(folder, str(error)) from None


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
