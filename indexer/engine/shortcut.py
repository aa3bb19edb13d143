"""Compile a query of plain words for BM25 from the template of its shape.

The kernels answer such a query in less time than it takes to parse and bind it. So, as with a
database's prepared statement, the parser and the binder see each shape once, with placeholders for
its words. `+(whale ship) -car` has the shape `+(_ _) -_`. A program made this way ranks as the
binder's does but has no `terms`, so snippets and explanations get theirs the long way.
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
from indexer.memo import Memo
from indexer.query.options import literal_operators
from indexer.query.parser import parse
from indexer.scoring.bm25 import BM25, idf

LONGEST = 2000  # characters
MOST_TEMPLATES = 1000

_WORD = re.compile(r'(?<![^ ("+:-])((?!(?:AND|OR|NOT|TO)\b)[A-Za-z0-9]{1,50}+)(?![^ )"])')
# The shapes whose reading cannot depend on their words, each of which is written here as \0.
_LEAF = r'(?:\w+:)?\0|"\0(?: \0)*"|\w+:(?:\[[\w .*-]+\]|[<>]=?[0-9.-]+)'
_ITEM = rf"(?:[+-]?\()*[+-]?(?:{_LEAF})\)*|AND|OR|NOT"
_SHAPE = re.compile(rf"(?:{_ITEM})(?: (?:{_ITEM}))*")
_FIELD = re.compile(r"(\w+):\0")
_LIST = re.compile(r"\0(?:( |(?: AND ))\0(?:\1\0)*)?")
_PHRASE = re.compile(r'"[\0 ]+"')

Shape = tuple[str, ...]  # what lies before, between and after the words


class _Template(NamedTuple):
    nodes: "array[int]"
    lines: str  # the nodes' texts, to be formatted with the terms
    places: "array[int]"  # these two are of the packed clauses
    numbers: "array[float]"  # with no weights yet
    weighted: list[tuple[int, int]]  # for each term that scores: where its weight goes, and its row
    joiner: str | None  # " " or " AND ", if the shape is only a list of words
    is_phrase: bool
    may_exclude: bool


def _template(engine: Engine, ranker: BM25, shape: Shape) -> _Template | None:
    pattern, num_words = "\0".join(shape), len(shape) - 1
    if not (_SHAPE.fullmatch(pattern) and pattern.count("\0") == num_words <= MANY_CLAUSES):
        return None
    if any(engine.fields().get(field) != "prose" for field in _FIELD.findall(pattern)):
        return None
    slots = {f"q{number}x": f"{{{number}}}" for number in range(num_words)}
    text = pattern.replace("\0", "{}").format(*slots)
    program = engine.compile(parse(text, engine.fields), ranker, once=True)
    texts = program.lines.decode().split("\n")
    if set(texts) != {"", *slots}:
        return None
    places, numbers, _ = program.packed
    numbers[WEIGHT::NUMBERS] = array("d", [0.0] * len(program.clauses))
    weighted = [  # A phrase has the weight of all its words.
        (number * NUMBERS + WEIGHT, term.node)
        for number, clause in enumerate(program.clauses)
        for term in clause.term.words or [clause.term]
    ]
    as_list = _LIST.fullmatch(pattern)
    return _Template(
        program.nodes,
        "\n".join(slots.get(text, "") for text in texts),
        places,
        numbers,
        weighted,
        as_list and (as_list[1] or " "),
        bool(_PHRASE.fullmatch(pattern)),
        "-" in pattern or "NOT" in pattern,
    )


class Shortcut:
    def __init__(
        self, engine: Engine, ranker: BM25, has_synonyms: Callable[[list[str]], bool] | None
    ) -> None:
        self._engine, self._has_synonyms = engine, has_synonyms
        self._term_of, self._scale = engine.analyzer.term_of, ranker.k1 + 1
        self._templates = Memo(partial(_template, engine, ranker), MOST_TEMPLATES)

    def compile(self, text: str, syntax: bool) -> Program | None:
        """None if the text must go the long way."""
        if len(text) > LONGEST:
            return None
        pieces = _WORD.split(text)
        if (template := self._templates[tuple(pieces[::2])]) is None:
            return None
        nodes, lines, places, numbers, weighted, joiner, is_phrase, may_exclude = template
        engine, term_of, words = self._engine, self._term_of, pieces[1::2]
        if not (syntax or joiner == " ") or (may_exclude and literal_operators(text, engine)):
            return None
        terms = [term_of(word.lower()) for word in words]
        if self._has_synonyms and self._has_synonyms(terms):
            return None
        lines = lines.format(*terms)
        if STOP_MARK in lines or len(set(words)) < len(words):
            if is_phrase:  # It keeps its stop words, but they add no weight.
                weighted = [w for w, t in zip(weighted, terms, strict=True) if t[0] != STOP_MARK]
            elif joiner:  # It loses its stop words and, in the query language, its repeats.
                terms = list(dict(zip(words, terms, strict=True)).values()) if syntax else terms
                terms = [term for term in terms if term[0] != STOP_MARK]
                shorter = self._templates["", *[joiner] * (len(terms) - 1), ""]
                if not (terms and shorter):
                    return None
                nodes, lines, places, numbers, weighted = shorter[:5]
                lines = lines.format(*terms)
            if not (weighted and (is_phrase or joiner)):
                return None

        program = Program(engine.snapshot, nodes, lines, engine.own_field, engine.pool)
        numbers, doc_freqs = numbers[:], program.doc_freqs
        for at, row in weighted:
            numbers[at] += idf(engine.num_docs, doc_freqs[row]) * self._scale
        program.packed = Clauses(places, numbers, engine.norms.array)
        return program
