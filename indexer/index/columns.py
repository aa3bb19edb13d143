"""The numbers, dates and labels of a snapshot's live documents."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.analysis import fold
from indexer.index.snapshot import Snapshot
from indexer.kernels.collectors import NO_VALUE, mark_between
from indexer.schema import KINDS, Kind, resolve_field
from indexer.segment.column import DATE, LABEL, NUMBER, PROSE, Column
from indexer.storage.arrays import Floats, Ints, Mask, ascending_set, concatenate, frozen
from indexer.values import period_of, readings_of

_Decoded = NDArray[np.float64 | np.object_]  # numbers, or Python's own numbers or labels
# A segment's doc_nums and their codes; and each code's value, and whether its kind is the field's.
_Coded = tuple[Ints, Ints, _Decoded, Mask]


def label_key(label: str) -> str:
    """Labels that differ only in case, accents or spacing are one label."""
    return " ".join(fold(label).split())


@dataclass(frozen=True, slots=True)
class Values:
    """A field's distinct values, numbered in order, and which of them each document has."""

    distinct: Sequence[Any]  # ascending: numbers, or the keys of labels
    cells: Ints  # see kernels/collectors.py
    spellings: Sequence[str] = ()  # of labels

    def between(self, low: Any, high: Any, open_ends: Sequence[bool] = (False, False)) -> range:
        """The numbers of the values from `low` to `high`."""
        first = (bisect_right if open_ends[0] else bisect_left)(self.distinct, low)
        return range(first, (bisect_left if open_ends[1] else bisect_right)(self.distinct, high))

    def holders(self, value: object, doc_nums: Ints) -> Mask:
        """Which of these documents have the value."""
        numbers, has = self.between(value, value), np.empty(len(doc_nums), bool)
        mark_between.run_as[""](self.cells, numbers.start, numbers.stop, doc_nums, has)
        return has

    def shown(self, numbers: list[int]) -> list[Any]:
        if self.spellings:
            return list(map(self.spellings.__getitem__, numbers))
        return [show_number(self.distinct[number]) for number in numbers]


