"""Sort a field's values into those that are searched and those that filter, sort and facet.

Each value is judged by itself. What a document is found by therefore never depends on the other
documents, and a field's kind is no more than a vote among its values.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from indexer.memo import Memo
from indexer.schema import KINDS, Kind
from indexer.storage.arrays import Array, ArrayFile, narrow
from indexer.storage.strings import pack_json, unpack_json
from indexer.values import amount_of, looks_numeric, period_of

PROSE, LABEL, NUMBER, DATE = (KINDS.index(kind) for kind in ("prose", "label", "number", "date"))

PROSE_FROM = 65  # characters; a longer value votes for prose
LONGEST_LABEL = 256  # a value up to here still facets, in case the vote goes the other way

# A table often holds ISBNs as numbers. They alone of numbers are searched.
FIRST_ISBN, LAST_ISBN = 978_0000000000, 979_9999999999

# A value's kind, its number (or NaN), its label's code (or 0), and whether it is searched.
Reading = tuple[int, float, int, bool]


def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The plain values inside lists and objects; `{"a": {"b": 1}}` has the field `a.b`."""
    stack = [(name, value)]
    while stack:
        name, value = stack.pop()
        if isinstance(value, dict):
            stack += [(f"{name}.{key}", inner) for key, inner in reversed(value.items())]
        elif isinstance(value, list):
            stack += [(name, inner) for inner in reversed(value)]
        elif value is not None:
            yield name, value


class ColumnWriter:
    def __init__(self, kind: Kind | None) -> None:
        self._kind = kind
        self._codes: dict[str, int] = {}
        self._doc_nums: list[int] = []
        self._readings: list[Reading] = []
        self._short: Memo[str, Reading | None] = Memo(self._read_text, 10_000)

    def add(self, doc_num: int, value: str | float) -> str | None:
        """Take a value. Returns the text to search in it, if any."""
        if self._kind == "prose":
            return str(value)
        reading: Reading | None
        if isinstance(value, str):
            reading = self._short[value] if len(value) <= LONGEST_LABEL else self._read_text(value)
        elif isinstance(value, bool):
            reading = LABEL, math.nan, self._code(str(value).lower()), False
        elif self._kind == "label":
            reading = self._short[str(value)]
        elif FIRST_ISBN <= value <= LAST_ISBN and isinstance(value, int):
            reading = NUMBER, value, 0, True
        else:
            reading = NUMBER, value, 0, False
        if reading is None:
            return None
        self._doc_nums.append(doc_num)
        self._readings.append(reading)
        return str(value) if reading[3] else None

    def _read_text(self, text: str) -> Reading | None:
        text = text.strip()
        if not text:
            return None
        if self._kind == "label":
            return LABEL, math.nan, self._code(text), True
        if text.startswith(("http://", "https://")) and " " not in text:
            return None
        if len(text) > LONGEST_LABEL:
            return PROSE, math.nan, 0, True
        declared = self._kind == "number"
        if (declared or looks_numeric(text)) and (number := amount_of(text)) is not None:
            return NUMBER, number, 0 if declared else self._code(text), not declared
        if period := period_of(text):
            if self._kind == "date" or text[:4].isdigit():
                return DATE, period[0], 0, False
            return DATE, period[0], self._code(text), True  # "August 1914" may well be a name.
        return PROSE if len(text) >= PROSE_FROM else LABEL, math.nan, self._code(text), True

    def _code(self, label: str) -> int:
        return self._codes.setdefault(label, len(self._codes) + 1)

    def arrays(self, field: str) -> dict[str, Array]:
        if not self._readings:
            return {}
        kinds, numbers, codes, _ = np.array(self._readings, np.float64).T
        return {
            f"column.doc_nums/{field}": narrow(self._doc_nums),
            f"column.kinds/{field}": narrow(kinds),
            f"column.numbers/{field}": numbers[kinds >= NUMBER],
            f"column.codes/{field}": narrow(codes),
            f"column.labels/{field}": pack_json(list(self._codes)),
        }


@dataclass(frozen=True, slots=True)
class Column:
    """A row per value, in document order."""

    doc_nums: Array
    kinds: Array
    numbers: Array  # NaN where the value is neither a number nor a date
    codes: Array  # from 1, into the labels; 0 where the value has no label


def read_column(file: ArrayFile, field: str) -> Column:
    kinds = file[f"column.kinds/{field}"]
    numbers = np.full(len(kinds), np.nan)
    numbers[kinds >= NUMBER] = file[f"column.numbers/{field}"]
    return Column(file[f"column.doc_nums/{field}"], kinds, numbers, file[f"column.codes/{field}"])


def read_labels(file: ArrayFile, field: str) -> list[str]:
    labels: list[str] = unpack_json(file[f"column.labels/{field}"])
    return labels
