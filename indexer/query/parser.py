"""Parse a query. Outside strict mode only the limits on length and depth raise.

group    = sequence ("OR" sequence)*
sequence = (("+" | "-") unary | chain)*     a sign holds for its whole group
chain    = unary ("AND" unary)*
unary    = "NOT" unary | "(" group ")" | leaf
"""

from dataclasses import replace

from indexer.errors import QueryError
from indexer.query.lexer import Fields, Lexeme, Lexer, check_length
from indexer.query.tree import And, Bare, Node, Not, Optional, Or, Phrase, Range, Word
from indexer.schema import ORDERED_KINDS

MAX_DEPTH = 50


def parse(query: str, fields: Fields = dict, strict: bool = False) -> Node:
    return _Parser(Lexer(query, fields, strict).lexemes(), fields).group(0)


def parse_words(query: str) -> Node:
    """Read the query as plain words, whatever it holds."""
    check_length(query)
    return Bare(tuple(map(Word, query.split())))


class _Parser:
    def __init__(self, lexemes: list[Lexeme], fields: Fields) -> None:
        self._ahead = [Lexeme(")", 0, 0), *reversed(lexemes)]
        self._fields = fields

    def _take(self, kind: str) -> bool:
        found = self._ahead[-1].kind == kind
        if found:
            self._ahead.pop()
        return found

    def group(self, depth: int) -> Node:
        sequences: list[list[Node]] = [[]]
        required: list[Node] = []
        excluded: list[Node] = []
        while not self._take(")"):
            if self._take("OR"):
                sequences.append([])
                continue
            sign = self._ahead[-1].kind
            chain = self._chain(depth)
            if sign == "-" and isinstance(chain, Not):
                excluded.append(chain)
            else:
                (required if sign == "+" else sequences[-1]).append(chain)

        sequences = [sequence for sequence in sequences if sequence]
        if len(sequences) > 1:
            either = Or(tuple(_all(_side_by_side(sequence, [])) for sequence in sequences))
            parts = [*required, Optional(either) if required else either]
        else:
            parts = _side_by_side(sequences[0] if sequences else [], required)
        return _all(parts + excluded)

    def _chain(self, depth: int) -> Node:
        parts = [self._unary(depth)]
        while self._take("AND"):
            parts.append(self._unary(depth))
        return _all(parts)

    def _unary(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise QueryError(f"The query is nested more than {MAX_DEPTH} deep. Simplify it.")
        lexeme = self._ahead.pop()
        if lexeme.kind in ("NOT", "-"):
            return Not(self._unary(depth + 1))
        if lexeme.kind == "+":
            return self._unary(depth + 1)
        if lexeme.node is not None:
            return lexeme.node
        group = self.group(depth + 1)
        return self._within(lexeme.field, group) if lexeme.field else group

    def _within(self, field: str, node: Node) -> Node:
        """Apply the field of `field:(a OR b)` to everything inside."""
        if isinstance(node, And | Or):
            kind = And if isinstance(node, And) else Or
            return kind(tuple(self._within(field, part) for part in node.parts))
        if isinstance(node, Not | Optional):
            return type(node)(self._within(field, node.part))
        if isinstance(node, Range) or node.field or self._fields()[field] in ORDERED_KINDS:
            return node
        return replace(node, field=field)


def _side_by_side(parts: list[Node], required: list[Node]) -> list[Node]:
    """What must hold of parts with no operator between them."""
    if any(map(_has_phrase, parts + required)):
        return required + parts
    narrowing = [part for part in parts if _narrows(part)]
    loose = tuple(part for part in parts if not _narrows(part))
    if not loose:
        return required + narrowing
    only = loose[0] if len(loose) == 1 and not isinstance(loose[0], Word) else Bare(loose)
    return [*required, Optional(only) if required else only, *narrowing]


def _narrows(node: Node) -> bool:
    """Exclusions and field conditions narrow the words beside them instead of adding to them."""
    if isinstance(node, And | Or):
        return bool(node.parts) and all(map(_narrows, node.parts))
    if isinstance(node, Optional):
        return _narrows(node.part)
    return isinstance(node, Not | Range) or node.field is not None


def _has_phrase(node: Node) -> bool:
    if isinstance(node, And):
        return any(map(_has_phrase, node.parts))
    return isinstance(node, Phrase) and node.field is None and any(map(str.isalnum, node.text))


def _all(parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else And(tuple(parts))
