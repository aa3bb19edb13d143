"""Compile a query of plain words for BM25 from the template of its shape.

The kernels answer such a query in less time than it takes to parse and bind it. So, as with a
database's prepared statement, the parser and the binder see each shape once, with placeholders for
its words. `+(whale ship) -car` has the shape `+(_ _) -_`. A program made this way ranks as the
binder's does, but its `terms` are the placeholders, so it is only for the first stage.
"""

import re
from collections.abc import Callable
from functools import partial
from itertools import compress

from indexer.analysis import STOP_MARK
from indexer.engine.engine import Engine
from indexer.engine.program import MANY_CLAUSES, Program
from indexer.kernels.clauses import NUMBERS, WEIGHT
from indexer.memo import Memo
from indexer.query.options import literal_operators
from indexer.query.parser import parse
from indexer.scoring.bm25 import BM25, idf

LONGEST = 2000  # characters
MOST_TEMPLATES = 200

_WORD = re.compile(r'(?<![^ ("+:-])((?!(?:AND|OR|NOT|TO)\b)[A-Za-z0-9]{1,50}+)(?![^ )"])')
# The shapes whose reading cannot depend on their words, each of which is written here as \0.
_LEAF = r'(?:\w+:)?\0|"\0(?: \0)*"|\w+:(?:\[[\w .*-]+\]|[<>]=?[0-9.-]+)'
_ITEM = rf"(?:[+-]?\()*[+-]?(?:{_LEAF})\)*|AND|OR|NOT"
_SHAPE = re.compile(rf"(?:{_ITEM})(?: (?:{_ITEM}))*")
_FIELD = re.compile(r"(\w+):\0")
_LIST = re.compile(r"\0(?:( |(?: AND ))\0(?:\1\0)*)?")
_PHRASE = re.compile(r'"[\0 ]+"')

Shape = tuple[str, ...]  # what lies before, between and after the words


class _Template:
    """The programs of one shape. Each is lent to one query at a time, and filled in again."""

    def __init__(self, pattern: str, text: str, slots: dict[str, str], program: Program) -> None:
        self.text = text  # with placeholders
        self.spares = [program]
        # The nodes' lines, to be formatted with the terms.
        self.lines = "\n".join(slots.get(line, "") for line in program.lines.decode().split("\n"))
        self.unweighted = program.packed.numbers[:]
        # For each term that scores: where its weight goes, and its row.
        self.weighted = []
        for number, clause in enumerate(program.clauses):
            self.unweighted[at := number * NUMBERS + WEIGHT] = 0
            # A phrase has the weight of all its words.
            self.weighted += [(at, term.node) for term in clause.term.words or [clause.term]]
        as_list = _LIST.fullmatch(pattern)
        self.joiner = as_list and (as_list[1] or " ")  # if it is only a list of words
        self.is_phrase = bool(_PHRASE.fullmatch(pattern))
        self.may_exclude = "-" in pattern or "NOT" in pattern


def _bind(engine: Engine, ranker: BM25, text: str) -> Program:
    return engine.compile(parse(text, engine.fields), ranker, once=True)


def _template(engine: Engine, ranker: BM25, shape: Shape) -> _Template | None:
    pattern, num_words = "\0".join(shape), len(shape) - 1
    if not (_SHAPE.fullmatch(pattern) and pattern.count("\0") == num_words <= MANY_CLAUSES):
        return None
    if any(engine.fields().get(field) != "prose" for field in _FIELD.findall(pattern)):
        return None
    slots = {f"q{number}x": f"{{{number}}}" for number in range(num_words)}
    text = pattern.replace("\0", "{}").format(*slots)
    program = _bind(engine, ranker, text)
    has_only_slots = set(program.lines.decode().split("\n")) == {"", *slots}
    return _Template(pattern, text, slots, program) if has_only_slots else None


class Shortcut:
    def __init__(
        self, engine: Engine, ranker: BM25, has_synonyms: Callable[[list[str]], bool] | None
    ) -> None:
        self._engine, self._ranker, self._has_synonyms = engine, ranker, has_synonyms
        self._term_of, self._scale = engine.analyzer.make_term, ranker.k1 + 1
        self._templates = Memo(partial(_template, engine, ranker), MOST_TEMPLATES)

    def compile(self, text: str, syntax: bool) -> tuple[Program, list[Program]] | None:
        """The program, and the list to which it may be given back once it has run. None if the
        text must go the long way."""
        if len(text) > LONGEST:
            return None
        pieces = _WORD.split(text)
        template = self._templates[tuple(pieces[::2])]
        if template is None or not (syntax or template.joiner == " "):
            return None
        if template.may_exclude and literal_operators(text, self._engine):
            return None
        words, terms = pieces[1::2], []
        for word in words:
            terms.append(self._term_of(word.lower()))
        if self._has_synonyms and self._has_synonyms(terms):
            return None
        lines, weighted = template.lines.format(*terms), template.weighted
        if STOP_MARK in lines or len({*words}) < len(words):
            # Stop words score only if there are no others.
            scores = [term[0] != STOP_MARK for term in terms]
            scores = scores if any(scores) else [True] * len(terms)
            if template.is_phrase:  # It keeps all its words.
                weighted = list(compress(weighted, scores))
            elif template.joiner:  # It loses those that do not score and, as a query, its repeats.
                keys = words if syntax else range(len(words))
                terms = list(dict(compress(zip(keys, terms, strict=True), scores)).values())
                template = self._templates["", *[template.joiner] * (len(terms) - 1), ""]
                if template is None:
                    return None
                lines, weighted = template.lines.format(*terms), template.weighted
            else:
                return None

        try:
            program = template.spares.pop()
        except IndexError:  # Other threads have them all.
            program = _bind(self._engine, self._ranker, template.text)
        program.look_up(lines)
        numbers, num_docs = program.packed.numbers, self._engine.num_docs
        numbers[:] = template.unweighted
        for at, row in weighted:
            numbers[at] += idf(num_docs, program.doc_freqs[row]) * self._scale
        return program, template.spares
