"""Make a document of a record."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache, partial
from itertools import repeat
from typing import Any

import orjson

from bookcrawler.extraction import doc_id_of
from bookcrawler.versions import instant
from indexer.ingest.reader_types import InvalidRecordError
from indexer.ingest.records.column_roles import IdKind, id_column, renames, simplified
from indexer.schema import Document


class Normaliser:
    """Gives plain JSON records our field names, an id, and the types that a Document promises."""

    def __init__(self, columns: Mapping[str, str]) -> None:
        self._columns = columns
        self._renames: dict[tuple[str, ...], dict[str, str]] = {}
        self._id_column = lru_cache(10_000)(partial(id_column, chosen=columns))

    def document(self, record: object) -> Document:
        """Raises InvalidRecordError if the record cannot be a document."""
        if not isinstance(record, dict):
            raise InvalidRecordError(f"a record is an object with fields, not {short_repr(record)}")
        names = self._renames_for(tuple(record))
        document: Document = {names.get(name) or name: value for name, value in record.items()}
        for name, convert in _CONVERTERS.items():
            if name in document and (value := document[name]) is not None:
                document[name] = convert(value)
        if blank := [name for name in _CONVERTERS if document.get(name, "") is None]:
            # The next of the usual names stands in, as it does when the field is left out.
            rest = {name: value for name, value in document.items() if name not in blank}
            return _DEFAULT.document(rest)
        return document if "doc_id" in document else {"doc_id": _new_id(document), **document}

    def id_kind(self, record: dict[str, Any], document: Document) -> IdKind:
        """Where the id of `document`, which was made of `record`, comes from."""
        name, kind = self._id_column(tuple(record))
        if (value := record.get(name)) is not None and _doc_id(value):
            return kind
        if "url" in document and document["doc_id"] == doc_id_of(document["url"]):
            return "url"
        return "local" if "id" in map(simplified, record) else "content"

    def all_documents(self, records: list[Any]) -> bool:
        """Whether all of `records` are documents as they stand. Every loop here runs in C."""
        if set(map(type, records)) != {dict}:
            return False
        shapes = set(map(tuple, records))
        if any("doc_id" not in shape or self._renames_for(shape) for shape in shapes):
            return False

        def column(name: str, default: str) -> list[Any]:
            return list(map(dict.get, records, repeat(name), repeat(default)))

        try:
            for name in ("doc_id", "url", "title"):
                labels = column(name, "-")
                if list(map(str.strip, labels)) != labels or (name != "title" and not all(labels)):
                    return False
            if any("fetched_at" in shape for shape in shapes):
                stamps = set(column("fetched_at", "2000-01-01T00:00:00Z"))
                if not all(map(_is_utc, stamps)):
                    return False
        except (TypeError, ValueError):
            return False
        return set(map(type, column("text", ""))) == {str}

    def _renames_for(self, names: tuple[str, ...]) -> dict[str, str]:
        if names not in self._renames:
            if len(self._renames) > 10_000:
                self._renames.clear()
            self._renames[names] = renames(names, self._columns)
        return self._renames[names]


def content_id(content: bytes) -> str:
    # Longer than a URL's id, so that tens of millions of rows are unlikely to share one.
    return hashlib.sha1(content, usedforsecurity=False).hexdigest()[:16]


def record_id(record: Mapping[str, Any]) -> str:
    """An id made from a record's content, whatever the order of its fields."""
    return content_id(orjson.dumps(record, option=orjson.OPT_SORT_KEYS))


def _new_id(document: Document) -> str:
    if "url" in document:
        return doc_id_of(document["url"])
    if not document:
        raise InvalidRecordError("the record is empty")
    if document.keys() <= {"deleted", "fetched_at"}:
        raise InvalidRecordError("a deletion needs a doc_id or a url")
    return record_id(document)


def _doc_id(value: object) -> str | None:
    match value:
        case str():
            return value.strip() or None
        case int() if not isinstance(value, bool):
            return str(value)
        case float() if abs(value) < 2**53:
            return str(value).removesuffix(".0")
        case {"$oid": str(object_id)}:  # as MongoDB exports one
            return object_id
    raise InvalidRecordError(
        f"{short_repr(value)} cannot be an id, which is a string or a short number"
    )


def _text(value: object) -> str:
    match value:
        case str():
            return value
        case dict():
            return _text([item for item in value.values() if not isinstance(item, bool)])
        case list():
            return "\n".join(_text(item) for item in value if item is not None)
    return str(value).removesuffix(".0")


def _url(value: object) -> str | None:
    return _text(value).strip().partition("\n")[0] or None


def _fetched_at(value: Any) -> str | None:
    try:
        if isinstance(value, str) and (not value.strip() or _is_utc(value)):
            return value.strip() or None
        moment = instant(value)
    except (TypeError, ValueError, OverflowError, OSError):
        raise InvalidRecordError(
            f"fetched_at is {short_repr(value)}, not a time such as 2024-01-31T09:30:00Z"
        ) from None
    return moment.isoformat().replace("+00:00", "Z")


def _is_utc(stamp: str) -> bool:
    return stamp[10:11] == "T" and stamp[-1] == "Z" and bool(datetime.fromisoformat(stamp))


def short_repr(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 40 else f"{text[:39]}…"


_CONVERTERS = {
    "doc_id": _doc_id,
    "url": _url,
    "title": lambda value: _text(value).strip(),
    "text": _text,
    "fetched_at": _fetched_at,
}
_DEFAULT = Normaliser({})
