"""A query bound to a snapshot: its nodes, their posting lists, and the clauses that score them."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from indexer.engine.scored import add_scored_list
from indexer.engine.scratch import MOST_ROWS, ScratchPool
from indexer.errors import QueryError
from indexer.index.flat import FlatArray
from indexer.index.leaf import Leaf
from indexer.index.snapshot import Snapshot
from indexer.kernels.clauses import Clauses, blend, read_freqs
from indexer.kernels.derive import derive_lists
from indexer.kernels.program import END_LIST, FIRST_LIST, LIST, NODE, NOWHERE, OWN, Lists
from indexer.kernels.statistics import count_occurrences, subtract_dead
from indexer.kernels.term_dictionary import find_lists
from indexer.scoring.ranker import Clause, DocNorm, Formula, QueryTerm
from indexer.storage.arrays import Floats, Ints

# A query may read so many postings, and each of the index's a few times more. That is about
# half a second's work for 300,000 short documents.
MOST_WORK = 50_000_000
WORK_PER_POSTING = 4

MANY_CLAUSES = 100  # Past this, a repeated clause is weighted instead of being walked again.

_ZERO = array("q", [0])
_NO_FREQS = np.zeros(0)


@dataclass(frozen=True, slots=True)
class FieldColumns:
    """The fields that each term is looked up in. Column 0 is the term's own."""

    numbers: "array[int]"
    of_field: dict[str | None, int]

    @classmethod
    def of(cls, snapshot: Snapshot, fields: Sequence[str]) -> "FieldColumns":
        numbers = [snapshot.field_numbers.get(field, NOWHERE) for field in fields]
        return cls(array("q", [OWN, *numbers]), {field: at for at, field in enumerate(fields, 1)})


