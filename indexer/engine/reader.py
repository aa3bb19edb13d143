"""What a ranker's stages and the hits both need to know of one query, worked out once."""

import numpy as np

from indexer.analysis import is_stop
from indexer.engine.engine import Engine
from indexer.engine.heads import Heads
from indexer.engine.occurrences import Occurrences
from indexer.engine.program import Program
from indexer.engine.sections import SectionScores, score_sections
from indexer.index.columns import label_key
from indexer.query.tree import Label, Query
from indexer.query.wordings import Wording, wordings
from indexer.storage.arrays import Ints


class HitReader:
    """Its lazy parts are plain properties, as `cached_property` takes a lock for all threads."""

    _wordings: list[Wording] | None = None
    _label_terms: set[str] | None = None
    _labels: list[tuple[Label, float]] | None = None

    def __init__(self, engine: Engine, query: Query, program: Program, heads: Heads) -> None:
        self._engine, self._query, self._program = engine, query, program
        self.snapshot = engine.snapshot
        self.heads = heads
        self.occurrences = Occurrences(program)
        # Stages fill these in, by doc_num.
        self.best_sections: dict[int, int] = {}
        self.nearest: dict[int, int] = {}  # which of its passages is nearest in meaning

    @property
    def wordings(self) -> list[Wording]:
        if self._wordings is None:
            self._wordings = wordings(self._query)
        return self._wordings

    def in_labels(self, word: str) -> bool:
        """Whether some document's labels have the word, or it is a stop word."""
        if self._label_terms is None:
            program = self._program
            self._label_terms = {
                term.text
                for field in self._engine.label_fields
                for term in program.terms
                if program.doc_freqs[program.row(term, field)]
            }
        if not self._label_terms:
            return False
        for term in self._engine.analyzer.part_terms(word):
            if term not in self._label_terms and not is_stop(term):
                return False
        return True

    @property
    def labels(self) -> list[tuple[Label, float]]:
        """Those that the whole query is, each with the weight of that wording."""
        if self._labels is None:
            self._labels = []
            for wording in self.wordings:
                if wording.words and self.in_labels(wording.text):
                    key = label_key(wording.text)
                    for field in self._engine.label_fields:
                        if self._engine.columns.values(field).between(key, key):
                            self._labels.append((Label(field, key), wording.weight))
        return self._labels

    def score_sections(self, segment: int, rows: Ints) -> SectionScores:
        return score_sections(self._engine, self.occurrences, self.wordings, segment, rows)

    def meant(self, doc_num: int) -> int | None:
        """The number of a long hit's passage nearest in meaning, unless its words say more."""
        if doc_num not in self.nearest:
            return None
        segment, row = self.snapshot.locate(doc_num)
        sections, words = self.snapshot.segments[segment].sections, self.occurrences
        own = sections.of(row)
        if not own or 2 * words.weigh(words.find(segment, (row,))) > words.total_weight:
            return None
        first, end = sections.first_passages[[own.start, own.stop]].tolist()
        return int(min(first + self.nearest[doc_num], end - 1))

    def best_section(self, doc_num: int) -> int:
        """Its number in the segment."""
        segment, row = self.snapshot.locate(doc_num)
        sections = self.snapshot.segments[segment].sections
        if (meant := self.meant(doc_num)) is not None:
            return int(sections.first_passages.searchsorted(meant, "right")) - 1
        if doc_num not in self.best_sections:
            own = sections.of(row)
            best = self.score_sections(segment, np.array([row])).scores.argmax() if own[1:] else 0
            self.best_sections[doc_num] = own[best]
        return self.best_sections[doc_num]
