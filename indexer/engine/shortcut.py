"""Compile the plainest queries for BM25 straight from their text.

These are words, words joined by AND, a phrase, and a word in a field. The kernels answer them in
less time than it takes to make a tree, terms and clauses. The program ranks as the binder's does,
but cannot describe itself, so snippets and explanations get theirs the long way.
"""

import re
from array import array
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from indexer.analysis import STOP_MARK
from indexer.engine.engine import Engine
from indexer.engine.program import MANY_CLAUSES, Program
from indexer.kernels.clauses import NUMBERS, WEIGHT, Clauses
from indexer.kernels.program import ALL, ANY, NOWHERE, PHRASE, TERM
from indexer.memo import Memo
from indexer.query.lexer import OPERATORS
from indexer.scoring.bm25 import BM25, idf, saturation

_WORD, _MORE = "[A-Za-z0-9]{1,50}+", MANY_CLAUSES - 1
_FORMS = re.compile(
    rf"(?P<all>{_WORD}(?: AND {_WORD}){{1,{_MORE}}})|(?P<any>{_WORD}(?: {_WORD}){{0,{_MORE}}})"
    rf'|"(?P<phrase>{_WORD}(?: {_WORD}){{0,{_MORE}}})"|(?P<field>\w{{1,100}}):(?P<word>{_WORD})'
)
_OPS: dict[str | None, int] = {"all": ALL, "phrase": PHRASE}


class _Shape(NamedTuple):
    """All of a program that does not depend on its words."""

    nodes: "array[int]"
    places: "array[int]"
    numbers: "array[float]"  # with no weights yet


def _shape(engine: Engine, ranker: BM25, key: tuple[str | None, str | None, int]) -> _Shape | None:
    """For a form, a field and a number of terms; None unless the field is one of prose."""
    form, field, size = key
    if field is not None and engine.fields().get(field) != "prose":
        return None
    snapshot, op = engine.snapshot, _OPS.get(form, ANY)
    *formula, norm = saturation(field, snapshot.mean_lengths[field], ranker.k1, ranker.b)
    number = snapshot.field_numbers.get(field, NOWHERE)
    rows = [0] if op == PHRASE else range(1, size + 1)
    return _Shape(
        array("q", (op, 1 + size, number, 0, 0) + (TERM, 1, number, 0, 0) * size),
        array("q", [each for row in rows for each in (row, engine.norms[norm])]),
        array("d", [0.0, *formula] * len(rows)),
    )


class Shortcut:
    def __init__(
        self, engine: Engine, ranker: BM25, has_synonyms: Callable[[list[str]], bool] | None
    ) -> None:
        self._engine, self._has_synonyms = engine, has_synonyms
        self._term_of, self._scale = engine.analyzer.term_of, ranker.k1 + 1
        self._shapes = Memo(partial(_shape, engine, ranker), 1000)

    def compile(self, text: str, syntax: bool) -> Program | None:
        """None if the text is of another form."""
        if not (found := _FORMS.fullmatch(text)):
            return None
        form, is_phrase = found.lastgroup or "", found.lastgroup == "phrase"
        words = found[form].split(" AND " if form == "all" else " ")
        if not (OPERATORS.isdisjoint(words) and (syntax or form == "any")):
            return None
        distinct = dict.fromkeys(words) if syntax and not is_phrase else words
        terms = list(map(self._term_of, map(str.lower, distinct)))
        if self._has_synonyms and self._has_synonyms(terms):
            return None
        scored = [term for term in terms if term[0] != STOP_MARK]
        kept = terms if is_phrase else scored
        if not (scored and (shape := self._shapes[form, found["field"], len(kept)])):
            return None

        engine, numbers, at = self._engine, shape.numbers[:], WEIGHT
        program = Program(engine.snapshot, shape.nodes, ["", *kept], engine.own_field, engine.pool)
        for row, term in enumerate(kept, 1):
            if term[0] != STOP_MARK:  # A phrase has the weight of all its words.
                numbers[at] += idf(engine.num_docs, program.doc_freqs[row]) * self._scale
                at += 0 if is_phrase else NUMBERS
        program.packed = Clauses(shape.places, numbers, engine.norms.array)
        return program