class Program:
    """Running it does not change it, so it can be run again. See kernels/program.py."""

    terms: Sequence[QueryTerm] = ()
    phrases: Sequence[QueryTerm] = ()
    _collection_freqs = _ZERO

    def __init__(
        self,
        snapshot: Snapshot,
        nodes: "array[int]",
        lines: str,
        columns: FieldColumns,
        pool: ScratchPool,
    ) -> None:
        self.collection = snapshot
        self._columns = columns
        self._pool = pool
        self.nodes = nodes
        self.num_columns = len(columns.numbers)  # the rows that each node has in a table of lists
        if (num_rows := len(nodes) // NODE * self.num_columns) > MOST_ROWS:
            raise _too_much_work()
        self.doc_freqs = doc_freqs = _ZERO * num_rows
        self.lists: list[Lists] = []
        for leaf in snapshot.leaves:
            self.lists.append(Lists(doc_freqs * LIST, leaf.no_postings, _NO_FREQS))
        self.look_up(lines)

    def look_up(self, lines: str) -> None:
        """Find the nodes' lists. `lines` has a line for each node, with its term if it has one."""
        self.lines = encoded = lines.encode("utf-8", "replace")
        fields, doc_freqs = self._columns.numbers, self.doc_freqs
        work = room = number = 0
        for leaf in self.collection.leaves:
            table = self.lists[number].table
            room, own_work = find_lists.run_as[leaf.variant](
                leaf.terms, leaf.view, self.nodes, encoded, fields, table, doc_freqs
            )
            if leaf.in_doubt:
                _verify(leaf, table)
            if leaf.has_dead:
                subtract_dead.run_as[leaf.variant](leaf.view, table, doc_freqs)
            if (work := work + own_work) > MOST_WORK:
                _check_work(work, self.collection)
            if room and room > len(self.lists[number].derived):
                self.lists[number] = Lists(table, np.empty(room, leaf.posting_type), np.empty(room))
            number += 1  # noqa: SIM113 (`enumerate` is slower)
        if room:  # If one segment has lists to derive, all have.
            self._derive()

    def _derive(self) -> None:
        scratch, fields = self._pool.take(), self._columns.numbers
        for leaf, lists in self.segments():
            derive_lists.run_as[leaf.variant](
                leaf.view, self.nodes, fields, lists, scratch, self.doc_freqs
            )
        self._pool.append(scratch)

    def table_in(self, leaf: Leaf, field: str | None) -> "array[int]":
        """The stored lists of all nodes in one field, whatever field the query names."""
        fields = array("q", [self.collection.field_numbers.get(field, NOWHERE)])
        doc_freqs = _ZERO * (len(self.nodes) // NODE)
        table = doc_freqs * LIST
        find_lists.run_as[leaf.variant](
            leaf.terms, leaf.view, self.nodes, self.lines, fields, table, doc_freqs
        )
        if leaf.in_doubt:
            _verify(leaf, table)
        return table

    def segments(self) -> Iterator[tuple[Leaf, Lists]]:
        return zip(self.collection.leaves, self.lists, strict=True)

    def row(self, term: QueryTerm, field: str | None) -> int:
        """In a table of lists. The field is the term's own, or one of the ranker's."""
        column = 0 if field == term.field else self._columns.of_field[field]
        return term.node * self.num_columns + column

    def collection_freq(self, term: QueryTerm) -> int:
        """Its occurrences in its own field."""
        if self._collection_freqs is _ZERO:
            totals = _ZERO * (len(self.doc_freqs) // self.num_columns)
            for leaf, lists in self.segments():
                count_occurrences.run_as[leaf.variant](leaf.view, lists, self.num_columns, totals)
            self._collection_freqs = totals
        return self._collection_freqs[term.node]

    def scored_row(
        self, row: int, field: str | None, score: Callable[[Floats, Floats], Floats]
    ) -> int:
        return add_scored_list(self.collection, self.lists, row, field, score)

    def weigh(self, clauses: list[Clause], norms: FlatArray[DocNorm, np.float32]) -> None:
        """Take a ranker's clauses, and put them into the kernels' form."""
        self.clauses = _merge_repeats(clauses) if len(clauses) > MANY_CLAUSES else clauses
        self._norms = norms
        if blended := [clause for clause in self.clauses if clause.blend]:
            self._blend(blended)
        self.packed = self._pack(self.clauses)

    def _pack(self, clauses: Sequence[Clause]) -> Clauses:
        """A clause of no weight is left out."""
        places: list[int] = []
        numbers: list[float] = []
        for clause in clauses:
            if clause.weight > 0:
                saturation, base, slope, norm = clause.formula
                places += (clause.row, self._norms[norm])
                numbers += (clause.weight, saturation, base, slope)
        return Clauses(array("q", places), array("d", numbers), self._norms.array)

    def _blend(self, clauses: list[Clause]) -> None:
        """Give each of these clauses a further derived list, which sums its fields' lists."""
        scratch, fields = self._pool.take(), [self._pack(clause.blend) for clause in clauses]
        most = [sum(field.doc_freq for field in clause.blend) for clause in clauses]
        for number, (leaf, (table, derived, freqs)) in enumerate(self.segments()):
            end, room = len(derived), 1 + sum(min(n, leaf.view.num_rows) for n in most)
            lists = Lists(table, *(np.pad(each, (0, room)) for each in (derived, freqs)))
            for own in fields:
                start, end = end, blend.run_as[leaf.variant](leaf.view, lists, own, scratch, end)
                table.extend((0, 0, start, end, 1))
            self.lists[number] = lists
        self._pool.append(scratch)
        for row, clause in enumerate(clauses, len(self.doc_freqs)):
            clause.row = row

    def freqs(self, rows: Sequence[int], doc_nums: Ints) -> Floats:
        """The frequency in each of these lists, with a row for each document."""
        freqs, wanted = np.zeros(len(doc_nums) * len(rows)), array("q", rows)
        for leaf, lists in self.segments():
            read_freqs.run_as[leaf.variant](leaf.view, lists, wanted, doc_nums, freqs)
        return freqs.reshape(len(doc_nums), len(rows))

    def norms(self, formula: Formula, doc_nums: Ints) -> Floats:
        """base + slope * norm, for each document."""
        _, base, slope, norm = formula
        offset = self._norms[norm]
        return base + slope * self._norms.array[offset:][doc_nums].astype(np.float64)


def _merge_repeats(clauses: list[Clause]) -> list[Clause]:
    merged: dict[object, Clause] = {}
    for clause in clauses:
        term = clause.term  # Phrases of the same words may differ in their slop.
        key = term.node if term.words else term.text, clause.field, clause.formula
        weight = merged[key].weight if key in merged else 0.0
        merged[key] = replace(clause, weight=weight + clause.weight)
    return list(merged.values())


def _verify(leaf: Leaf, table: "array[int]") -> None:
    for first, end in zip(table[FIRST_LIST::LIST], table[END_LIST::LIST], strict=True):
        if first < end:
            leaf.segment.verify_lists(first, end)


def _check_work(work: int, snapshot: Snapshot) -> None:
    num_postings = sum(len(segment.postings) for segment in snapshot.segments)
    if work > MOST_WORK + WORK_PER_POSTING * num_postings:
        raise _too_much_work()


def _too_much_work() -> QueryError:
    return QueryError(
        "The query is past the limit on work: it has too many phrases, prefixes or common words. "
        "Split it into several."
    )
