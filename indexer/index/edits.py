"""The journal's lines, which record what `add` and `delete` did.

A line is a document, a tombstone, or one of two notes. A heading, {"at": …, "source": …}, says when
the lines after it were given, and from which file. {"replaces": {doc_id: digest}} says which
version in the sources each edit was last known to hide.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import orjson
from xxhash import xxh3_64_hexdigest

from bookcrawler.versions import is_tombstone
from indexer.ingest import Document
from indexer.ingest.reader_types import without_file_fields
from indexer.storage.folder import Folder
from indexer.storage.journal import Journal

UNKNOWN = "?"  # in place of a digest: format 1 did not record what an edit replaced


@dataclass(frozen=True, slots=True)
class Edit:
    """The last thing that `add` or `delete` did to a doc_id."""

    doc_id: str
    deleted: bool
    at: str  # UTC, in ISO 8601
    source: str | None  # the file that it was added from
    replaces: str | None = field(repr=False)  # the digest of the sources' version, if any
    line: bytes = field(repr=False)  # the document or tombstone, as JSON

    @property
    def document(self) -> Document:
        document: Document = orjson.loads(self.line)
        return document


Edits = dict[str, Edit]  # by doc_id, the oldest first


def digest(version: Document) -> str:
    """A hash of a document's content. A later fetch, or a move or touch of its file, keeps it."""
    fields = without_file_fields(version).items()
    content = {name: value for name, value in fields if name not in ("fetched_at", "url")}
    return xxh3_64_hexdigest(orjson.dumps(content, option=orjson.OPT_SORT_KEYS))


def heading(at: str, source: str | None) -> bytes:
    return orjson.dumps({"at": at, "source": source})


def replacements(digests: Mapping[str, str]) -> list[bytes]:
    """The note that records these digests, or no line if there are none."""
    return [orjson.dumps({"replaces": digests})] if digests else []


def parse(lines: Iterable[bytes], at: str) -> Edits:
    """The edits that stand after some journal lines. Raises ValueError at a bad line.

    `at` is the time of the lines that come before any heading, as all do in format 1.
    """
    last_lines: dict[str, tuple[bool, str, str | None, bytes]] = {}
    replaced: dict[str, str] = {}
    source: str | None = None
    has_heading = False
    for number, line in enumerate(lines, 1):
        record = _object_on(line)
        if isinstance(doc_id := record.get("doc_id"), str):
            last_lines.pop(doc_id, None)  # so that it moves to the end
            last_lines[doc_id] = is_tombstone(record), at, source, line
            if not has_heading:
                replaced.setdefault(doc_id, UNKNOWN)
        elif isinstance(record.get("at"), str) and "source" in record:
            at, source = record["at"], record["source"]
            has_heading = True
        elif isinstance(digests := record.get("replaces"), dict):
            replaced.update((doc_id, digests[doc_id]) for doc_id in digests if doc_id in last_lines)
        else:
            raise ValueError(f"has no document on line {number}")
    return {
        doc_id: Edit(doc_id, deleted, given_at, file, replaced.get(doc_id), line)
        for doc_id, (deleted, given_at, file, line) in last_lines.items()
    }


def _object_on(line: bytes) -> dict[str, Any]:
    """Empty if the line is not a JSON object."""
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        return {}
    return value if isinstance(value, dict) else {}


def lines_of(edits: Edits) -> Iterator[bytes]:
    """The shortest journal that holds these edits."""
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
