"""Read `filter=` as a condition. Unlike a query, a filter that makes no sense is an error."""

import json
import math
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from indexer.errors import OptionError
from indexer.index.columns import label_key
from indexer.query import tree
from indexer.query.parser import parse
from indexer.query.ranges import read_range
from indexer.schema import ORDERED_KINDS, Kind
from indexer.search.conditions import EVERYTHING, Condition, Labelled, all_of, any_of
from indexer.search.matching import Matcher
from indexer.search.plan import make_plan
from indexer.search.request import Filter


def read_filter(given: Filter, matcher: Matcher) -> Condition:
    """A query, or a mapping from fields to a value, a list of values or a (low, high) pair."""
    if isinstance(given, str):
        if not given.strip():
            return EVERYTHING
        node = parse(given, lambda: matcher.columns.kinds, strict=True)
        return make_plan(node, matcher).condition
    if not isinstance(given, Mapping):
        raise OptionError('filter takes a query or a mapping, such as {"price": (5, 10)}.')
    return all_of(
        _condition(*matcher.columns.resolve(name, "filter by", prose=True), value, matcher)
        for name, value in given.items()
    )


def _condition(field: str, kind: Kind, value: Any, matcher: Matcher) -> Condition:
    ordered = kind in ORDERED_KINDS
    if ordered and isinstance(value, tuple) and len(value) == 2:
        low, high = ("*" if end in (None, -math.inf, math.inf) else _text(end) for end in value)
        value = f"[{low} TO {high}]"
    if value is None or isinstance(value, Mapping):
        raise OptionError(f"The filter on {field} takes a value or a list of them, not {value!r}.")
    if isinstance(value, Iterable) and not isinstance(value, str):
        return any_of(_condition(field, kind, each, matcher) for each in value)
    if kind == "label":
        return Labelled(field, label_key(_text(value)))
    if not ordered:
        return make_plan(tree.Phrase(_text(value), 0, field), matcher).condition
    if (within := read_range(field, kind, _text(value))) is None:
        raise OptionError(f'{field} takes a {kind} or a range such as "[1 TO 5]", not {value!r}.')
    return within


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    return value.isoformat() if isinstance(value, date) else str(value)
