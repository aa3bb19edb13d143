"""What a document must hold, in the index's own terms."""

from collections.abc import Iterable
from dataclasses import dataclass

from indexer.query.tree import Range
from indexer.scoring.ranker import Term


@dataclass(frozen=True, slots=True)
class Near:
    terms: tuple[str, ...]
    slop: int
    field: str | None

    def as_term(self) -> Term:
        text = f'"{" ".join(self.terms)}"' + (f"~{self.slop}" if self.slop else "")
        return Term(text, self.field, phrase=self.terms, slop=self.slop)


@dataclass(frozen=True, slots=True)
class Labelled:
    field: str
    key: str


@dataclass(frozen=True, slots=True)
class Rows:
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class All:
    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Any:
    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Without:
    part: "Condition"


Condition = Term | Near | Labelled | Range | Rows | All | Any | Without

EVERYTHING = All(())
NOTHING = Any(())


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if isinstance(condition, All) else (condition,)


def disjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if isinstance(condition, Any) else (condition,)


def all_of(conditions: Iterable[Condition]) -> Condition:
    parts = tuple(dict.fromkeys(part for each in conditions for part in conjuncts(each)))
    return parts[0] if len(parts) == 1 else All(parts)


def any_of(conditions: Iterable[Condition]) -> Condition:
    parts = tuple(dict.fromkeys(part for each in conditions for part in disjuncts(each)))
    return parts[0] if len(parts) == 1 else Any(parts)
