"""What a ranker is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from indexer.errors import OptionError
from indexer.schema import check_number


class QueryTerm:
    """A term of a query that is to score. A prefix counts as one, and so does a whole phrase."""

    width = 1  # in places: more for a whole form or a phrase
    quoted = False  # a word of a phrase
    is_prefix = False
    is_name = False  # a whole form that is also found by its parts: c++, 3.11
    whole: "QueryTerm | None" = None  # the compound word that this is a part of
    words: Sequence["QueryTerm"] = ()  # of a phrase, those that score

    def __init__(
        self, text: str, field: str | None, node: int, boost: float, form: str, place: int
    ) -> None:
        self.text = text
        self.field = field
        self.node = node  # in the program
        self.boost = boost
        self.form = form  # as typed, folded but not stemmed
        self.place = place  # among the query's words, stop words included


class Collection(Protocol):
    """Of the live documents. The field None is the bag of all searched fields."""

    @property
    def num_docs(self) -> int: ...
    @property
    def searched_fields(self) -> Sequence[str]: ...
    @property
    def field_weights(self) -> Mapping[str, float]: ...
    @property
    def mean_lengths(self) -> Mapping[str | None, float]: ...


class Statistics(Protocol):
    """A query's terms, and how they occur in the collection. A row is a term in a field."""

    @property
    def collection(self) -> Collection: ...
    @property
    def terms(self) -> Sequence[QueryTerm]: ...
    @property
    def phrases(self) -> Sequence[QueryTerm]: ...
    @property
    def doc_freqs(self) -> Sequence[int]: ...  # by row
    def row(self, term: QueryTerm, field: str | None) -> int: ...
    def collection_freq(self, term: QueryTerm) -> int: ...
    def scored_row(self, row: int, field: str | None, score: Callable[[Any, Any], Any]) -> int:
        """A new row, whose frequencies are score(tf, length) of the documents in this one."""


class DocNorm(NamedTuple):
    """A number per document: its length or, if `idf` names a formula, its vector's norm."""

    field: str | None
    idf: str | None = None
    if_zero: float = 0.0


class Formula(NamedTuple):
    """tf / (saturation * tf + base + slope * norm), where `saturation` is 1 or 0"""

    saturation: float
    base: float
    slope: float
    norm: DocNorm


@dataclass(slots=True)
class Clause:
    """Adds weight * formula to each document that has the term in the field."""

    term: QueryTerm
    field: str | None
    row: int
    doc_freq: int
    idf: float
    weight: float
    formula: Formula
    # If given, the formula's tf is the sum of these, which are of one term in several fields.
    blend: tuple["Clause", ...] = ()
    freq_row: int | None = None  # where the term's frequencies are, if `row` holds scores


class Weights(dict[str, float]):
    """Field weights that can be part of a dictionary key."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


@dataclass(frozen=True)
class Ranker:
    """A similarity, whose clauses score every match, and stages that then refine the best."""

    name: ClassVar[str]
    # Whether, in the query language, `a OR a` is just `a`. Plain text is always a bag of words.
    idempotent: ClassVar[bool] = False
    # Whether `-m` and `NOT NULL` always exclude, even where the documents have them as words.
    reads_operators: ClassVar[bool] = False
    # Whether a query that finds nothing is asked again without what it only implied.
    relaxes: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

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

    def scored_fields(self, collection: Collection) -> Sequence[str]:
        """The fields that `clauses` looks at each term in, besides the term's own."""
        return ()

    def clauses(self, query: Statistics) -> list[Clause]:
        raise NotImplementedError

    def stages(self) -> Sequence[Any]:
        """Each is an `indexer.rank.Stage`."""
        return ()

    def field_scales(self, collection: Collection) -> Mapping[str, float]:
        """What `hit.field_scores` divides these fields' parts by."""
        return {}

    def settings(self) -> dict[str, Any]:
        """What `make_ranker` takes."""
        return {"name": self.name} | {each.name: getattr(self, each.name) for each in fields(self)}
