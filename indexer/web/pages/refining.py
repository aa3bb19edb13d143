"""Choose the facets, ranges and sort orders to offer beside some results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import indexer
from indexer.index.columns import label_key
from indexer.schema import Kind
from indexer.values import number_of
from indexer.web.pages.state import HIGH, LOW, MORE, VALUE, SearchState

MAX_FIELDS = 8  # for facets, and as many for ranges
FIRST_VALUES = 7  # of a facet
MORE_VALUES = 50  # after "Show more", which from then on doubles them

# Offered first, in this order; the rest follow by name.
_FAMILIAR_FIELDS = ("category", "authors", "keywords", "price", "rating", "year", "date")
_HIDDEN_FIELDS = ("fetched_at", "filename")

# Runs the page's query for its counts alone, given a filter and the facets to count.
CountMatches = Callable[[Mapping[str, Any], Mapping[str, int]], indexer.Results]


@dataclass(frozen=True, slots=True)
class FacetValue:
    value: str
    count: int
    chosen: bool


@dataclass(frozen=True, slots=True)
class Refinements:
    facets: dict[str, list[FacetValue]]
    ranges: dict[str, tuple[str, str]]  # the lowest and highest value among the matches
    more: dict[str, int]  # of each facet that has more values, how many to show next
    unreadable: list[str]  # the names of range boxes


def offered(fields: Mapping[str, Kind], *kinds: Kind) -> list[str]:
    names = [name for name, kind in fields.items() if kind in kinds and name not in _HIDDEN_FIELDS]
    return list(dict.fromkeys([name for name in _FAMILIAR_FIELDS if name in names] + names))[
        :MAX_FIELDS
    ]


def sort_orders(fields: Mapping[str, Kind]) -> dict[str, str]:
    """Each value of `sort` that is offered, with the word for what it puts first."""
    orders = {}
    for field in offered(fields, "number", "date"):
        dated = fields[field] == "date" or field == "year"
        orders[f"-{field}"] = "newest" if dated else "highest"
        orders[field] = "oldest" if dated else "lowest"
    return orders


def refine(state: SearchState, fields: Mapping[str, Kind], matches: CountMatches) -> Refinements:
    filters = state.filter(fields)
    shown = {field: _number_shown(state, field) for field in offered(fields, "label")}
    # One value more than is shown tells whether there are more.
    everything = matches(filters, {field: most + 1 for field, most in shown.items()})
    facets: dict[str, list[FacetValue]] = {}
    more: dict[str, int] = {}
    for field, most in shown.items():
        counts = everything.facets[field]
        chosen = [value for name, value in state.pairs if name == VALUE + field]
        # A field's values are alternatives, so its own filter is left out of its counts.
        others = {name: value for name, value in filters.items() if name != field}
        if chosen:
            counts = matches(others, {field: most + 1}).facets[field]
        if len(counts) > most:
            counts = dict(islice(counts.items(), most))
            more[field] = max(MORE_VALUES, 2 * most)
        if (
            chosen
            or state[MORE + field]
            or _narrows(counts, everything.total, field in _FAMILIAR_FIELDS)
        ):
            ticked = {label_key(value): value for value in chosen}
            counted = set(map(label_key, counts))
            facets[field] = [
                FacetValue(value, count, label_key(value) in ticked)
                for value, count in counts.items()
            ]
            facets[field] += (  # A ticked value is shown even if it is not among the commonest.
                FacetValue(value, matches(others | {field: [value]}, {}).total, True)
                for key, value in ticked.items()
                if key not in counted
            )
    ranges = {}
    for field in offered(fields, "number", "date"):
        low, high = everything.range_of(field) or ("", "")
        if low != high or state[LOW + field] or state[HIGH + field]:
            ranges[field] = str(low).partition("T")[0], str(high).partition("T")[0]
    return Refinements(facets, ranges, more, state.unreadable(fields))


def _number_shown(state: SearchState, field: str) -> int:
    return int(min(max(number_of(state[MORE + field]) or 0, FIRST_VALUES), 10**6))


def _narrows(counts: Mapping[str, int], total: int, is_familiar: bool) -> bool:
    """Whether a facet is worth showing.

    It is not if all matches share a value, nor if most have their own, as with a product code.
    """
    mostly_shared = 2 * sum(count > 1 for count in counts.values()) > len(counts)
    return any(count < total for count in counts.values()) and (is_familiar or mostly_shared)
