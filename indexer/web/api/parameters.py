"""Validate the API's search parameters, and pass them on to the index."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl

import orjson
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator

import indexer

MAX_K = 1000
MAX_DEPTH = 100_000  # page * k
MAX_FILTER_VALUES = 1000
FACET_VALUES = 100

_SCALARS = (str, int, float)


class Scoring(BaseModel):
    """The parameters that a score depends on."""

    model_config = ConfigDict(extra="forbid")

    q: str = Field("", description='Words, "phrases", AND, OR, NOT, prefix*, field:value.')
    ranker: str | None = Field(None, description=f"One of {', '.join(indexer.RANKERS)}.")
    k1: float | None = Field(None, description="How soon a term's repeats stop counting.")
    b: float | None = Field(None, description="How much length counts against a hit, 0 to 1.")
    correct: bool = Field(True, description="Put misspelt words right, and finish the last.")
    syntax: bool = Field(True, description="False reads the query as plain words.")

    @classmethod
    def from_query_string(cls, query_string: bytes) -> Self:
        """A blank parameter counts as left out, as forms send them; so does `_`, a cache buster."""
        given: dict[str, Any] = {}
        text = query_string.decode(errors="replace")
        for name, value in parse_qsl(text, keep_blank_values=True):
            name = "filters" if name == "filter" else name
            if name in ("filters", "facets") and value:
                given.setdefault(name, []).append(value)
            elif (value or name == "q") and name != "_":
                given[name] = value
        return cls.model_validate(given)

    def chosen_ranker(self, default: str | indexer.Ranker) -> str | indexer.Ranker | None:
        if self.k1 is None and self.b is None:
            return self.ranker
        return indexer.make_ranker(self.ranker or default, k1=self.k1, b=self.b)


class Explain(Scoring):
    doc_id: str = Field(description="The document whose score is taken apart.")


class Matching(Scoring):
    """The parameters of a score, and those that say which documents match."""

    filters: str | dict[str, Any] | None = Field(
        None,
        validation_alias=AliasChoices("filters", "filter"),
        description="What every hit must match: a query such as price:<10, or JSON such as "
        '{"category": ["Poetry", "Art"], "price": {"min": 5, "max": 10}}.',
    )
    match: Literal["any", "all", "best"] = Field(
        "any", description="Which words a hit must have; best is all, if that finds a hit."
    )

    @field_validator("filters", mode="plain", json_schema_input_type=str | dict[str, Any] | None)
    @classmethod
    def _read_filters(cls, given: object) -> str | dict[str, Any] | None:
        if isinstance(given, list) and all(isinstance(each, str) for each in given):
            if len(given) > 1 and any(map(_is_json, given)):
                raise ValueError("give one JSON object, or else several queries")
            given = given[0] if len(given) == 1 else " AND ".join(f"({each})" for each in given)
        if isinstance(given, str) and _is_json(given):
            given = orjson.loads(given)
        if isinstance(given, dict):
            return {field: _bounded(field, value) for field, value in given.items()}
        if not isinstance(given, str | None):
            raise ValueError("give a query, or an object from fields to values")
        return given


class PassageSearch(Matching):
    q: str = Field(description="A query, as for a search.")
    k: int = Field(5, ge=0, le=100, description="The most passages to give.")

    def run(self, index: indexer.Index) -> list[indexer.Passage]:
        return index.passages(
            self.q,
            self.k,
            ranker=self.chosen_ranker(index.ranker),
            correct=self.correct,
            syntax=self.syntax,
            filter=self.filters,
            match=self.match,
        )


class Search(Matching):
    k: int = Field(10, ge=0, le=MAX_K, description="Hits on a page.")
    page: int = Field(1, ge=1, le=MAX_DEPTH, description="Counts from 1.")
    facets: Annotated[list[str], Field(max_length=50)] | None = Field(
        None, description=f"Fields to count the {FACET_VALUES} commonest values of: category,year."
    )
    sort: str | None = Field(None, description="A field; -price descends.")
    like: str | None = Field(None, description="In place of q: a doc_id to find the like of.")
    passages: int = Field(0, ge=0, le=20, description="How many of each hit's sections to add.")
    record: bool = Field(True, description="False keeps it out of the insights, as while typing.")
    explain: bool = Field(False, description="Add an explanation to each hit.")
    rewrite: bool = Field(False, description="Let the configured language model reword q.")

    @field_validator("facets", mode="before")
    @classmethod
    def _split(cls, given: object) -> object:
        names = [given] if isinstance(given, str) else given
        if isinstance(names, list) and all(isinstance(each, str) for each in names):
            return [name.strip() for each in names for name in each.split(",") if name.strip()]
        return given

    def run(self, index: indexer.Index) -> indexer.Results:
        if self.page * self.k > MAX_DEPTH:
            raise indexer.OptionError(f"page × k can be at most {MAX_DEPTH:,}. Narrow the search.")
        options: dict[str, Any] = {
            "ranker": self.chosen_ranker(index.ranker if self.like is None else "bm25"),
            "offset": (self.page - 1) * self.k,
            "filter": self.filters,
            "sort": self.sort,
            "facets": dict.fromkeys(self.facets, FACET_VALUES) if self.facets else None,
        }
        if self.like is not None:
            options["ranker"] = options["ranker"] or "bm25"
            return index.similar(self.like, self.k, **options)
        if "q" not in self.model_fields_set and self.filters is None and self.sort is None:
            raise indexer.OptionError("q is missing. Say what to search for, as in q=whale.")
        return index.search(
            self.q,
            self.k,
            correct=self.correct,
            syntax=self.syntax,
            match=self.match,
            rewrite=self.rewrite,
            **options,
        )

    @property
    def is_light(self) -> bool:
        """Whether the search is sure to be quick enough to run on the event loop."""
        extras = self.filters, self.facets, self.sort, self.like, self.explain, self.rewrite
        return (
            len(self.q) <= 100
            and "*" not in self.q
            and self.page * self.k <= 30
            and not any(extras)
            and self.ranker is None  # Another ranker may need setting up.
            and self.k1 is None
            and self.b is None
        )


def _is_json(text: str) -> bool:
    return text.lstrip().startswith("{")


def _bounded(field: str, value: object) -> object:
    """Refuse a filter's value if it is long or nested. `Index.search` checks the rest."""
    values = value if isinstance(value, list) else [value]
    if isinstance(value, dict) and value.keys() <= {"min", "max"}:
        values = [end for end in value.values() if end is not None]
    if len(values) > MAX_FILTER_VALUES or not all(isinstance(each, _SCALARS) for each in values):
        raise ValueError(
            f"{field!r} takes a value, a list of up to {MAX_FILTER_VALUES:,}, "
            'or a range such as {"min": 1, "max": 5}'
        )
    return value
