"""A query as an immutable tree. `str` of a node shows how it was understood."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T", bound=type)


def _node(kind: T) -> T:
    """Nodes are named tuples, which are quick to make. But And((a, b)) is not Or((a, b))."""

    def equal(self: Any, other: Any) -> bool:
        return type(self) is type(other) and tuple.__eq__(self, other)

    for name, method in ("__eq__", equal), ("__ne__", lambda *both: not equal(*both)):
        setattr(kind, name, method)
    return kind


def _leaf(field: str | None, text: str, boost: float = 1.0) -> str:
    return (f"{field}:" if field else "") + text + (f"^{boost:.3g}" if boost != 1 else "")


def _joined(operator: str, parts: tuple["Query", ...]) -> str:
    return str(parts[0]) if len(parts) == 1 else f"({operator.join(map(str, parts))})"


@_node
class Word(NamedTuple):
    """What stands between two spaces; analysis may find any number of terms in it."""

    text: str
    field: str | None = None
    boost: float = 1.0

    def __str__(self) -> str:
        return _leaf(self.field, self.text, self.boost)


@_node
class Term(NamedTuple):
    """A term as the index has it, which is not analysed again."""

    text: str
    field: str | None = None
    boost: float = 1.0

    def __str__(self) -> str:
        return _leaf(self.field, self.text, self.boost)


@_node
class Phrase(NamedTuple):
    text: str
    slop: int = 0
    field: str | None = None
    boost: float = 1.0

    def __str__(self) -> str:
        slop = f"~{self.slop}" if self.slop else ""
        return _leaf(self.field, f'"{self.text}"{slop}', self.boost)


@_node
class Prefix(NamedTuple):
    text: str
    field: str | None = None
    boost: float = 1.0

    def __str__(self) -> str:
        return _leaf(self.field, f"{self.text}*", self.boost)


@_node
class Range(NamedTuple):
    """Of numbers, or of dates as seconds since 1970. An end counts unless it is open."""

    field: str
    low: float
    high: float
    low_open: bool = False
    high_open: bool = False
    text: str = ""  # as typed

    def __str__(self) -> str:
        ends = f"{'[{'[self.low_open]}{self.low} TO {self.high}{']}'[self.high_open]}"
        return _leaf(self.field, self.text or ends)


@_node
class Label(NamedTuple):
    """The whole of a label, whatever its case, accents and spacing."""

    field: str
    text: str

    def __str__(self) -> str:
        return _leaf(self.field, f'"{self.text}"')


@_node
class Documents(NamedTuple):
    """Certain rows of one snapshot. A stage that chose them may note numbers for each."""

    doc_nums: tuple[int, ...]
    notes: tuple[tuple[float, ...], ...] = ()

    def __str__(self) -> str:
        return f"<{len(self.doc_nums)} documents>"


@_node
class And(NamedTuple):
    parts: tuple["Query", ...]

    def __str__(self) -> str:
        return _joined(" AND ", self.parts)


class Adjacent(And):
    """Parts side by side, of which one is a phrase: an AND that was not spelt out."""

    __slots__ = ()


@_node
class Or(NamedTuple):
    parts: tuple["Query", ...]

    def __str__(self) -> str:
        return _joined(" OR ", self.parts)


class Bare(Or):
    """Words side by side: an OR that was not spelt out."""

    __slots__ = ()


class Either(Or):
    """What was typed, and then what else may have been meant by it."""

    __slots__ = ()


@_node
class Not(NamedTuple):
    part: "Query"

    def __str__(self) -> str:
        return f"NOT {self.part}"


@_node
class Optional(NamedTuple):
    """Adds to the score of a document that the rest of an AND matches."""

    part: "Query"

    def __str__(self) -> str:
        return f"MAYBE {self.part}"


@_node
class Filtered(NamedTuple):
    """The matches of `part` that `filter` matches too. Only `part` scores."""

    part: "Query"
    filter: "Query"

    def __str__(self) -> str:
        return f"{self.part} FILTER {self.filter}"


@_node
class Everything(NamedTuple):
    def __str__(self) -> str:
        return "*"


Text = Word | Phrase | Prefix
Query = Text | Term | Range | Label | Documents | And | Or | Not | Optional | Filtered | Everything


def describe(query: Query) -> str:
    """Without the outermost parentheses."""
    while isinstance(query, And | Or) and len(query.parts) == 1:
        query = query.parts[0]
    return str(query)[1:-1] if isinstance(query, And | Or) else str(query)


def wanted_parts(query: Query) -> tuple[Query, ...]:
    """A node's children, less what it excludes or filters by."""
    if isinstance(query, (And, Or)):
        return query.parts
    return (query.part,) if isinstance(query, (Optional, Filtered)) else ()


def walk(query: Query) -> list[Query]:
    """Each node in the order typed, but nothing below an exclusion or in a filter."""
    nodes = [query]
    for part in wanted_parts(query):
        nodes += [part] if type(part) is Word else walk(part)
    return nodes


def rewrite(query: Query, change: Callable[[Query], Query]) -> Query:
    """Apply `change` to each node that `walk` gives, from the leaves up."""
    if isinstance(query, (And, Or)):
        query = type(query)(tuple([rewrite(part, change) for part in query.parts]))
    elif isinstance(query, (Optional, Filtered)):
        query = query._replace(part=rewrite(query.part, change))
    return change(query)


def boosted(query: Query, boost: float) -> Query:
    """With the weight of all that scores in it multiplied."""

    def change(node: Query) -> Query:
        return node._replace(boost=node.boost * boost) if isinstance(node, Text | Term) else node

    return rewrite(query, change)
