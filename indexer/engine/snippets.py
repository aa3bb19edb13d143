"""Choose the stretch of each hit's text that matches best, and cut its snippet from that."""

from collections.abc import Sequence

from indexer.engine.occurrences import Stretch
from indexer.engine.reader import HitReader
from indexer.kernels.occurrences import END
from indexer.results.snippets import LEAD, SHORT, SIZE, Snippet, after_title, excerpt, window
from indexer.schema import MAIN_FIELD, Document
from indexer.segment.column import PROSE_FROM

WINDOW = 34  # words; as many as a snippet has room for from its first match on
REACH = SIZE - LEAD  # the same, in characters


class Snippets(dict[int, Snippet]):
    """By doc_num. Those that are read together take one call of the kernel for each segment."""

    def __init__(self, reader: HitReader) -> None:
        self._reader, self._snapshot = reader, reader.snapshot

    def read(self, doc_nums: Sequence[int]) -> None:
        heads, missing = self._reader.heads, [n for n in doc_nums if n not in self]
        heads.read(missing)
        for segment, own, rows in self._snapshot.by_segment(missing):
            stretches = []
            for row, head in zip(rows, map(heads.__getitem__, own), strict=True):
                text, title = head.get(MAIN_FIELD, ""), head.get("title") or ""
                if text is None:  # It is stored apart, as passages.
                    stretches.append(self._best_passages(segment, row, title))
                else:
                    stretches.append(Stretch(row, text, after_title(text, title)))
            cut = self._cut(segment, None, stretches)
            for doc_num, row, snippet in zip(own, rows, cut, strict=True):
                if not snippet.highlights:
                    snippet = self._from_other_prose(segment, row, heads[doc_num], snippet)
                self[doc_num] = snippet

    def _cut(self, segment: int, field: str | None, stretches: list[Stretch]) -> list[Snippet]:
        occurrences, snippets = self._reader.occurrences, []
        located = occurrences.locate(segment, field, stretches, REACH)
        for stretch, (focus, spans, are_marks) in zip(stretches, located, strict=True):
            _, text, begin, _, goes_back, goes_on, anchor = stretch
            start, end = begin, len(text)
            if end - start > SHORT:
                start, end = window(text, begin, focus)
            marks = occurrences.marks(text, spans, are_marks, start, end)
            before, after = goes_back or start > begin, goes_on or end < len(text)
            snippets.append(excerpt(text, start, end, marks, before, after, anchor))
        return snippets

    def _from_other_prose(
        self, segment: int, row: int, head: Document, of_text: Snippet
    ) -> Snippet:
        """If there is no text, or the query's words are only in another field."""
        find = self._reader.occurrences.find
        for field in () if head.get("noarchive") else self._snapshot.side_fields:
            value = head.get(field)
            if not isinstance(value, str) or len(value) < PROSE_FROM or field == "title":
                continue
            if not of_text.text or (
                len(find(segment, (row,), field)) and not len(find(segment, (row,)))
            ):
                return self._cut(segment, field, [Stretch(row, value, 0)])[0]
        return of_text

    def _best_passages(self, segment: int, row: int, title: str) -> Stretch:
        """The best passage of a long document's best section, perhaps with the one after it."""
        stored = self._snapshot.segments[segment].stored
        sections = self._snapshot.segments[segment].sections
        section = self._reader.best_section(self._snapshot.bases[segment] + row)
        passages = range(*sections.first_passages[section : section + 2].tolist())
        first = last = self._best_passage(segment, row, section, passages)
        passage = stored.passage(first)
        text = passage.text
        begin = 0 if passage.start else after_title(text, title)
        # The matches may run on into the next passage, and a bare heading says little by itself.
        if first + 1 in passages or (len(text) - begin < LEAD and section + 1 in sections.of(row)):
            last = first + 1
            text += stored.passage(last).text
        return Stretch(
            row,
            text,
            begin,
            int(sections.passage_positions[first]),
            goes_back=first > passages.start,
            goes_on=last + 1 < passages.stop,
            anchor=passage.anchor if passage.section_start else None,
        )

    def _best_passage(self, segment: int, row: int, section: int, passages: range) -> int:
        """The section's passage nearest in meaning, or else that with the densest matches."""
        if len(passages) == 1:
            return passages.start
        meant = self._reader.meant(self._snapshot.bases[segment] + row)
        if meant is not None and meant in passages:
            return meant
        sections, words = self._snapshot.segments[segment].sections, self._reader.occurrences
        positions = sections.passage_positions[passages.start : passages.stop]
        end = int(sections.positions[section + 1]) if section + 1 in sections.of(row) else END - 1
        focus = words.densest(words.find(segment, (row,)), int(positions[0]), end, WINDOW)
        return passages[max(0, int(positions.searchsorted(focus, "right")) - 1)]
