"""Count the values of a field over all matches."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from indexer.errors import OptionError
from indexer.index.columns import Columns, show_date, show_number
from indexer.search.request import Facets, check_count
from indexer.storage.arrays import Array


def read_facets(facets: Facets, columns: Columns) -> dict[str, int | None]:
    """Each field, and the most values to give for it."""
    if isinstance(facets, str):
        facets = [facets]
    if not isinstance(facets, Iterable):
        raise OptionError('facets takes field names, or a mapping such as {"authors": 10}.')
    limits = facets.items() if isinstance(facets, Mapping) else [(name, None) for name in facets]
    return {
        columns.resolve(name, "facet by")[0]: None if most is None else check_count(name, most)
        for name, most in limits
    }


def count_values(field: str, most: int | None, matches: Array, columns: Columns) -> dict[Any, int]:
    """Documents per value, the commonest first. Dates are counted by year."""
    if columns.kinds[field] == "label":
        labels = columns.labels[field]
        counts = np.bincount(labels.values.compress(matches.take(labels.doc_nums)))
        return {labels.spellings[code]: int(counts[code]) for code in _commonest(counts, most)}
    column = columns.numbers[field]
    matching = matches[column.doc_nums]
    doc_nums, values = column.doc_nums[matching], column.values[matching]
    if columns.kinds[field] == "date":
        values = np.floor(values).astype("datetime64[s]").astype("datetime64[Y]").astype(int) + 1970
    distinct, codes = np.unique(values, return_inverse=True)
    if (np.diff(doc_nums) == 0).any():  # A value counts once a document.
        codes = np.unique(doc_nums << 32 | codes) & 0xFFFFFFFF
    counts = np.bincount(codes)
    return {show_number(distinct[code]): int(counts[code]) for code in _commonest(counts, most)}


def _commonest(counts: Array, most: int | None) -> list[int]:
    codes = np.flatnonzero(counts)
    commonest: list[int] = codes[np.argsort(-counts[codes], kind="stable")[:most]].tolist()
    return commonest


def value_range(name: str, matches: Array, columns: Columns) -> tuple[Any, Any] | None:
    """The lowest and highest number or date among the matches."""
    field, kind = columns.resolve(name, "find the range of")
    if kind == "label":
        raise OptionError(f"{field} holds labels, and only numbers and dates have a range.")
    column = columns.numbers[field]
    values = column.values[matches[column.doc_nums]]
    show = show_date if kind == "date" else show_number
    return (show(values.min()), show(values.max())) if len(values) else None
