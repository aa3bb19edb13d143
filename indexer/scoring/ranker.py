"""What a ranker is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from indexer.errors import OptionError
from indexer.schema import check_number


class Term(NamedTuple):
    """A term of a query, perhaps confined to a field."""

    text: str
    field: str | None = None
    # Not None for a prefix such as "runn*", which counts as one term. It stands for the terms
    # that start with it and for these others: "run", the stem of "running".
    variants: tuple[str, ...] | None = None
    boost: float = 1.0
    form: str = ""  # as typed, folded but not stemmed
    num_parts: int = 0  # of a name or number that is also found by its parts: c++, 3.11
    quoted: bool = False  # a word of a phrase
    # Not empty for a phrase as a whole: its terms, and how far out of place they may be.
    phrase: tuple[str, ...] = ()
    slop: int = 0
    fallback: bool = False  # a part of a compound word that the index also has whole


class Statistics(Protocol):
    """Of the live documents. The field None is the bag of all searched fields."""

    @property
    def num_docs(self) -> int: ...
    @property
    def searched_fields(self) -> Sequence[str]: ...
    @property
    def field_weights(self) -> Mapping[str, float]: ...
    def doc_freq(self, term: Term, field: str | None) -> int: ...
    def mean_term_freq(self, term: Term) -> float: ...
    def mean_length(self, field: str | None) -> float: ...


class Size(NamedTuple):
    """A number per document: its length or, if `idf` names a formula, its vector's norm."""

    field: str | None
    idf: str | None = None
    if_zero: float = 0.0


class Norm(NamedTuple):
    """base + slope * size"""

    size: Size
    base: float = 0.0
    slope: float = 1.0


class Clause(NamedTuple):
    """Adds weight * tf / (saturation * tf + norm) to each document with the term in the field."""

    term: Term
    field: str | None
    doc_freq: int
    idf: float
    weight: float
    saturation: float  # 1 or 0
    norm: Norm
    # If given, tf is the sum over these fields of weight * the field's tf / the field's norm.
    blend: tuple[tuple[str, float, Norm], ...] = ()


class Weights(dict[str, float]):
    """Field weights that can be part of a dictionary key."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


@dataclass(frozen=True)
class Ranker:
    name: ClassVar[str]
    # Whether a term's clauses are the same whatever else is in the query.
    additive: ClassVar[bool] = False
    # Whether, in the query language, `a OR a` is just `a`. Plain text is always a bag of words.
    idempotent: ClassVar[bool] = False
    # Whether it is given each phrase as a term, beside the phrase's words.
    scores_phrases: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for name, most in ("k1", 1000), ("b", 1):
            check_number(name, getattr(self, name, 0), most)
        for name, value in vars(self).items():
            if isinstance(value, np.number):  # as from a grid of settings; JSON has no such type
                object.__setattr__(self, name, value.item())
        if (weights := getattr(self, "weights", None)) is not None:
            if not isinstance(weights, Mapping):
                raise OptionError('weights takes a mapping, such as {"title": 2, "text": 1}.')
            for field, weight in weights.items():
                check_number(f"The weight of {field}", weight)
            object.__setattr__(self, "weights", Weights({f: float(w) for f, w in weights.items()}))

    def clauses(self, terms: Sequence[Term], statistics: Statistics) -> list[Clause]:
        raise NotImplementedError

    def settings(self) -> dict[str, Any]:
        """What `make_ranker` takes."""
        return {"name": self.name} | {each.name: getattr(self, each.name) for each in fields(self)}


@dataclass(frozen=True)
class Boolean(Ranker):
    """The matching set, unranked: every score is 0, so hits come in doc_id order."""

    name = "boolean"

    def clauses(self, terms: Sequence[Term], statistics: Statistics) -> list[Clause]:
        return []
