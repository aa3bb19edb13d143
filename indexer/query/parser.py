"""Parse a query. Outside strict mode only the limits on length and depth raise.

group    = sequence ("OR" sequence)*
sequence = (("+" | "-") unary | chain)*     a sign holds for its whole group
chain    = unary ("AND" unary)*
unary    = "NOT" unary | ("(" group ")" | leaf) ("^" number)?
"""

from collections.abc import Container

from indexer.errors import QueryError
from indexer.query.lexer import OPERATORS, Fields, Lexeme, Lexer
from indexer.query.tree import (
    Adjacent,
    And,
    Bare,
    Not,
    Optional,
    Or,
    Phrase,
    Query,
    Text,
    Word,
    boosted,
)
from indexer.schema import ORDERED_KINDS

MAX_DEPTH = 50


def parse(
    query: str, fields: Fields = dict, strict: bool = False, literal: Container[int] = ()
) -> Query:
    """`literal` has the offset of each `-` and `NOT` that is no operator."""
    if query.replace(" ", "").isalnum() and OPERATORS.isdisjoint(query.split()):
        return parse_words(query)  # The same tree, with no need for the lexer.
    return _Parser(Lexer(query, fields, strict, literal).lexemes(), fields).group(0)


def parse_words(query: str) -> Query:
    """Read the query as plain words, whatever it holds."""
    return Bare(tuple(map(Word, query.split())))


class _Parser:
    def __init__(self, lexemes: list[Lexeme], fields: Fields) -> None:
        self._ahead = [Lexeme(")", 0, 0), *reversed(lexemes)]
        self._fields = fields

    def group(self, depth: int) -> Query:
        ahead = self._ahead
        sequences: list[list[Query]] = [[]]
        required: list[Query] = []
        excluded: list[Query] = []
        while (sign := ahead[-1].kind) != ")":
            if sign == "OR":
                ahead.pop()
                sequences.append([])
                continue
            chain = self._unary(depth)
            if ahead[-1].kind == "AND":
                chain = self._chain(chain, depth)
            if sign == "-" and isinstance(chain, Not):
                excluded.append(chain)
            else:
                (required if sign == "+" else sequences[-1]).append(chain)

        sequences = list(filter(None, sequences))
        if len(sequences) > 1:
            either = Or(tuple(_all(_side_by_side(sequence, [])) for sequence in sequences))
            parts = [*required, Optional(either) if required else either]
        else:
            parts = _side_by_side(sequences[0], required) if sequences else required
        group, boost = _all(parts + excluded), ahead.pop().boost
        return group if boost == 1 else boosted(group, boost)

    def _chain(self, first: Query, depth: int) -> Query:
        parts = [first]
        while self._ahead[-1].kind == "AND":
            self._ahead.pop()
            parts.append(self._unary(depth))
        return And(tuple(parts))

    def _unary(self, depth: int) -> Query:
        if depth > MAX_DEPTH:
            raise QueryError(f"The query is nested more than {MAX_DEPTH} deep. Simplify it.")
        lexeme = self._ahead.pop()
        if lexeme.node is not None:
            return lexeme.node
        if lexeme.kind in ("NOT", "-"):
            return Not(self._unary(depth + 1))
        if lexeme.kind == "+":
            return self._unary(depth + 1)
        group = self.group(depth + 1)
        return self._within(lexeme.field, group) if lexeme.field else group

    def _within(self, field: str, node: Query) -> Query:
        """Apply the field of `field:(a OR b)` to everything inside."""
        if isinstance(node, (And, Or)):
            kind = And if isinstance(node, And) else Or
            return kind(tuple(self._within(field, part) for part in node.parts))
        if isinstance(node, (Not, Optional)):
            return type(node)(self._within(field, node.part))
        if not isinstance(node, Text) or node.field or self._fields()[field] in ORDERED_KINDS:
            return node
        return node._replace(field=field)


def _side_by_side(parts: list[Query], required: list[Query]) -> list[Query]:
    """What must hold of parts with no operator between them."""
    narrowing: list[Query] = []
    others: list[Query] = []
    for part in parts:
        (narrowing if _narrows(part) else others).append(part)
    loose = tuple(others)
    if not loose:
        return required + narrowing
    if any(map(_has_phrase, parts + required)):
        alone = len(loose) == 1 and not required
        return [*required, loose[0] if alone else Adjacent(loose), *narrowing]
    only = loose[0] if len(loose) == 1 and not isinstance(loose[0], Word) else Bare(loose)
    return [*required, Optional(only) if required else only, *narrowing]


def _narrows(node: Query) -> bool:
    """Exclusions and field conditions narrow the words beside them instead of adding to them."""
    if isinstance(node, Text):
        return node.field is not None
    if isinstance(node, (And, Or)):
        return bool(node.parts) and all(map(_narrows, node.parts))
    return not isinstance(node, Optional) or _narrows(node.part)


def _has_phrase(node: Query) -> bool:
    if isinstance(node, And):
        return any(map(_has_phrase, node.parts))
    return isinstance(node, Phrase) and node.field is None and any(map(str.isalnum, node.text))


def _all(parts: list[Query]) -> Query:
    return parts[0] if len(parts) == 1 else And(tuple(parts))
