"""Compile queries against one snapshot, and run them. Any number of threads may use it."""

from array import array
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from indexer.analysis.names import name_keys
from indexer.engine.binder import Binder
from indexer.engine.collectors import Collector, Matches
from indexer.engine.program import FieldColumns, Program
from indexer.engine.runner import Runner
from indexer.engine.scratch import ScratchPool
from indexer.index.columns import Columns, Values
from indexer.index.flat import FlatArray
from indexer.index.links import LinkCounts
from indexer.index.snapshot import Snapshot
from indexer.index.surface_forms import SnapshotForms
from indexer.index.term_statistics import doc_norms
from indexer.kernels.names import find_names
from indexer.kernels.program import BAG, TERM
from indexer.memo import Memo
from indexer.query.tree import Query
from indexer.schema import Kind
from indexer.scoring.ranker import Ranker
from indexer.segment.near import NearStrings, letter_sets
from indexer.segment.terms import sort_strings
from indexer.storage.arrays import Floats, Ints

if TYPE_CHECKING:
    from indexer.semantic import Encoder, Neighbours

MOST_LABEL_FIELDS = 16

_TERM_IN_BAG = [TERM, 1, BAG, 0, 0]


class Vectors(NamedTuple):
    encoder: "Encoder"
    segments: list["Neighbours"]


class Engine:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.analyzer, self.num_docs = snapshot, snapshot.analyzer, snapshot.num_docs
        self.columns = columns = Columns(snapshot)
        self.cells: FlatArray[str, np.int32] = FlatArray(
            lambda field: columns.values(field).cells, np.int32
        )
        self.norms = FlatArray(partial(doc_norms, snapshot), np.float32)
        self.surface_forms = SnapshotForms(snapshot.segments)
        self.links = LinkCounts(snapshot)
        self.pool = ScratchPool(snapshot)
        self.own_field = FieldColumns.of(snapshot, ())

    @cached_property
    def runner(self) -> Runner:
        return Runner(self.snapshot, self.cells, self.pool)

    @cached_property
    def vectors(self) -> "Vectors | None":
        if not (model := self.snapshot.commit.settings.model):
            return None
        from indexer.semantic import Neighbours, load_encoder

        files = [part.vectors for part in self.snapshot.commit.parts if part.vectors]
        return Vectors(load_encoder(model), list(map(Neighbours, files)))

    @cached_property
    def label_fields(self) -> list[str]:
        """Those that are searched, and that stages look for the query's words in."""
        searched = self.snapshot.searched_fields
        return [f for f in searched if self.columns.kinds.get(f) == "label"][:MOST_LABEL_FIELDS]

    @cached_property
    def popularity(self) -> Floats | None:
        """From 0 to 1 for each row, if the index names a field for it."""
        field = self.snapshot.commit.settings.popularity
        if field is None or self.columns.kinds.get(field) != "number":
            return None
        logs = np.log1p(np.array([0, *self.columns.values(field).distinct], float).clip(min=0))
        standings: Floats = (logs / (logs[-1] or 1)).astype(np.float32)
        return standings[self.columns.sort_keys(f"-{field}")]

    def fields(self) -> Mapping[str, Kind]:
        return self.columns.kinds

    def compile(
        self,
        query: Query,
        ranker: Ranker | None = None,
        columns: FieldColumns | None = None,
        once: bool = False,
    ) -> Program:
        """`columns` are the ranker's scored fields. With no ranker, every score is 0."""
        binder = Binder(self, once)
        binder.bind(query)
        program = self._look_up(binder.nodes, binder.texts, columns)
        program.terms, program.phrases = binder.terms, binder.phrases
        program.weigh(ranker.clauses(program) if ranker else [], self.norms)
        return program

    def _look_up(
        self, nodes: list[int], texts: list[str], columns: FieldColumns | None = None
    ) -> Program:
        lines = "\n".join(texts) + "\n"
        return Program(
            self.snapshot, array("q", nodes), lines, columns or self.own_field, self.pool
        )

    def collect(self, program: Program, *collectors: Collector) -> int:
        """Returns the number of matches."""
        return self.runner.top(program, 0, None, collectors)[2] or 0

    def matching(self, program: Program, doc_nums: Ints) -> Ints:
        """Those of some distinct documents that match, in no set order."""
        self.runner.top(program, 0, None, [found := Matches()], among=doc_nums)
        return found.doc_nums

    def count(self, query: Query) -> int:
        return self.collect(self.compile(query))

    def doc_freqs(self, terms: Sequence[str], columns: FieldColumns | None = None) -> Sequence[int]:
        """In all fields together; and then, for each term, in each of any further `columns`."""
        if not terms:
            return ()
        texts = [term.replace("\n", " ") for term in terms]
        return self._look_up(_TERM_IN_BAG * len(terms), texts, columns).doc_freqs

    def phrase_counts(self, phrases: Sequence[str]) -> Sequence[int]:
        """How many documents have each. All are looked for in one program."""
        binder = Binder(self, False)
        nodes = binder.bind_phrases(phrases)
        if not binder.texts:
            return [0] * len(phrases)
        doc_freqs = self._look_up(binder.nodes, binder.texts).doc_freqs
        return [0 if node is None else doc_freqs[node] for node in nodes]

    def are_names(self, texts: Sequence[str]) -> Sequence[int]:
        """1 for each that is a live document's title, or what one of its sections is called."""
        keys, found = array("q", name_keys(texts)), bytearray(len(texts))
        for leaf in self.snapshot.leaves:
            for names in leaf.segment.names:
                find_names.run_as[""](names, leaf.view.live, keys, found)
        return found

    def labels_near(self, key: str, edits: int) -> list[str]:
        """The keys of labels within so many edits, that have the same first letter and as many
        words, of which one at least is in some label."""
        if not self.label_fields:
            return []
        found = self._labels_by_letter[key[0]].within(key, edits)
        near = [label for label in found if label.count(" ") == key.count(" ")]
        if near and key not in near:
            doc_freqs = self.doc_freqs(self.analyzer.part_terms(key), self._label_columns)
            if sum(doc_freqs) == sum(doc_freqs[:: len(self._label_columns.numbers)]):
                return []
        return near

    @cached_property
    def _label_columns(self) -> FieldColumns:
        return FieldColumns.of(self.snapshot, self.label_fields)

    @cached_property
    def _labels_by_letter(self) -> Memo[str, NearStrings]:
        return Memo(partial(_labels_from, list(map(self.columns.values, self.label_fields))))


def _labels_from(columns: list[Values], letter: str) -> NearStrings:
    """The keys of the labels that start with the letter."""
    keys: list[str] = []
    for values in columns:
        numbers = values.between(letter, letter + "\U0010ffff")
        keys += values.distinct[numbers.start : numbers.stop]
    strings, _ = sort_strings(keys)
    return NearStrings(strings, letter_sets(strings, np.arange(strings.size)))
