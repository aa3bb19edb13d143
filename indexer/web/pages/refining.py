"""Choose the facets, ranges and sort orders to offer beside some results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import indexer
from indexer.index.columns import label_key
from indexer.schema import Kind
from indexer.web.pages.state import HIGH, LOW, VALUE, State

MOST_FIELDS = 8  # of each sort
MOST_VALUES = 7

# Offered first, in this order; the rest follow by name.
_USUAL = ("category", "authors", "keywords", "price", "rating", "year", "date")
_BOOKKEEPING = ("fetched_at", "filename")

# The matches of the page's query under a filter, with some facets.
Matches = Callable[[Mapping[str, Any], Mapping[str, int]], indexer.Results]


@dataclass(frozen=True, slots=True)
class Choice:
    value: str
    count: int | None  # None: chosen, though not among the commonest
    chosen: bool


@dataclass(frozen=True, slots=True)
class Refinements:
    facets: dict[str, list[Choice]]
    ranges: dict[str, tuple[str, str]]  # the lowest and highest value among the matches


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
    wanted = state.filter()
    labels = offered(fields, "label")
    everything = matches(wanted, dict.fromkeys(labels, MOST_VALUES))
    facets = {}
    for field in labels:
        counts = everything.facets[field]
        chosen = [value for name, value in state.pairs if name == VALUE + field]
        if (
            chosen
        ):  # A field's values are alternatives, so its own filter is left out of its counts.
            others = {name: value for name, value in wanted.items() if name != field}
            counts = matches(others, {field: MOST_VALUES}).facets[field]
        if chosen or _narrows(counts, everything.total, field in _USUAL):
            facets[field] = _choices(counts, chosen)
    ranges = {}
    for field in offered(fields, "number", "date"):
        low, high = everything.range_of(field) or ("", "")
        if low != high or state[LOW + field] or state[HIGH + field]:
            ranges[field] = str(low).partition("T")[0], str(high).partition("T")[0]
    return Refinements(facets, ranges)


def _narrows(counts: Mapping[str, int], total: int, usual: bool) -> bool:
    """Not if all matches share the value, nor if most have their own, as with a product code."""
    shared = sum(count > 1 for count in counts.values())
    return any(count < total for count in counts.values()) and (usual or 2 * shared > len(counts))


def _choices(counts: Mapping[str, int], chosen: list[str]) -> list[Choice]:
    unseen = {label_key(value): value for value in chosen}
    choices = [
        Choice(value, count, unseen.pop(label_key(value), None) is not None)
        for value, count in counts.items()
    ]
    return choices + [Choice(value, None, True) for value in unseen.values()]
