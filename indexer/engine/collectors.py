"""What is gathered from a query's matches, one segment after another."""

from typing import Protocol

import numpy as np

from indexer.index.columns import Values
from indexer.index.leaf import Leaf
from indexer.kernels.collectors import count_values
from indexer.storage.arrays import Ints, concatenate


class Collector(Protocol):
    def collect(self, leaf: Leaf, rows: Ints) -> None:
        """Take a segment's matches, in no set order. The array is lent for this call only."""


class Matches:
    """The doc_nums of all matches."""

    def __init__(self) -> None:
        self._found: list[Ints] = []

    def collect(self, leaf: Leaf, rows: Ints) -> None:
        self._found.append(rows + np.int64(leaf.base))

    @property
    def doc_nums(self) -> Ints:
        return concatenate(self._found)


class Facet:
    """How many matches have each of a field's values."""

    def __init__(self, values: Values) -> None:
        self._values = values
        self._counts = np.zeros(len(values.distinct), np.int64)

    def collect(self, leaf: Leaf, rows: Ints) -> None:
        count_values.run_as[""](self._values.cells, leaf.base, rows, self._counts)

    def commonest(self, most: int | None) -> dict[object, int]:
        numbers = self._counts.nonzero()[0]
        numbers = numbers[(-self._counts[numbers]).argsort(kind="stable")[:most]]
        shown = self._values.shown(numbers.tolist())
        return dict(zip(shown, self._counts[numbers].tolist(), strict=True))

    def extremes(self) -> list[float]:
        """The lowest and the highest value, or neither."""
        numbers = self._counts.nonzero()[0].tolist()
        return [self._values.distinct[number] for number in numbers[:1] + numbers[-1:]]
