"""Recognise a mapping that holds many records, and is not itself one."""

from collections.abc import Collection, Mapping
from typing import Any

from indexer.ingest.records.column_roles import role_of, simplified


def has_prose(item: object, chosen: Collection[str]) -> bool:
    """Whether `item` is a record with a title, a text, or a column that the user named."""
    return isinstance(item, Mapping) and any(
        role_of(name) in ("title", "text") or simplified(name) in map(simplified, chosen)
        for name in map(str, item)
    )


def keyed_records(value: Mapping[Any, Any], chosen: Collection[str]) -> list[Any] | None:
    """The records of {"b1": {"title": …}} or of pandas' {"title": {"0": …}}; else None."""
    if not all(isinstance(item, Mapping) for item in value.values()):
        return None
    if all(has_prose(item, chosen) for item in value.values()):
        return _under_their_keys(value)
    if has_prose(value, chosen):
        rows = dict.fromkeys(row for column in value.values() for row in column)
        return [{name: column.get(row) for name, column in value.items()} for row in rows]
    return None


def records_in(value: Mapping[Any, Any], chosen: Collection[str]) -> list[Any]:
    """The records of a mapping that was given as a source. If no layout fits, it is one record."""
    if records := keyed_records(value, chosen):
        return records
    if _all_alike(value):
        return _under_their_keys(value)
    numbered = all(any(map(str.isdigit, str(key))) for key in value)
    if numbered and not has_prose(value, chosen) and set(map(type, value.values())) == {str}:
        return [{"doc_id": key, "text": text} for key, text in value.items()]
    return [value]


def _all_alike(value: Mapping[Any, Any]) -> bool:
    """Whether it holds several mappings that have a field in common, and nothing else."""
    items = list(value.values())
    if len(items) < 2 or not all(isinstance(item, Mapping) for item in items):
        return False
    return bool(set(items[0]).intersection(*items))


def _under_their_keys(value: Mapping[Any, Any]) -> list[Any]:
    """The mapping's values, each with its key as its id unless it has one."""
    return [
        item if "doc_id" in map(role_of, map(str, item)) else {"doc_id": key, **item}
        for key, item in value.items()
    ]
