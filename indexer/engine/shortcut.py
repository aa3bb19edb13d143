"""Compile the plainest queries for BM25 straight from their text.

These are words, words joined by AND, a phrase, and a word in a field. The kernels answer them in
less time than it takes to make a tree, terms and clauses. The program ranks as the binder's does,
but cannot describe itself, so snippets and explanations get theirs the long way.
"""

import re
from array import array
from collections.abc import Callable

from indexer.analysis import STOP_MARK
from indexer.engine.engine import Engine
from indexer.engine.program import MANY_CLAUSES, Program
from indexer.kernels.clauses import Clauses
from indexer.kernels.program import ALL, ANY, BAG, NOWHERE, PHRASE, TERM
from indexer.query.lexer import OPERATORS
from indexer.scoring.bm25 import BM25, idf, saturation

_WORD = "[A-Za-z0-9]{1,50}"
_MORE = f"{{0,{MANY_CLAUSES - 1}}}"
_FORMS = re.compile(
    rf"(?P<all>{_WORD}(?: AND {_WORD}){_MORE})|(?P<any>{_WORD}(?: {_WORD}){_MORE})"
    rf'|"(?P<phrase>{_WORD}(?: {_WORD}){_MORE})"|(?P<field>\w+):(?P<word>{_WORD})'
)


class Shortcut:
    def __init__(
        self, engine: Engine, ranker: BM25, has_synonyms: Callable[[list[str]], bool] | None
    ) -> None:
        self._engine, self._ranker, self._has_synonyms = engine, ranker, has_synonyms
        self._term_of = engine.analyzer.term_of
        self._fields: dict[str | None, tuple[int, int, tuple[float, ...]] | None] = {}

    def _prepare(self, field: str | None) -> tuple[int, int, tuple[float, ...]] | None:
        """A field of prose by its number, where its norms start, and its formula."""
        engine, snapshot, ranker = self._engine, self._engine.snapshot, self._ranker
        if field is not None and engine.fields().get(field) != "prose":
            return None
        *formula, norm = saturation(field, snapshot.mean_lengths[field], ranker.k1, ranker.b)
        number = snapshot.field_numbers.get(field, NOWHERE) if field else BAG
        self._fields[field] = prepared = number, engine.norms[norm], tuple(formula)
        return prepared

    def compile(self, text: str, syntax: bool) -> Program | None:
        """None if the text is of another form."""
        if not (found := _FORMS.fullmatch(text)) or not (syntax or found.lastgroup == "any"):
            return None
        form, field = found.lastgroup or "", found["field"]
        words = found[form].split(" AND " if form == "all" else " ")
        prepared = self._fields.get(field) or self._prepare(field)
        if not prepared or not OPERATORS.isdisjoint(words):
            return None
        number, norms, formula = prepared
        op = PHRASE if form == "phrase" else ALL if form == "all" and len(words) > 1 else ANY
        distinct = dict.fromkeys(words) if syntax and op != PHRASE else words
        terms = list(map(self._term_of, map(str.lower, distinct)))
        scored = [term for term in terms if term[0] != STOP_MARK]
        if not scored or (self._has_synonyms and self._has_synonyms(terms)):
            return None

        engine, kept = self._engine, terms if op == PHRASE else scored
        nodes = (op, 1 + len(kept), number, 0, 0) + (TERM, 1, number, 0, 0) * len(kept)
        program = Program(engine.snapshot, nodes, ["", *kept], engine.own_field, engine.pool)
        places, numbers = array("q"), array("d")
        scale, total = self._ranker.k1 + 1, 0.0
        for row, term in enumerate(kept, 1):
            if term[0] != STOP_MARK:
                total += (weight := idf(engine.num_docs, program.doc_freqs[row]) * scale)
                if op != PHRASE:
                    places.extend((row, norms))
                    numbers.extend((weight, *formula))
        if op == PHRASE:
            places.extend((0, norms))
            numbers.extend((total, *formula))
        program.packed = Clauses(places, numbers, engine.norms.array)
        return program
