"""Read what one query's hits show: their heads, their best passages and their snippets."""

from functools import cached_property

import numpy as np

from indexer.analysis import is_stop
from indexer.engine.engine import Engine
from indexer.engine.occurrences import Occurrences
from indexer.engine.program import Program
from indexer.engine.sections import SectionScores, score_sections
from indexer.index.columns import label_key
from indexer.kernels.occurrences import END
from indexer.query.tree import Label, Query
from indexer.query.wordings import Wording, wordings
from indexer.results import snippets
from indexer.results.details import shown
from indexer.results.snippets import Snippet
from indexer.schema import MAIN_FIELD
from indexer.segment.column import PROSE_FROM
from indexer.segment.stored import Document, is_head
from indexer.storage.arrays import Array

WINDOW = 34  # words; as many as a snippet has room for from its first match on
REACH = snippets.SIZE - snippets.LEAD  # the same, in characters


class HitReader:
    """Keeps what it has read, since a ranker's stages and the hits ask for the same things."""

    def __init__(self, engine: Engine, query: Query, program: Program) -> None:
        self._engine, self._snapshot, self._query = engine, engine.snapshot, query
        self._program, self.occurrences = program, Occurrences(program)
        self._label_terms: set[str] | None = None
        self._wordings: list[Wording] | None = None
        self._heads: dict[int, Document] = {}
        self._snippets: dict[int, Snippet] = {}
        self.best_sections: dict[int, int] = {}  # by doc_num
        self.nearest: dict[
            int, int
        ] = {}  # the place in a document of its passage nearest in meaning

    @property
    def wordings(self) -> list[Wording]:
        if self._wordings is None:
            self._wordings = wordings(self._query)
        return self._wordings

    def in_labels(self, word: str) -> bool:
        """Whether some document's labels have the word, or it is a stop word."""
        if self._label_terms is None:
            program, fields = self._program, self._engine.label_fields
            self._label_terms = {
                term.text
                for term in program.terms
                if any(program.doc_freqs[program.row(term, field)] for field in fields)
            }
        if not self._label_terms:
            return False
        terms = self._engine.analyzer.part_terms(word)
        return all(term in self._label_terms or is_stop(term) for term in terms)

    @cached_property
    def labels(self) -> list[tuple[Label, float]]:
        """Those that the whole query is, each with the weight of that wording."""
        engine = self._engine
        keys = [
            (label_key(r.text), r.weight)
            for r in self.wordings
            if r.words and all(map(self.in_labels, r.words))
        ]
        return [
            (Label(field, key), weight)
            for key, weight in keys
            for field in engine.label_fields
            if engine.columns.values(field).between(key, key)
        ]

    def head(self, doc_num: int) -> Document:
        if (head := self._heads.get(doc_num)) is None:
            head = self._heads[doc_num] = shown(self._snapshot.head(doc_num))
        return head

    def score_sections(self, segment: int, rows: Array) -> SectionScores:
        return score_sections(self._engine, self.occurrences, self.wordings, segment, rows)

    def snippet(self, doc_num: int) -> Snippet:
        if (snippet := self._snippets.get(doc_num)) is None:
            snippet = self._snippets[doc_num] = self._snippet(doc_num)
        return snippet

    def _snippet(self, doc_num: int) -> Snippet:
        """From the text or, if the query's words are only there, from other prose."""
        head, (segment, row) = self.head(doc_num), self._snapshot.locate(doc_num)
        if head.get("noarchive"):
            return Snippet("", [])
        title = head.get("title") or ""
        if is_head(head):
            snippet = self._from_passages(segment, row, self._best_section(doc_num), title)
        else:
            text = head.get(MAIN_FIELD) or ""
            snippet = self._cut(segment, row, None, text, snippets.after_title(text, title))
        for field in () if snippet.highlights else self._snapshot.side_fields:
            value = head.get(field)
            if isinstance(value, str) and len(value) >= PROSE_FROM and field != "title":
                in_field, in_text = (
                    len(self.occurrences.find(segment, (row,), f)) for f in (field, None)
                )
                if not snippet.text or (in_field and not in_text):
                    return self._cut(segment, row, field, value, 0)
        return snippet

    def _cut(
        self,
        segment: int,
        row: int,
        field: str | None,
        text: str,
        begin: int,
        position: int = 0,
        goes_back: bool = False,
        goes_on: bool = False,
    ) -> Snippet:
        """A snippet of text[begin:]. The text starts at `position`, perhaps amid a longer one."""
        focus, spans = self.occurrences.spans(segment, row, field, text, position, begin, REACH)
        start, end = begin, len(text)
        if end - start > snippets.SHORT:
            start, end = snippets.window(text, begin, focus)
        marks = self.occurrences.marks(text, spans, start, end)
        before, after = goes_back or start > begin, goes_on or end < len(text)
        return snippets.excerpt(text, start, end, marks, before, after)

    def meant(self, doc_num: int) -> int | None:
        """The number of a long hit's passage nearest in meaning, unless its words say more."""
        if doc_num not in self.nearest:
            return None
        segment, row = self._snapshot.locate(doc_num)
        table, words = self._snapshot.segments[segment].sections, self.occurrences
        if (
            not (own := table.of(row))
            or 2 * words.weigh(words.find(segment, (row,))) > words.total_weight
        ):
            return None
        first, end = table.first_passages[[own.start, own.stop]].tolist()
        return int(min(first + self.nearest[doc_num], end - 1))

    def _best_section(self, doc_num: int) -> int:
        if self.nearest and (meant := self.meant(doc_num)) is not None:
            table = self._snapshot.segments[self._snapshot.locate(doc_num)[0]].sections
            return int(table.first_passages.searchsorted(meant, "right")) - 1
        if doc_num not in self.best_sections:
            segment, row = self._snapshot.locate(doc_num)
            sections = self._snapshot.segments[segment].sections.of(row)
            best = (
                self.score_sections(segment, np.array([row])).scores.argmax() if sections[1:] else 0
            )
            self.best_sections[doc_num] = sections[best]
        return self.best_sections[doc_num]

    def _best_passage(
        self, segment: int, row: int, section: int, found: Array
    ) -> tuple[int, range]:
        """The number of the section's passage with its densest matches, and those of all."""
        table = self._snapshot.segments[segment].sections
        passages = range(*table.first_passages[section : section + 2].tolist())
        if len(passages) == 1:
            return passages.start, passages
        if self.nearest and (meant := self.meant(self._snapshot.bases[segment] + row)) in passages:
            return meant or 0, passages
        positions = table.passage_positions[passages.start : passages.stop]
        end = int(table.positions[section + 1]) if section + 1 in table.of(row) else END - 1
        focus = self.occurrences.densest(found, int(positions[0]), end, WINDOW)
        return passages[max(0, int(positions.searchsorted(focus, "right")) - 1)], passages

    def _from_passages(self, segment: int, row: int, section: int, title: str) -> Snippet:
        reader, found = self._snapshot.segments[segment], self.occurrences.find(segment, (row,))
        number, passages = self._best_passage(segment, row, section, found)
        passage, last = reader.stored.passage(number), number
        text = passage.text
        begin = 0 if passage.start else snippets.after_title(text, title)
        # The matches may run on into the next passage, and a bare heading says little by itself.
        if number + 1 in passages or (
            len(text) - begin < snippets.LEAD and section + 1 in reader.sections.of(row)
        ):
            last = number + 1
            text += reader.stored.passage(last).text
        position = int(reader.sections.passage_positions[number])
        goes_back, goes_on = number > passages.start, last + 1 < passages.stop
        snippet = self._cut(segment, row, None, text, begin, position, goes_back, goes_on)
        return snippet._replace(anchor=passage.anchor if passage.section_start else None)
