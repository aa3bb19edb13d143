"""Find all the documents that meet a condition, as a flag per row."""

from bisect import bisect_left

import numpy as np

from indexer.index.columns import Columns
from indexer.index.snapshot import Snapshot
from indexer.index.vocabulary import Vocabulary
from indexer.query.tree import Range
from indexer.scoring.ranker import Term
from indexer.search.conditions import All, Any, Condition, Labelled, Near, Rows, Without
from indexer.storage.arrays import Array


class Matcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.columns = Columns(snapshot)
        self.vocabulary = Vocabulary(snapshot)

    def mask(self, condition: Condition) -> Array:
        """Only live documents are flagged."""
        if isinstance(condition, All | Without):
            mask = self.snapshot.live.copy()
            for part in condition.parts if isinstance(condition, All) else (condition,):
                if isinstance(part, Without):
                    self._set(mask, part.part, False)
                else:
                    mask &= self.mask(part)
            return mask
        mask = np.zeros(self.snapshot.num_rows, bool)
        self._set(mask, condition, True)
        return mask

    def _set(self, mask: Array, condition: Condition, value: bool) -> None:
        match condition:
            case Any(parts):
                for part in parts:
                    self._set(mask, part, value)
            case Term():
                mask[self.snapshot.postings(condition, condition.field)[0]] = value
            case Near():
                self._set(mask, condition.as_term(), value)
            case Range(field, low, high):
                column = self.columns.numbers[field]
                within = (column.values >= low) & (column.values <= high)
                mask[column.doc_nums.compress(within)] = value
            case Labelled(field):
                if (code := self.label_code(condition)) is not None:
                    labels = self.columns.labels[field]
                    mask[labels.doc_nums.compress(labels.values == code)] = value
            case Rows(start, end):
                mask[start:end][self.snapshot.live[start:end]] = value
            case _:
                mask[self.mask(condition)] = value

    def label_code(self, label: Labelled) -> int | None:
        keys = self.columns.labels[label.field].keys
        at = bisect_left(keys, label.key)
        return at if keys[at : at + 1] == [label.key] else None
