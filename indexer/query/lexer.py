"""Cut a query into lexemes. Whatever is not well-formed syntax comes out as a word."""

import re
from collections.abc import Callable, Container, Mapping

from indexer.errors import QueryError
from indexer.query.ranges import read_range
from indexer.query.tree import Either, Phrase, Prefix, Query, Word, boosted
from indexer.schema import ORDERED_KINDS, Kind, find_field

MAX_LENGTH = 10_000
MAX_SLOP = 100  # under the gap between two values, so that no phrase spans them

QUOTES = '"“”„‟«»＂'
OPERATORS = frozenset(("AND", "OR", "NOT"))
_PREFIXED, _INFIXED = OPERATORS | {"+", "-"}, ("AND", "OR")  # need an operand after, and before

_SIGN = r"[+-](?=[^\s+\-)])(?![!#%&*/:<=>?@^|~]+(?!\S))"  # not in ->> or +=
_START = re.compile(
    rf"(?P<mark>[()]|(?<![){QUOTES}]){_SIGN}|(?:AND|OR|NOT)(?![^\s()]))|(?P<word>\w+(?![^\s()]))|\S"
)
_LITERAL = re.compile(r"NOT\s+\w+|[^\s()]+")
_FIELD = re.compile(r"([^\W\d][\w.-]{0,99}):(?!//)(?:\s+(?=[<>≤≥\[0-9]))?(?=[^\s)])")
_PHRASE = re.compile(rf"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}](?:~([0-9]{{1,9}}))?")
_RANGE = re.compile(r'[\[{][^\[\]{}]*[\]}]|[<>=]*\s*"[^"]*"|[<>≤≥]=?\s*[^\s()]+|[^\s()]+')
_BOOST = re.compile(r"\^([0-9]{1,3}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})(?![^\s()])")
_END_OF_WORD = re.compile(r"[\s()]")

Fields = Callable[[], Mapping[str, Kind]]  # called only if the query seems to name one


class Lexeme:
    """`kind` is "leaf", "(", ")", "+", "-" or an operator."""

    field: str | None = None  # of the "(" in field:(a OR b)
    boost = 1.0  # of the ")" in (a OR b)^2

    def __init__(self, kind: str, start: int, end: int, leaf: Query | None = None) -> None:
        self.kind, self.start, self.end, self.node = kind, start, end, leaf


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
        lexemes, after = self._scan(), ")"
        for at in range(len(lexemes) - 1, -1, -1):
            if (kind := lexemes[at].kind) in _PREFIXED:
                before = lexemes[at - 1].kind if at else "("
                if after in (")", "AND", "OR") or (
                    kind in _INFIXED and before not in ("leaf", ")")
                ):
                    self.complain(lexemes[at].start, f"{kind} lacks an operand")
                    lexemes[at].node = Word(kind.lower())
                    lexemes[at].kind = kind = "leaf"
            after = kind
        return lexemes

    def _scan(self) -> list[Lexeme]:
        """Without the parentheses that have no partner."""
        query, at, field = self._query, 0, None
        lexemes: list[Lexeme] = []
        strays: list[Lexeme] = []
        opened: list[tuple[Lexeme, str | None]] = []  # each with the field that held before it
        while found := _START.search(query, at):
            at, end = found.span()
            if field and (condition := self._range(at, at, field)):
                lexeme = condition
            elif at in self._literal:
                lexeme = self._as_written(at)
            elif found.lastgroup == "word":
                lexeme = Lexeme("leaf", at, end, Word(found[0]))
            elif found.lastgroup == "mark":
                lexeme = Lexeme(found[0], at, end)
            else:
                lexeme = self._fielded(at) or self._text(at, None)
            if lexeme.kind == "(":
                opened.append((lexeme, field))
                field = lexeme.field or field
            elif lexeme.kind == ")":
                if boost := _BOOST.match(query, end):
                    lexeme.end, lexeme.boost = boost.end(), float(boost[1])
                if opened:
                    _, field = opened.pop()
                else:
                    strays.append(lexeme)
            lexemes.append(lexeme)
            at = lexeme.end
        if not (opened or strays):
            return lexemes
        starts = {lexeme.start for lexeme in strays} | {lexeme.start for lexeme, _ in opened}
        self.complain(min(starts), "This parenthesis has no partner")
        return [lexeme for lexeme in lexemes if lexeme.start not in starts]

    def _as_written(self, at: int) -> Lexeme:
        words = _LITERAL.match(self._query, at)
        assert words
        # As "not" is a stop word, it takes a phrase to tell NOT NULL from NULL.
        word = Word(words[0])
        node = Either((word, Phrase(words[0]))) if words[0].startswith("NOT") else word
        return Lexeme("leaf", at, words.end(), node)

    def _fielded(self, at: int) -> Lexeme | None:
        if not (named := _FIELD.match(self._query, at)):
            return None
        fields, value_at = self._fields(), named.end()
        if (field := find_field(named[1], fields)) is None:
            self.complain(at, f"There is no field {named[1]!r} (there are: {', '.join(fields)})")
            return None
        if self._query[value_at] == "(":
            opening = Lexeme("(", at, value_at + 1)
            opening.field = field
            return opening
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
