"""Read `filter=` as a query. Unlike a typed query, a filter that makes no sense is an error."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import Any

from indexer.errors import OptionError
from indexer.query.lexer import check_length
from indexer.query.parser import parse
from indexer.query.ranges import read_range
from indexer.query.tree import (
    And,
    Documents,
    Everything,
    Filtered,
    Label,
    Not,
    Or,
    Phrase,
    Query,
    Text,
    rewrite,
)
from indexer.schema import ORDERED_KINDS, Kind, resolve_field

Filter = str | Mapping[str, Any]
ID = "doc_id"


def read_filter(
    given: Filter, fields: Mapping[str, Kind], find: Callable[[str], int | None]
) -> Query:
    """A query, or a mapping from fields to a value, a list of values or a range.

    A range is {"min": low, "max": high}, or a (low, high) pair. `find` gives a doc_id's doc_num.
    """

    def documents(doc_ids: Any) -> Query:
        several = isinstance(doc_ids, Iterable) and not isinstance(doc_ids, str)
        found = {find(str(each)) for each in (doc_ids if several else [doc_ids])}
        doc_nums = tuple(sorted(each for each in found if each is not None))
        return Documents(doc_nums) if doc_nums else Not(Everything())

    def resolved(node: Query) -> Query:
        if isinstance(node, Not):
            return Not(rewrite(node.part, resolved))
        return documents(node.text) if isinstance(node, Text) and node.field == ID else node

    if isinstance(given, str):
        check_length(given)
        if f"{ID}:" in given:
            return rewrite(parse(given, lambda: {**fields, ID: "label"}, strict=True), resolved)
        return parse(given, lambda: fields, strict=True) if given.strip() else Everything()
    if not isinstance(given, Mapping):
        raise OptionError('filter takes a query or a mapping, such as {"price": (5, 10)}.')
    named = ((resolve_field(n, fields, "filter by"), v) for n, v in given.items() if n != ID)
    conditions = tuple(_condition(field, fields[field], value) for field, value in named)
    conditions += (documents(given[ID]),) if ID in given else ()
    return And(conditions) if conditions else Everything()


def _condition(field: str, kind: Kind, value: Any) -> Query:
    ordered = kind in ORDERED_KINDS
    if ordered and isinstance(value, Mapping) and value.keys() <= {"min", "max"}:
        value = value.get("min"), value.get("max")
    if ordered and isinstance(value, tuple) and len(value) == 2:
        low, high = ("*" if end in (None, -math.inf, math.inf) else _text(end) for end in value)
        value = f"[{low} TO {high}]"
    if value is None or isinstance(value, Mapping):
        raise OptionError(f"The filter on {field} takes a value or a list of them, not {value!r}.")
    if isinstance(value, Iterable) and not isinstance(value, str):
        conditions = tuple(_condition(field, kind, each) for each in value)
        return Or(conditions) if conditions else Not(Everything())
    if kind == "label":
        return Label(field, _text(value))
    if not ordered:  # On its own, so that a value with no words in it matches nothing.
        return Filtered(Everything(), Phrase(_text(value), 0, field))
    if (within := read_range(field, kind, _text(value))) is None:
        raise OptionError(f'{field} takes a {kind} or a range such as "[1 TO 5]", not {value!r}.')
    return within


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    return value.isoformat() if isinstance(value, date) else str(value)
