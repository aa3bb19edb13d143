"""Choose the facets, ranges and sort orders to offer beside some results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import indexer
from indexer.index.columns import label_key
from indexer.schema import Kind
from indexer.values import number_of
from indexer.web.pages.state import HIGH, LOW, MORE, VALUE, State

MOST_FIELDS = 8  # of each sort
FIRST_VALUES = 7
MORE_VALUES = 50  # at each asking, or as many again as are shown

# Offered first, in this order; the rest follow by name.
_USUAL = ("category", "authors", "keywords", "price", "rating", "year", "date")
_BOOKKEEPING = ("fetched_at", "filename")

# The matches of the page's query under a filter, with some facets.
Matches = Callable[[Mapping[str, Any], Mapping[str, int]], indexer.Results]


@dataclass(frozen=True, slots=True)
class Choice:
    value: str
    count: int
    chosen: bool


@dataclass(frozen=True, slots=True)
class Refinements:
    facets: dict[str, list[Choice]]
    ranges: dict[str, tuple[str, str]]  # the lowest and highest value among the matches
    more: dict[str, int]  # of each facet that has more values, how many to show next
    unreadable: list[str]  # the names of range boxes


def offered(fields: Mapping[str, Kind], *kinds: Kind) -> list[str]:
    names = [name for name, kind in fields.items() if kind in kinds and name not in _BOOKKEEPING]
    return list(dict.fromkeys([name for name in _USUAL if name in names] + names))[:MOST_FIELDS]


def sort_orders(fields: Mapping[str, Kind]) -> dict[str, str]:
    """The end of its field that each `sort` starts from."""
    orders = {}
    for field in offered(fields, "number", "date"):
        dated = fields[field] == "date" or field == "year"
        orders[f"-{field}"], orders[field] = (
            ("newest", "oldest") if dated else ("highest", "lowest")
        )
    return orders


def refine(state: State, fields: Mapping[str, Kind], matches: Matches) -> Refinements:
    wanted = state.filter(fields)
    shown = {field: _number_shown(state, field) for field in offered(fields, "label")}
    # One value more than is shown tells whether there are more.
    everything = matches(wanted, {field: most + 1 for field, most in shown.items()})
    facets, more = {}, {}
    for field, most in shown.items():
        counts = everything.facets[field]
        chosen = [value for name, value in state.pairs if name == VALUE + field]
        # A field's values are alternatives, so its own filter is left out of its counts.
        others = {name: value for name, value in wanted.items() if name != field}
        if chosen:
            counts = matches(others, {field: most + 1}).facets[field]
        if len(counts) > most:
            counts, more[field] = dict(islice(counts.items(), most)), max(MORE_VALUES, 2 * most)
        if chosen or state[MORE + field] or _narrows(counts, everything.total, field in _USUAL):
            unseen = {label_key(value): value for value in chosen}
            facets[field] = [
                Choice(value, count, unseen.pop(label_key(value), None) is not None)
                for value, count in counts.items()
            ] + [
                Choice(value, matches(others | {field: [value]}, {}).total, True)
                for value in unseen.values()
            ]
    ranges = {}
    for field in offered(fields, "number", "date"):
        low, high = everything.range_of(field) or ("", "")
        if low != high or state[LOW + field] or state[HIGH + field]:
            ranges[field] = str(low).partition("T")[0], str(high).partition("T")[0]
    return Refinements(facets, ranges, more, state.unreadable(fields))


def _number_shown(state: State, field: str) -> int:
    return int(min(max(number_of(state[MORE + field]) or 0, FIRST_VALUES), 10**6))


def _narrows(counts: Mapping[str, int], total: int, usual: bool) -> bool:
    """Not if all matches share the value, nor if most have their own, as with a product code."""
    shared = sum(count > 1 for count in counts.values())
    return any(count < total for count in counts.values()) and (usual or 2 * shared > len(counts))
