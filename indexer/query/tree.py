"""The nodes of a parsed query. `str` of a node shows how it was understood."""

from dataclasses import dataclass


def _joined(operator: str, parts: tuple["Node", ...]) -> str:
    return str(parts[0]) if len(parts) == 1 else f"({operator.join(map(str, parts))})"


def _prefix(field: str | None) -> str:
    return f"{field}:" if field else ""


@dataclass(frozen=True, slots=True)
class Word:
    """What stands between two spaces; analysis may find any number of terms in it."""

    text: str
    field: str | None = None

    def __str__(self) -> str:
        return _prefix(self.field) + self.text


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    slop: int = 0
    field: str | None = None

    def __str__(self) -> str:
        return f'{_prefix(self.field)}"{self.text}"' + (f"~{self.slop}" if self.slop else "")


@dataclass(frozen=True, slots=True)
class Prefix:
    text: str
    field: str | None = None

    def __str__(self) -> str:
        return f"{_prefix(self.field)}{self.text}*"


@dataclass(frozen=True, slots=True)
class Range:
    """Both ends are included. Dates are seconds since 1970."""

    field: str
    low: float
    high: float
    text: str = ""

    def __str__(self) -> str:
        return _prefix(self.field) + self.text


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Node", ...]

    def __str__(self) -> str:
        return _joined(" AND ", self.parts)


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Node", ...]

    def __str__(self) -> str:
        return _joined(" OR ", self.parts)


@dataclass(frozen=True, slots=True)
class Bare(Or):
    """Words side by side: an OR not spelt out, which a match by meaning may stand in for."""


@dataclass(frozen=True, slots=True)
class Not:
    part: "Node"

    def __str__(self) -> str:
        return f"NOT {self.part}"


@dataclass(frozen=True, slots=True)
class Optional:
    """Adds to the score of a document that the rest of an AND matches."""

    part: "Node"

    def __str__(self) -> str:
        return f"MAYBE {self.part}"


Node = Word | Phrase | Prefix | Range | And | Or | Not | Optional


def describe(node: Node) -> str:
    """Without the outermost parentheses."""
    while isinstance(node, And | Or) and len(node.parts) == 1:
        node = node.parts[0]
    return str(node)[1:-1] if isinstance(node, And | Or) else str(node)
