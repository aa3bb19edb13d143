"""Sort a field's values into those that are searched and those that filter, sort and facet.

Each value is judged by itself. What a document is found by therefore never depends on the other
documents, and a field's kind is no more than a vote among its values.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.schema import KINDS, Kind
from indexer.storage.arrays import ArrayFile, Ints, NamedArrays, narrow
from indexer.storage.strings import pack_json, unpack_json
from indexer.values import EXACT_UP_TO, amount_of, looks_numeric, number_of, period_of, readings_of

PROSE, LABEL, NUMBER, DATE = (KINDS.index(kind) for kind in ("prose", "label", "number", "date"))

PROSE_FROM = 65  # characters; a longer value votes for prose
LONGEST_LABEL = 256  # a value up to here still facets, in case the vote goes the other way

# A table often holds ISBNs as numbers. They alone of numbers are searched.
FIRST_ISBN, LAST_ISBN = 978_0000000000, 979_9999999999

# Of these fields' values, what is not searched: else every page of a site would match `html`.
_UNSEARCHED = {"filetype": re.compile(".+"), "filename": re.compile(r"(?i)\.x?html?$")}


class TypedValue(NamedTuple):
    """What a value is taken for."""

    kind: int
    number: float = math.nan
    label: str | None = None
    searched: bool = False


_NOTHING = TypedValue(PROSE)
_LONG_PROSE = TypedValue(PROSE, searched=True)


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
    """Reads each distinct value once, and gives it a code."""

    def __init__(self, field: str, kind: Kind | None) -> None:
        self._kind, self._unsearched = kind, _UNSEARCHED.get(field)
        self._values = [_NOTHING, _LONG_PROSE]  # by code
        self._searched = [False, True]
        self._doc_nums: list[Ints] = []
        self._codes: list[Ints] = []
        # A table for each type, as to Python True and 1 are the same key.
        self._known: dict[type, dict[Any, int]] = defaultdict(dict)

    def add(self, doc_nums: Ints, values: list[Any]) -> tuple[Ints, list[str]]:
        """Take plain values. Returns the documents and the text of those that are searched."""
        known = self._known
        codes = [known[type(value)].get(value) or self._code(value) for value in values]
        self._doc_nums.append(doc_nums.astype(np.uint32))
        self._codes.append(np.array(codes, np.uint32))
        searched = list(map(self._searched.__getitem__, codes))
        if self._unsearched:
            values = [self._unsearched.sub("", str(value)) for value in values]
            searched = [
                wanted and bool(text) for wanted, text in zip(searched, values, strict=True)
            ]
        return doc_nums[np.array(searched, bool)], list(map(str, compress(values, searched)))

    def _code(self, value: str | float) -> int:
        typed = self._read(value)
        if typed is _NOTHING or typed is _LONG_PROSE:
            return self._values.index(typed)
        self._values.append(typed)
        self._searched.append(typed.searched)
        code = self._known[type(value)][value] = len(self._values) - 1
        return code

    def _read(self, value: str | float) -> TypedValue:
        if isinstance(value, bool):
            return TypedValue(LABEL, label=str(value).lower())
        if isinstance(value, str) or self._kind == "label":
            return self._read_text(str(value).strip())
        return TypedValue(
            NUMBER, value, searched=FIRST_ISBN <= value <= LAST_ISBN and type(value) is int
        )

    def _read_text(self, text: str) -> TypedValue:
        if not text:
            return _NOTHING
        if self._kind == "label":
            return TypedValue(LABEL, label=text, searched=True)
        if text.startswith(("http://", "https://")) and " " not in text:
            return _NOTHING
        if len(text) > LONGEST_LABEL:
            return _LONG_PROSE
        declared = self._kind == "number"
        if (declared or looks_numeric(text)) and (number := amount_of(text)) is not None:
            return (
                TypedValue(NUMBER, number) if declared else TypedValue(NUMBER, number, text, True)
            )
        if period := period_of(text):
            if text[:4].isdigit() or (self._kind == "date" and not readings_of(text)):
                return TypedValue(DATE, period[0])
            return TypedValue(DATE, period[0], text, True)  # "August 1914" may well be a name.
        if text[0].isdigit() and readings_of(text):
            return TypedValue(DATE, math.nan, text, True)  # The field's other dates will tell.
        return TypedValue(PROSE if len(text) >= PROSE_FROM else LABEL, label=text, searched=True)

    def arrays(self, field: str, num_rows: int) -> NamedArrays:
        doc_nums, codes = np.concatenate(self._doc_nums), np.concatenate(self._codes)
        doc_nums, codes = doc_nums[codes > 0], codes[codes > 0]
        if not len(codes):
            return {}
        kinds, numbers, labels, _ = zip(*self._values, strict=True)
        floats = np.array(numbers, np.float64)
        large = np.flatnonzero(abs(floats) >= EXACT_UP_TO).tolist()
        one_each = np.array_equal(doc_nums, np.arange(num_rows))
        return {
            f"column.doc_nums/{field}": narrow([] if one_each else doc_nums),
            f"column.codes/{field}": narrow(codes),
            f"column.kinds/{field}": narrow(kinds),
            f"column.numbers/{field}": floats[np.array(kinds) >= NUMBER],
            f"column.large/{field}": pack_json([(code, str(numbers[code])) for code in large]),
            f"column.labels/{field}": pack_json(labels),
        }


class Column:
    """`doc_nums` and `codes` have a row per value, in document order. The rest go by code."""

    def __init__(self, file: ArrayFile, field: str) -> None:
        self._file, self._field = file, field
        self.codes, self.kinds = file[f"column.codes/{field}"], file[f"column.kinds/{field}"]
        listed = file[f"column.doc_nums/{field}"]
        self.doc_nums = listed if len(listed) else np.arange(len(self.codes), dtype=np.uint32)

    def numbers(self) -> NDArray[np.float64 | np.object_]:
        """NaN for what is neither a number nor a date. Python's own, if floats would round any."""
        numbers = np.full(len(self.kinds), np.nan)
        numbers[self.kinds >= NUMBER] = self._file[f"column.numbers/{self._field}"]
        if large := unpack_json(self._file[f"column.large/{self._field}"]):
            numbers = numbers.astype(object)
            for code, text in large:
                numbers[code] = number_of(text)
        return numbers

    def doubtful(self) -> Ints:
        """The codes of the dates that can be read in two ways, such as 01/02/2020."""
        ordered = np.flatnonzero(self.kinds >= NUMBER)
        return ordered[np.isnan(self._file[f"column.numbers/{self._field}"])]

    def labels(self) -> list[str | None]:
        labels: list[str | None] = unpack_json(self._file[f"column.labels/{self._field}"])
        return labels
