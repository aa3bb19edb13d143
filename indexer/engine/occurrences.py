"""Find a query's words in documents, and mark them in the stored text."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.analysis.stopwords import FUNCTION_WORDS
from indexer.analysis.tokenizer import Form
from indexer.engine.program import Program
from indexer.kernels.gains import cover
from indexer.kernels.occurrences import MOST_TERMS, MarkedTerms, find_densest, gather, term_of
from indexer.kernels.spans import SPAN, SPAN_END, SPAN_START, SUMMARY, find_spans
from indexer.scoring.bm25 import idf
from indexer.scoring.ranker import QueryTerm
from indexer.storage.arrays import Floats, Ints, ascending_set

Marks = list[tuple[int, int]]  # where each starts and ends, in order and none overlapping

LIGHT = 0.2  # the weight of a function word, and of a part of a word that the index has whole


class Stretch(NamedTuple):
    """Some or all of a field's text in one of a segment's rows."""

    row: int
    text: str
    begin: int  # the first character that may be shown
    position: int = 0  # of its first word in the field
    goes_back: bool = False  # whether its section has more before it
    goes_on: bool = False
    anchor: str | None = None  # of its section, unless that opens the document


class _Places(NamedTuple):
    """The places of a query's words, which one or more terms stand for."""

    extents: "array[int]"  # the place and the width of each term
    shares: "array[float]"  # of the weight, for each place
    weight: float


class Occurrences:
    """Of a program's words and phrases, wherever they are: `title:whale` is marked in text too."""

    _places: _Places | None = None

    def __init__(self, program: Program) -> None:
        self._program, self._snapshot = program, program.collection
        words = [term for term in program.terms if not term.quoted]
        self.terms = [*program.phrases, *words][:MOST_TERMS]
        self.weights = list(map(self._weight, self.terms))
        self._nodes = array("q", [term.node for term in self.terms])
        self._whole_weights = array("q", [int(1000 * weight) + 1 for weight in self.weights])
        self._marked: dict[tuple[int, str | None], MarkedTerms] = {}
        self._chunks: dict[str, dict[int, Form]] = {}  # what `_forms` has found

    def _weight(self, term: QueryTerm) -> float:
        if term.words:
            return sum(map(self._weight, term.words))
        weight = term.boost * idf(self._snapshot.num_docs, self._doc_freq(term))
        is_spare = term.whole and self._doc_freq(term.whole)
        return weight * LIGHT if is_spare or term.form in FUNCTION_WORDS else weight

    def _doc_freq(self, term: QueryTerm) -> int:
        return self._program.doc_freqs[self._program.row(term, term.field)]

    def _by_place(self) -> _Places:
        """A place weighs as much as the heaviest term for it that some document has."""
        if self._places is None:
            extents, weights = array("q"), list[float]()
            for term, weight in zip(self.terms, self.weights, strict=True):
                extents.extend((term.place, term.width))
                weights += [0.0] * (term.place + term.width - len(weights))
                for place in range(term.place, term.place + term.width):
                    if self._doc_freq(term) and weight / term.width > weights[place]:
                        weights[place] = weight / term.width
            total = sum(weights)
            self._places = _Places(extents, array("d", [w / (total or 1) for w in weights]), total)
        return self._places

    @property
    def total_weight(self) -> float:
        return self._by_place().weight

    def coverage(self, freqs: Floats) -> Floats:
        """For each row of the terms' frequencies, the share of the query's weight that it has."""
        extents, weights, _ = self._by_place()
        shares, seen = np.empty(len(freqs)), array("q", bytes(8 * len(weights)))
        cover.run_as[""](freqs.ravel(), extents, weights, seen, shares)
        return shares

    def _marked_in(self, segment: int, field: str | None) -> MarkedTerms:
        if (marked := self._marked.get((segment, field))) is None:
            table = self._program.table_in(self._snapshot.leaves[segment], field)
            marked = MarkedTerms(
                self._program.nodes, table, self._nodes, self._whole_weights, not field
            )
            self._marked[segment, field] = marked
        return marked

    def find(self, segment: int, rows: Sequence[int], field: str | None = None) -> Ints:
        """In `text`, or in another field, in order. See kernels/occurrences.py."""
        leaf, marked = self._snapshot.leaves[segment], self._marked_in(segment, field)
        room, count = 0, 256 * len(rows)
        while count > room:
            found = np.empty((room := count) + len(marked.nodes), np.int64)
            count = gather.run_as[leaf.variant](leaf.view, marked, array("q", rows), found)
        found = found[:count]
        found.sort()
        return found

    def densest(self, found: Ints, start: int, end: int, reach: int) -> int:
        """Where the best window of some sorted occurrences begins, or -1."""
        counts = array("q", bytes(8 * len(self.terms)))
        return int(find_densest.run_as[""](found, self._whole_weights, start, end, reach, counts))

    def locate(
        self, segment: int, field: str | None, stretches: list[Stretch], reach: int
    ) -> list[tuple[int, list[int], int]]:
        """For each stretch: its focus, the spans near that, and whether they are marks as they
        stand. See kernels/spans.py."""
        leaf, marked = self._snapshot.leaves[segment], self._marked_in(segment, field)
        rows: list[int] = []
        texts = []
        for stretch in stretches:
            texts.append(text := stretch.text.encode())
            rows += (stretch.row, stretch.position, stretch.begin, len(text))
        given = leaf.view, marked, leaf.chunking, array("q", rows), b"".join(texts), reach
        size = -32
        while size < 0:
            room = -2 * size
            work = np.empty(len(texts) * (SUMMARY + SPAN * room) + room + len(marked.nodes), int)
            size = find_spans.run_as[leaf.variant](*given, room, work)
        located, numbers, end = [], work[:size].tolist(), 0
        while end < size:
            start = end + SUMMARY
            focus, num_spans, are_marks = numbers[end:start]
            end = start + SPAN * num_spans
            located.append((focus, numbers[start:end], are_marks))
        return located

    def weigh(self, found: Ints) -> float:
        """The weight of the distinct terms among some occurrences."""
        return sum(self.weights[term] for term in ascending_set(term_of(found)).tolist())

    def marks(self, text: str, spans: list[int], are_marks: int, low: int, high: int) -> Marks:
        """Of the spans that reach into text[low:high], and perhaps of others."""
        if are_marks:
            return list(zip(spans[SPAN_START::SPAN], spans[SPAN_END::SPAN]))  # noqa: B905
        marks: Marks = []
        numbers, chunk_start, reached = iter(spans), -1, -1
        for start, end, offset, joined in zip(numbers, numbers, numbers, numbers):  # noqa: B905
            if end <= low or start >= high:
                continue
            if offset >= 0:
                if start != chunk_start:
                    chunk_start, chunk = start, text[start:end]
                    forms = self._chunks.get(chunk) or self._forms(chunk)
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
        self._chunks[chunk] = forms
        return forms

    def marks_in(self, doc_num: int, field: str, text: str) -> Marks:
        """In the whole of a field that has one value."""
        segment, row = self._snapshot.locate(doc_num)
        [(_, spans, are_marks)] = self.locate(segment, field, [Stretch(row, text, 0)], len(text))
        return self.marks(text, spans, are_marks, 0, len(text))