class Columns:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._values: dict[tuple[str, bool], Values] = {}
        self._sort_keys: dict[str, Ints] = {}

    def _holders(self, field: str) -> Iterator[tuple[Column, Ints, Ints]]:
        """Each segment's column, with the snapshot's doc_num and the code of its live values."""
        snapshot = self._snapshot
        for base, segment in zip(snapshot.bases, snapshot.segments, strict=True):
            if field in segment.column_fields:
                column = segment.column(field)
                doc_nums, codes = column.doc_nums + np.int64(base), column.codes
                if snapshot.num_docs < snapshot.num_rows:
                    live = snapshot.live[doc_nums]
                    doc_nums, codes = doc_nums[live], codes[live]
                yield column, doc_nums, codes

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """The kind of each field that a live document has, or that was declared."""
        snapshot = self._snapshot
        settings = snapshot.commit.settings
        kinds: dict[str, Kind] = dict.fromkeys(snapshot.searched_fields, "prose")
        for field in sorted({field for s in snapshot.segments for field in s.column_fields}):
            votes = np.zeros(len(KINDS))
            for column, _, codes in self._holders(field):
                uses = np.bincount(codes, minlength=len(column.kinds))
                votes += np.bincount(column.kinds, uses, len(KINDS))
            if votes.any():
                kinds[field] = _winner(votes)
        declared = {name: field.kind for name, field in settings.fields.items() if field.kind}
        return {name: kind for name, kind in (kinds | declared).items() if kind != "stored"}

    @cached_property
    def _not_prose(self) -> dict[str, Kind]:
        return {field: kind for field, kind in self.kinds.items() if kind != "prose"}

    def resolve(self, name: Any, purpose: str) -> str:
        return resolve_field(name, self._not_prose, purpose)

    def values(self, field: str, by_year: bool = False) -> Values:
        """With `by_year`, dates are taken as their years."""
        kind = self.kinds.get(field)
        key = field, by_year and kind == "date"
        if key not in self._values:
            self._values[key] = self._labels(field) if kind == "label" else self._numbers(*key)
        return self._values[key]

    def sort_keys(self, sort: str) -> Ints:
        """A key per row for "price" or "-price"; the highest comes first. Of several values the
        first in that order counts, and a document with none comes last."""
        if isinstance(sort, str) and (keys := self._sort_keys.get(sort)) is not None:
            return keys
        descending = isinstance(sort, str) and sort.startswith("-")
        values = self.values(self.resolve(sort[1:] if descending else sort, "sort by"))
        numbers = values.cells[: self._snapshot.num_rows].copy()
        places = -numbers[numbers < NO_VALUE]
        if descending:
            ends = np.flatnonzero(values.cells == NO_VALUE)
            places = ends[ends.searchsorted(places)] - 1
        numbers[numbers < NO_VALUE] = values.cells[places]
        ranks = numbers + 1 if descending else (len(values.distinct) - numbers) * (numbers >= 0)
        if len(self._sort_keys) >= 8:
            self._sort_keys.clear()
        keys = self._sort_keys[sort] = frozen(ranks, np.int32)
        return keys

    def date_order(self, field: str) -> str | None:
        """As the index was told, or as the field's dates such as 28/07/2020 show: dmy or mdy."""
        if told := self._snapshot.commit.settings.reading.get("date_order"):
            return str(told)
        shown = {next(iter(each)) for each in self._readings(field) if len(each) == 1}
        return shown.pop() if len(shown) == 1 else None

    def doubtful_dates(self) -> Iterator[str]:
        """The fields that have a date such as 01/02/2020, and nothing to tell how it is read."""
        segments = self._snapshot.segments
        fields = {f for s in segments for f in s.column_fields if len(s.column(f).doubtful())}
        for field in sorted(fields):
            doubt = any(len(set(each.values())) > 1 for each in self._readings(field))
            if doubt and self.kinds.get(field) == "date" and not self.date_order(field):
                yield field

    def _readings(self, field: str) -> Iterator[dict[str, str]]:
        for column, _, codes in self._holders(field):
            labels = column.labels()
            yield from (readings_of(labels[code] or "") for code in np.unique(codes).tolist())

    def _numbers(self, field: str, by_year: bool) -> Values:
        order = None
        wanted, coded = DATE if self.kinds.get(field) == "date" else NUMBER, []
        for column, doc_nums, codes in self._holders(field):
            numbers, fits = column.numbers(), column.kinds == wanted
            if wanted == DATE:  # Among dates, 2010 is a year.
                numbers = numbers.astype(np.float64)
                years = (column.kinds == NUMBER) & (numbers >= 1000) & (numbers < 3000)
                since_1970 = (numbers[years] - 1970).astype(np.int64).astype("datetime64[Y]")
                numbers[years] = since_1970.astype("datetime64[s]").astype(np.int64)
                fits |= years
                if doubtful := column.doubtful().tolist():
                    order, labels = order or self.date_order(field) or "dmy", column.labels()
                    periods = (period_of(str(labels[code]), order) for code in doubtful)
                    numbers[doubtful] = [period[0] for period in periods if period]
            if by_year:
                moments = np.floor(numbers[fits]).astype("datetime64[s]")
                numbers[fits] = moments.astype("datetime64[Y]").astype(int) + 1970
            coded.append((doc_nums, codes, numbers, fits))
        distinct, cells = self._number(coded)
        return Values(distinct.tolist() if distinct.dtype == object else distinct.data, cells)

    def _labels(self, field: str) -> Values:
        coded, spellings = [], dict[str, str]()
        for column, doc_nums, codes in self._holders(field):
            labels, numbers = column.labels(), column.numbers()
            keys = np.full(len(labels), None)
            for code in np.flatnonzero(np.bincount(codes)).tolist():
                label = labels[code]
                if label is None and column.kinds[code] == NUMBER:  # Among labels, 1984 is a name.
                    label = str(show_number(numbers[code]))
                if label is not None:
                    keys[code] = key = label_key(label)
                    spellings[key] = min(label, spellings.get(key, label))
            coded.append((doc_nums, codes, keys, np.not_equal(keys, np.array(None))))
        distinct, cells = self._number(coded)
        return Values(distinct.tolist(), cells, list(map(spellings.__getitem__, distinct)))

    def _number(self, coded: list[_Coded]) -> tuple[_Decoded, Ints]:
        """The distinct values and the cells."""
        used = [fits & (np.bincount(c, minlength=len(fits)) > 0) for _, c, _, fits in coded]
        every = [values[chosen] for (_, _, values, _), chosen in zip(coded, used, strict=True)]
        distinct, places = np.unique(np.concatenate([np.zeros(0), *every]), return_inverse=True)
        doc_nums, numbers = [], []
        for (own, codes, _, _), chosen in zip(coded, used, strict=True):
            number_of, count = np.full(len(chosen), NO_VALUE, np.int32), np.count_nonzero(chosen)
            number_of[chosen], places = places[:count], places[count:]
            fit = chosen[codes]
            doc_nums.append(own[fit])
            numbers.append(number_of[codes[fit]])
        cells = _cells(concatenate(doc_nums), concatenate(numbers), self._snapshot.num_rows)
        return distinct, frozen(cells, np.int32)


def _cells(doc_nums: Ints, numbers: Ints, num_rows: int) -> Ints:
    """`doc_nums` ascend. A value counts once a document."""
    cells = np.full(num_rows, NO_VALUE, np.int32)
    cells[doc_nums] = numbers
    repeats = np.flatnonzero(doc_nums[1:] == doc_nums[:-1])
    shared = ascending_set(np.append(repeats, repeats + 1))
    pairs = ascending_set(doc_nums[shared] << 32 | numbers[shared])
    owners, firsts = np.unique(pairs >> 32, return_index=True)
    # Two places are left empty, so that no list starts at a place that reads as NO_VALUE.
    cells[owners] = -(num_rows + 2 + firsts + np.arange(len(firsts)))
    lists = np.insert(pairs & 0xFFFFFFFF, firsts[1:], NO_VALUE)
    return np.concatenate([cells, [NO_VALUE] * 2, lists, [NO_VALUE]], dtype=np.int32)


def _winner(votes: Floats) -> Kind:
    if 2 * (votes[NUMBER] + votes[DATE]) >= votes.sum():
        return "date" if votes[DATE] >= votes[NUMBER] else "number"
    return "prose" if votes[PROSE] > votes[LABEL] else "label"


def show_number(number: float) -> int | float:
    return int(number) if float(number).is_integer() else float(number)


def show_date(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().removesuffix("T00:00:00+00:00")
