"""Cut a query into lexemes. Whatever is not well-formed syntax comes out as a word."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, replace

from indexer.errors import QueryError
from indexer.query.ranges import read_range
from indexer.query.tree import Either, Phrase, Prefix, Query, Word, boosted
from indexer.schema import ORDERED_KINDS, Kind, find_field

MAX_LENGTH = 10_000
MAX_SLOP = 100  # under the gap between two values, so that no phrase spans them

QUOTES = '"“”„‟«»＂'
OPERATORS = frozenset(("AND", "OR", "NOT"))

_START = re.compile(r"\S")
_SIGN = re.compile(r"[+-](?=[^\s+\-)])(?![!#%&*/:<=>?@^|~]+(?!\S))")  # not in ->> or +=
_LITERAL = re.compile(r"NOT\s+\w+|[^\s()]+")
_FIELD = re.compile(r"([^\W\d][\w.-]{0,99}):(?!//)(?:\s+(?=[<>≤≥\[0-9]))?(?=[^\s)])")
_PHRASE = re.compile(rf"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}](?:~([0-9]{{1,9}}))?")
_RANGE = re.compile(r'[\[{][^\[\]{}]*[\]}]|[<>=]*\s*"[^"]*"|[<>≤≥]=?\s*[^\s()]+|[^\s()]+')
_BOOST = re.compile(r"\^([0-9]{1,3}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})(?![^\s()])")
_END_OF_WORD = re.compile(r"[\s()]")

Fields = Callable[[], Mapping[str, Kind]]  # called only if the query seems to name one


@dataclass(slots=True)
class Lexeme:
    """`kind` is "leaf", "(", ")", "+", "-" or an operator."""

    kind: str
    start: int
    end: int
    node: Query | None = None  # of a leaf
    field: str | None = None  # of the "(" in field:(a OR b)
    boost: float = 1.0  # of the ")" in (a OR b)^2


def check_length(query: str) -> None:
    if not isinstance(query, str):
        raise QueryError(f"A query is a string, not {type(query).__name__}.")
    if len(query) > MAX_LENGTH:
        raise QueryError(
            f"The query has {len(query):,} characters and the limit is {MAX_LENGTH:,}. Shorten it."
        )


class Lexer:
    def __init__(
        self, query: str, fields: Fields, strict: bool = False, literal: Container[int] = ()
    ) -> None:
        self._literal = literal
        self._query, self._fields, self._strict = query, fields, strict

    def complain(self, at: int, problem: str) -> None:
        """In strict mode, raise and point at the place."""
        if self._strict:
            start = max(0, at - 60)
            shown = "".join(c if c.isprintable() else " " for c in self._query[start : at + 20])
            raise QueryError(
                f"{problem}, at character {at + 1}:\n  {shown}\n  {' ' * (at - start)}^"
            )

    def lexemes(self) -> list[Lexeme]:
        """With balanced parentheses, and an operand on each side of an operator that needs one."""
        lexemes = self._balance(list(self._scan()))
        for at in reversed(range(len(lexemes))):
            lexeme = lexemes[at]
            before = lexemes[at - 1].kind if at else "("
            after = lexemes[at + 1].kind if at + 1 < len(lexemes) else ")"
            lacks_left = lexeme.kind in ("AND", "OR") and before not in ("leaf", ")")
            lacks_right = lexeme.kind in (*OPERATORS, "+", "-") and after in (")", "AND", "OR")
            if lacks_left or lacks_right:
                self.complain(lexeme.start, f"{lexeme.kind} lacks an operand")
                lexemes[at] = replace(lexeme, kind="leaf", node=Word(lexeme.kind.lower()))
        return lexemes

    def _balance(self, lexemes: list[Lexeme]) -> list[Lexeme]:
        opened, strays = [], set()
        for lexeme in lexemes:
            if lexeme.kind == "(":
                opened.append(lexeme.start)
            elif lexeme.kind == ")" and opened:
                opened.pop()
            elif lexeme.kind == ")":
                strays.add(lexeme.start)
        if strays := strays.union(opened):
            self.complain(min(strays), "This parenthesis has no partner")
        return [lexeme for lexeme in lexemes if lexeme.start not in strays]

    def _scan(self) -> Iterator[Lexeme]:
        at = 0
        within: list[str | None] = [None]  # the field of each open parenthesis
        while start := _START.search(self._query, at):
            at, field = start.start(), within[-1]
            lexeme = (field and self._range(at, at, field)) or self._next(at)
            if lexeme.kind == "(":
                within.append(lexeme.field or field)
            elif lexeme.kind == ")" and len(within) > 1:
                within.pop()
            yield lexeme
            at = lexeme.end

    def _next(self, at: int) -> Lexeme:
        query = self._query
        if at in self._literal and (words := _LITERAL.match(query, at)):
            # As "not" is a stop word, it takes a phrase to tell NOT NULL from NULL.
            word = Word(words[0])
            node = Either((word, Phrase(words[0]))) if words[0].startswith("NOT") else word
            return Lexeme("leaf", at, words.end(), node)
        signed = _SIGN.match(query, at) and (at == 0 or query[at - 1] not in ")" + QUOTES)
        if query[at] == ")" and (boost := _BOOST.match(query, at + 1)):
            return Lexeme(")", at, boost.end(), boost=float(boost[1]))
        if signed or query[at] in "()":
            return Lexeme(query[at], at, at + 1)
        return self._fielded(at) or self._text(at, None)

    def _fielded(self, at: int) -> Lexeme | None:
        if not (named := _FIELD.match(self._query, at)):
            return None
        fields, value_at = self._fields(), named.end()
        if (field := find_field(named[1], fields)) is None:
            self.complain(at, f"There is no field {named[1]!r} (there are: {', '.join(fields)})")
            return None
        if self._query[value_at] == "(":
            return Lexeme("(", at, value_at + 1, field=field)
        if fields[field] not in ORDERED_KINDS:
            return self._text(value_at, field)
        if not (lexeme := self._range(at, value_at, field)):
            self.complain(value_at, f"{field} takes a {fields[field]}, or a range such as [1 TO 5]")
        return lexeme

    def _range(self, at: int, value_at: int, field: str) -> Lexeme | None:
        kind = self._fields()[field]
        if kind not in ORDERED_KINDS or not (value := _RANGE.match(self._query, value_at)):
            return None
        node = read_range(field, kind, value[0].rstrip(",;?!"))
        return Lexeme("leaf", at, value.end(), node) if node else None

    def _text(self, at: int, field: str | None) -> Lexeme:
        if phrase := _PHRASE.match(self._query, at):
            if (slop := int(phrase[2] or 0)) > MAX_SLOP:
                self.complain(phrase.start(2), f"Words can be at most {MAX_SLOP} apart")
            return self._leaf(at, phrase.end(), Phrase(phrase[1], min(slop, MAX_SLOP), field))
        if self._query[at] in QUOTES:
            self.complain(at, "This quotation mark has no partner")
        end = _END_OF_WORD.search(self._query, at)
        text = self._query[at : end.start() if end else None]
        if text in OPERATORS and field is None:
            return Lexeme(text, at, at + len(text))
        base, caret, number = text.rpartition("^")
        # A letter or two before the caret, or a number, is the base of a power: x^2, 10^6.
        is_power = len(base) < 3 or not any(map(str.isalpha, base))
        if base and _BOOST.match(self._query, at + len(base)):
            text = text if is_power and not self._strict and "." not in number else base
        elif caret and base:
            self.complain(at + len(base), "A boost is a number under 1000, as in wing^2")
        stem = text.rstrip("*")
        starred = stem != text and stem and stem[0] != "*"  # *this* is emphasis
        node = Prefix(stem, field) if starred else Word(stem or text, field)
        return self._leaf(at, at + len(text), node)

    def _leaf(self, start: int, end: int, node: Query) -> Lexeme:
        if boost := _BOOST.match(self._query, end):
            return Lexeme("leaf", start, boost.end(), boosted(node, float(boost[1])))
        return Lexeme("leaf", start, end, node)
