"""Keep the stray files of a folder from using up the fields that an index has room for."""

from collections.abc import Collection, Iterable, Iterator

import orjson

from indexer.ingest.reader_types import FILE_FIELDS, Batch, Reporter, SourceFile
from indexer.ingest.records.batching import json_line
from indexer.ingest.records.column_roles import MOST_STRAY_FIELDS, field_names
from indexer.schema import MAX_FIELDS, Document

OVERFLOW_FIELD = "other_fields"
MOST_FIELDS = MAX_FIELDS // 2  # The other half is kept for pages and for files that are named.

_ALWAYS_KEPT = (*FILE_FIELDS, "fetched_at", OVERFLOW_FIELD)


class FieldBudget:
    """Lets stray files bring new fields until the index has MOST_FIELDS.

    The values of any further field go in OVERFLOW_FIELD as text, where they are still searched.
    """

    def __init__(self, in_use: Iterable[str], declared: Collection[str]) -> None:
        self._in_use = set(in_use)
        self._exempt = {*declared, *_ALWAYS_KEPT}

    def apply(
        self, file: SourceFile, batches: Iterable[Batch], report: Reporter
    ) -> Iterator[Batch]:
        """The batches of a file, less the fields that there is no room for."""
        if not file.stray:
            yield from batches
            return
        limit = min(MOST_FIELDS, len(self._in_use) + MOST_STRAY_FIELDS)
        overflowed: list[str] = []
        for batch in batches:
            for number, document in enumerate(batch.documents):
                is_nested = batch.lines[number].rfind(b"{") > 0
                if names := self._overflowing(document, is_nested, limit):
                    overflowed = overflowed or names
                    batch.documents[number] = _with_overflow(document, names)
                    batch.lines[number] = json_line(batch.documents[number])
            yield batch
        if overflowed:
            report(
                f"{file.path}: the index has no room for all its fields, such as "
                f"{overflowed[0]!r}. Their values are searched as {OVERFLOW_FIELD}. To filter by "
                "them, name the file as a source and rebuild."
            )

    def _overflowing(self, document: Document, is_nested: bool, limit: int) -> list[str]:
        """Count the document's new fields as in use, and return those that would pass `limit`."""
        unknown = document.keys() - self._exempt
        if not is_nested:
            unknown -= self._in_use
        overflowing = []
        for name in filter(unknown.__contains__, document) if unknown else ():
            new = set(field_names(document[name], name)) - self._in_use
            if new and len(self._in_use) + len(new) > limit:
                overflowing.append(name)
            else:
                self._in_use |= new
        return overflowing


def _with_overflow(document: Document, names: list[str]) -> Document:
    """A copy in which these fields are lines such as "colour: red" in OVERFLOW_FIELD."""
    kept = dict(document)
    lines = [_as_text(kept.pop(OVERFLOW_FIELD))] if OVERFLOW_FIELD in kept else []
    lines += (f"{name}: {_as_text(kept.pop(name))}" for name in names)
    return kept | {OVERFLOW_FIELD: "\n".join(lines)}


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()
