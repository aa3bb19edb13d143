"""The numbers, dates and labels of a snapshot's live documents."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from indexer.analysis import fold
from indexer.errors import OptionError
from indexer.index.snapshot import Snapshot, concatenate
from indexer.memo import Memo
from indexer.query.lexer import find_field
from indexer.schema import KINDS, Kind
from indexer.segment import Segment
from indexer.segment.columns import DATE, LABEL, NUMBER, PROSE, read_column, read_labels
from indexer.storage.arrays import Array


def label_key(label: str) -> str:
    """Labels that differ only in case, accents or spacing are one label."""
    return " ".join(fold(label).split())


@dataclass(frozen=True, slots=True)
class Values:
    """A row per value, in document order."""

    doc_nums: Array
    values: Array


@dataclass(frozen=True, slots=True)
class Labels(Values):
    """Here `values` are places in the sorted `keys`."""

    keys: list[str]
    spellings: list[str]


class Columns:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.numbers: Memo[str, Values] = Memo(self._numbers)
        self.labels: Memo[str, Labels] = Memo(self._labels)
        self._sort_keys = Memo(self._sort_key, 8)

    def _holders(self, field: str) -> list[tuple[int, Segment]]:
        pairs = zip(self._snapshot.bases, self._snapshot.segments, strict=True)
        return [(base, segment) for base, segment in pairs if field in segment.column_fields]

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """The kind of each field that a live document has, or that was declared."""
        snapshot = self._snapshot
        settings = snapshot.commit.settings
        kinds: dict[str, Kind] = dict.fromkeys(snapshot.searched_fields, "prose")
        for field in sorted({field for s in snapshot.segments for field in s.column_fields}):
            votes = np.zeros(len(KINDS), np.int64)
            for base, segment in self._holders(field):
                live = snapshot.live[base:][segment.arrays[f"column.doc_nums/{field}"]]
                cast = segment.arrays[f"column.kinds/{field}"][live]
                votes += np.bincount(cast, minlength=len(KINDS))
            if votes.any():
                kinds[field] = _winner(votes)
        declared = {name: field.kind for name, field in settings.fields.items() if field.kind}
        return {name: kind for name, kind in (kinds | declared).items() if kind != "stored"}

    def resolve(self, name: str, purpose: str, *, prose: bool = False) -> tuple[str, Kind]:
        """The field that the user means, or an error that lists those fit for the purpose."""
        fit = {field: kind for field, kind in self.kinds.items() if prose or kind != "prose"}
        if isinstance(name, str) and (field := find_field(name, fit)) is not None:
            return field, fit[field]
        raise OptionError(
            f"Cannot {purpose} {name!r}. The fields that allow it are: {', '.join(fit) or 'none'}."
        )

    def sort_key(self, sort: str) -> Array:
        """A key per row for "price" or "-price". Of several values the first in that order
        counts, and a document with none comes last."""
        descending = isinstance(sort, str) and sort.startswith("-")
        field, _ = self.resolve(sort[1:] if descending else sort, "sort by")
        return self._sort_keys[field, descending]

    def _sort_key(self, order: tuple[str, bool]) -> Array:
        field, descending = order
        column = self.labels[field] if self.kinds[field] == "label" else self.numbers[field]
        key = np.full(self._snapshot.num_rows, np.inf)
        np.minimum.at(key, column.doc_nums, column.values * (-1.0 if descending else 1.0))
        return key

    def _numbers(self, field: str) -> Values:
        wanted = DATE if self.kinds.get(field) == "date" else NUMBER
        doc_nums, values = [], []
        for base, segment in self._holders(field):
            column = read_column(segment.file, field)
            numbers, fits = column.numbers, column.kinds == wanted
            if wanted == DATE:  # Among dates, 2010 is a year.
                years = (column.kinds == NUMBER) & (numbers >= 1000) & (numbers < 3000)
                since_1970 = (numbers[years] - 1970).astype(np.int64).astype("datetime64[Y]")
                numbers[years] = since_1970.astype("datetime64[s]").astype(np.int64)
                fits |= years
            fits &= self._snapshot.live[base:][column.doc_nums]
            doc_nums.append(column.doc_nums[fits].astype(np.int64) + base)
            values.append(numbers[fits])
        return Values(concatenate(doc_nums), concatenate(values, np.float64))

    def _labels(self, field: str) -> Labels:
        names: list[str] = []
        doc_nums, codes = [], []
        for base, segment in self._holders(field):
            column = read_column(segment.file, field)
            own, labels = column.codes.astype(np.int64), read_labels(segment.file, field)
            # Among labels, 1984 is a name.
            for row in np.flatnonzero((own == 0) & (column.kinds == NUMBER)).tolist():
                labels.append(str(show_number(column.numbers[row])))
                own[row] = len(labels)
            fits = (own > 0) & self._snapshot.live[base:][column.doc_nums]
            doc_nums.append(column.doc_nums[fits].astype(np.int64) + base)
            codes.append(own[fits] - 1 + len(names))
            names += labels
        used, places = np.unique(concatenate(codes), return_inverse=True)
        names = [names[code] for code in used.tolist()]
        name_keys = list(map(label_key, names))
        spellings = dict(sorted(zip(name_keys, names, strict=True), reverse=True))
        keys = sorted(spellings)
        place_of = {key: place for place, key in enumerate(keys)}
        values = np.array([place_of[key] for key in name_keys], np.int64)[places]
        pairs = np.unique(concatenate(doc_nums) << 32 | values)  # A label counts once a document.
        return Labels(pairs >> 32, pairs & 0xFFFFFFFF, keys, [spellings[key] for key in keys])


def _winner(votes: Array) -> Kind:
    if 2 * (votes[NUMBER] + votes[DATE]) >= votes.sum():
        return "date" if votes[DATE] >= votes[NUMBER] else "number"
    return "prose" if votes[PROSE] > votes[LABEL] else "label"


def show_number(number: float) -> int | float:
    return int(number) if float(number).is_integer() else float(number)


def show_date(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().removesuffix("T00:00:00+00:00")
