"""Read `filter=` as a query. Unlike a typed query, a filter that makes no sense is an error."""

import json
import math
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from indexer.errors import OptionError
from indexer.query.lexer import check_length
from indexer.query.parser import parse
from indexer.query.ranges import read_range
from indexer.query.tree import And, Everything, Filtered, Label, Not, Or, Phrase, Query
from indexer.schema import ORDERED_KINDS, Kind, resolve_field

Filter = str | Mapping[str, Any]


def read_filter(given: Filter, fields: Mapping[str, Kind]) -> Query:
    """A query, or a mapping from fields to a value, a list of values or a (low, high) pair."""
    if isinstance(given, str):
        check_length(given)
        return parse(given, lambda: fields, strict=True) if given.strip() else Everything()
    if not isinstance(given, Mapping):
        raise OptionError('filter takes a query or a mapping, such as {"price": (5, 10)}.')
    named = ((resolve_field(name, fields, "filter by"), value) for name, value in given.items())
    conditions = tuple(_condition(field, fields[field], value) for field, value in named)
    return And(conditions) if conditions else Everything()


def _condition(field: str, kind: Kind, value: Any) -> Query:
    ordered = kind in ORDERED_KINDS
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
