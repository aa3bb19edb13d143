"""Find a query's words in documents, and mark them in the stored text."""

from array import array
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from indexer.analysis.stopwords import FUNCTION_WORDS
from indexer.analysis.tokenizer import Form
from indexer.engine.program import Program
from indexer.kernels.occurrences import MOST_TERMS, Sought, find_densest, gather, term_of
from indexer.kernels.spans import SPAN, find_spans
from indexer.scoring.bm25 import idf
from indexer.scoring.ranker import QueryTerm
from indexer.storage.arrays import Array

Marks = list[tuple[int, int]]  # where each starts and ends, in order and none overlapping

LIGHT = 0.2  # the weight of a function word, and of a part of a word that the index has whole


class Occurrences:
    """Of a program's words and phrases, wherever they are: `title:whale` is marked in text too."""

    def __init__(self, program: Program) -> None:
        self._program, self._snapshot = program, program.collection
        words = [term for term in program.terms if not term.quoted]
        self.terms = [*program.phrases, *words][:MOST_TERMS]
        self.weights = list(map(self._weight, self.terms))
        self._nodes = array("q", [term.node for term in self.terms])
        self._whole_weights = array("q", [int(1000 * weight) + 1 for weight in self.weights])
        self._sought: dict[tuple[int, str | None], Sought] = {}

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

    def _sought_in(self, segment: int, field: str | None) -> Sought:
        if (sought := self._sought.get((segment, field))) is None:
            table = self._program.table_in(self._snapshot.leaves[segment], field)
            sought = Sought(self._program.nodes, table, self._nodes, self._whole_weights, not field)
            self._sought[segment, field] = sought
        return sought

    def find(self, segment: int, rows: Sequence[int], field: str | None = None) -> Array:
        """In `text`, or in another field, in order. See kernels/occurrences.py."""
        leaf, sought = self._snapshot.leaves[segment], self._sought_in(segment, field)
        room, count = 0, 256 * len(rows)
        while count > room:
            found = np.empty((room := count) + len(sought.nodes), np.int64)
            count = gather.run_as[leaf.variant](leaf.view, sought, array("q", rows), found)
        found = found[:count]
        found.sort()
        return found

    def densest(self, found: Array, start: int, end: int, reach: int) -> int:
        """Where the best window of some sorted occurrences begins, or -1."""
        counts = array("q", bytes(8 * len(self.terms)))
        return int(find_densest.run_as[""](found, self._whole_weights, start, end, reach, counts))

    def spans(
        self,
        segment: int,
        row: int,
        field: str | None,
        text: str,
        position: int,
        begin: int,
        reach: int,
    ) -> tuple[int, list[int]]:
        """The focus of a text, and the spans near it. See kernels/spans.py."""
        leaf, sought = self._snapshot.leaves[segment], self._sought_in(segment, field)
        find, encoded, room = find_spans.run_as[leaf.variant], text.encode(), 32
        while True:
            work = np.empty((SPAN + 1) * room + len(sought.nodes), np.int64)
            focus, start, end = find(
                leaf.view, sought, leaf.chunking, row, encoded, position, begin, reach, room, work
            )
            if start >= 0:
                return focus, work[start:end].tolist()
            room = focus

    def weigh(self, found: Array) -> float:
        """The weight of the distinct terms among some occurrences."""
        return sum(self.weights[term] for term in np.unique(term_of(found)).tolist())

    def marks(self, text: str, spans: list[int], low: int, high: int) -> Marks:
        """Of the spans that reach into text[low:high]."""
        marks: Marks = []
        numbers, chunk_start, reached = iter(spans), -1, -1
        for start, end, offset, joined in zip(numbers, numbers, numbers, numbers):  # noqa: B905
            if end <= low or start >= high:
                continue
            if offset >= 0:
                if start != chunk_start:
                    chunk_start, forms = start, self._forms(text[start:end])
                *_, first, last = forms.get(offset) or (0, end - start)
                start, end = start + first, start + last
            if start <= reached or (joined and marks):
                earlier = marks.pop()
                start, end = min(start, earlier[0]), max(end, earlier[1])
            marks.append((start, end))
            reached = end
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
        _, spans = self.spans(segment, row, field, text, 0, 0, len(text))
        return self.marks(text, spans, 0, len(text))
