"""The second stage of `auto`: bonuses for the best documents of the first.

Bonuses are never negative and the window has a fixed size, so pages follow on from each other.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from indexer.analysis import is_stop
from indexer.analysis.titles import title_key
from indexer.kernels.clauses import ROW
from indexer.kernels.rescore import CLOSENESS, EARLIER, SCORE, TITLE, rescore
from indexer.memo import Memo
from indexer.scoring import Auto
from indexer.scoring.ranker import Term
from indexer.search.explanation import Explanation
from indexer.search.ordering import Ranking
from indexer.search.traversal import Traversal
from indexer.storage.arrays import Array

WINDOW = 30

_NO_NOTES = np.zeros(0)


class Rescorer:
    def __init__(self, traversal: Traversal, ranker: Auto) -> None:
        self._traversal, self._ranker, self._snapshot = traversal, ranker, traversal.snapshot
        self._segments = [
            (
                Memo(partial(self._row, number)),
                segment.postings,
                segment.shift,
                *self._snapshot.id_table,
                segment.positions,
                segment.arrays["marks"],
                segment.title_keys,
                self._snapshot.bases[number],
                number == len(self._snapshot.segments) - 1,
            )
            for number, segment in enumerate(self._snapshot.segments)
        ]

    def _row(self, number: int, term: str) -> bytes:
        clause = self._ranker.pair_clause(Term(term), self._snapshot)
        return self._traversal.row(clause, number, required=not is_stop(term))

    def rescore(
        self, window: Ranking, text: str, terms: list[str], notes: Array = _NO_NOTES
    ) -> None:
        """Raise the scores in place, and sort again. `terms` are those of `text`, in order."""
        if not len(window):
            return
        key, bonus = title_key(text), self._ranker.whole_title
        for rows_of, *arrays in self._segments:
            rows = np.frombuffer(b"".join(map(rows_of.__getitem__, terms)))
            rescore.run(rows, self._traversal.sizes.flat, *arrays, key, bonus, notes, window)

    def explain(
        self, doc_num: int, score: float, text: str, terms: list[str]
    ) -> Iterator[Explanation]:
        """The bonuses of a document in the window, given its score from the first stage."""
        notes = np.zeros((len(terms) + 1, ROW))
        self.rescore(np.array([score, doc_num]), text, terms, notes.reshape(-1))
        pairs = [
            Explanation(
                f"{terms[int(note[EARLIER]) // ROW]} … {term}",
                note[SCORE],
                {"closeness": note[CLOSENESS]},
            )
            for term, note in zip(terms, notes.tolist(), strict=False)
            if note[SCORE]
        ]
        if pairs:
            yield Explanation.total("proximity", pairs)
        if bonus := float(notes[0, TITLE]):
            yield Explanation(
                "the query is the title", bonus, {"field": "title", "weight": bonus / score}
            )
