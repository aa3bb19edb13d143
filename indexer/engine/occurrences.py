"""Find a query's words in documents, and mark them in the stored text."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from indexer.analysis.stopwords import FUNCTION_WORDS
from indexer.analysis.tokenizer import Form
from indexer.engine.program import Program
from indexer.kernels.occurrences import (
    CODE_BITS,
    MOST_TERMS,
    SPAN,
    densest,
    gather,
    locate,
    term_of,
)
from indexer.scoring.bm25 import idf
from indexer.scoring.ranker import QueryTerm
from indexer.segment.chunks import LOWER, ROLES
from indexer.storage.arrays import Array

Marks = list[tuple[int, int]]  # where each starts and ends, in order and none overlapping

LIGHT = 0.2  # the weight of a function word, and of a part of a word that the index has whole


class Occurrences:
    """Of a program's words and phrases, wherever they are: `title:whale` is marked in text too."""

    def __init__(self, program: Program) -> None:
        self._program, self._snapshot = program, program.collection
        words = [term for term in program.terms if not term.quoted]
        self.terms = (program.phrases + words)[:MOST_TERMS]
        self.weights = list(map(self._weight, self.terms))
        self._nodes = array("q", [term.node for term in self.terms])
        self._tables: dict[tuple[int, str | None], array[int]] = {}

    def _weight(self, term: QueryTerm) -> float:
        if term.words:
            return sum(map(self._weight, term.words))
        doc_freq = self._program.doc_freqs[self._program.row(term, term.field)]
        weight = term.boost * idf(self._snapshot.num_docs, doc_freq)
        is_spare = term.whole and self._program.doc_freqs[self._program.row(term.whole, term.field)]
        return weight * LIGHT if is_spare or term.form in FUNCTION_WORDS else weight

    @cached_property
    def _by_place(self) -> tuple[Array, Array]:
        """How far each term stands for each of the query's places, and each place's weight."""
        size = max((term.place + term.width for term in self.terms), default=0)
        stands_for, weights = np.zeros((len(self.terms), size)), [0.0] * size
        for number, (term, weight) in enumerate(zip(self.terms, self.weights, strict=True)):
            stands_for[number, term.place : term.place + term.width] = 1
            if self._program.doc_freqs[self._program.row(term, term.field)]:
                for place in range(term.place, term.place + term.width):
                    weights[place] = max(weights[place], weight / term.width)
        return stands_for, np.array(weights)

    @property
    def total_weight(self) -> float:
        return float(self._by_place[1].sum())

    def coverage(self, freqs: Array) -> Array:
        """For each row of the terms' frequencies, the share of the query's weight that it has."""
        stands_for, weights = self._by_place
        has = (freqs @ stands_for) > 0
        shares: Array = (has * weights).sum(axis=1) / (weights.sum() or 1)
        return shares

    def find(self, segment: int, rows: Sequence[int], field: str | None = None) -> Array:
        """In `text`, or in another field, in order. See kernels/occurrences.py."""
        leaf, program = self._snapshot.leaves[segment], self._program
        if (table := self._tables.get((segment, field))) is None:
            table = self._tables[segment, field] = program.table_in(leaf, field)
        cursors, doc_nums = np.empty(len(program.nodes), np.int64), array("q", rows)
        room, count = 0, 256 * len(rows)
        while count > room:
            found = np.empty(room := count, np.int64)
            count = gather.run_as[leaf.variant](
                leaf.view, program.nodes, table, self._nodes, doc_nums, not field, cursors, found
            )
        found = found[:count]
        found.sort()
        return found

    def densest(self, found: Array, start: int, end: int, reach: int) -> int:
        """Where the best window of some sorted occurrences begins, or -1."""
        weights = array("q", [int(1000 * weight) + 1 for weight in self.weights])
        counts = array("q", bytes(8 * len(weights)))
        return int(densest.run_as[""](found, weights, start, end, reach, counts))

    def place(self, segment: int, text: str, position: int, found: Array) -> tuple[Array, Array]:
        """Those of some sorted occurrences that are in a text which begins at `position`, now by
        their characters; and a span for each. `found` is used up."""
        if position:
            found = found[found.searchsorted(position << CODE_BITS) :]
        found = found[: 2 * len(text)]
        spans = np.empty(SPAN * len(found), np.int64)
        odd_widths = self._snapshot.segments[segment].arrays["odd_widths"]
        count = locate.run_as[""](text.encode(), position, LOWER, ROLES, odd_widths, found, spans)
        return found[:count], spans[: SPAN * count]

    @staticmethod
    def within(found: Array, spans: Array, start: int, end: int) -> Array:
        """The spans of the placed occurrences that may lie between two characters."""
        keys, slack = found.data, 50  # In a long chunk, an occurrence's place is an estimate.
        first = bisect_left(keys, (start - slack) << CODE_BITS)
        return spans[SPAN * first : SPAN * bisect_left(keys, (end + slack) << CODE_BITS)]

    def weigh(self, found: Array) -> float:
        """The weight of the distinct terms among some occurrences."""
        return sum(self.weights[term] for term in np.unique(term_of(found)).tolist())

    def marks(self, text: str, spans: Array) -> Marks:
        marks: Marks = []
        numbers, chunk_start, forms = iter(spans.tolist()), -1, dict[int, Form]()
        for start, end, offset, joined in zip(numbers, numbers, numbers, numbers, strict=True):
            if offset >= 0:
                if start != chunk_start:
                    chunk_start, forms = start, self._forms(text[start:end])
                *_, first, last = forms.get(offset) or (0, end - start)
                start, end = start + first, start + last
            if marks and (joined or start <= marks[-1][1]):
                earlier = marks.pop()
                start, end = min(start, earlier[0]), max(end, earlier[1])
            marks.append((start, end))
        return marks

    def _forms(self, chunk: str) -> dict[int, Form]:
        """What to mark at each position: a whole form that was searched for, or else the part."""
        analyzer, terms, forms = self._snapshot.analyzer, self._program.terms, {}
        wanted = {term.text for term in terms}
        prefixes = tuple(term.form for term in terms if term.is_prefix)
        for parts, wholes in analyzer.forms(chunk):
            forms.update({part[1]: part for part in parts})
            for whole in reversed(wholes):
                if whole[0].startswith(prefixes) or analyzer.term_of(whole[0]) in wanted:
                    forms[whole[1]] = whole
        return forms

    def marks_in(self, doc_num: int, field: str, text: str) -> Marks:
        """In the whole of a field that has one value."""
        segment, row = self._snapshot.locate(doc_num)
        _, spans = self.place(segment, text, 0, self.find(segment, (row,), field))
        return self.marks(text, spans)
