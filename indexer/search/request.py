"""What was asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from indexer.errors import OptionError
from indexer.index.columns import Columns
from indexer.query.filters import Filter
from indexer.schema import check_count

Facets = str | Sequence[str] | Mapping[str, int | None]
Rewrite = bool | Callable[[str], str]


@dataclass(slots=True)
class Request:
    query: Any  # text; a tree is replaced by its description
    k: int = 10
    correct: bool = True
    syntax: bool = True
    strict: bool = False
    offset: int = 0
    filter: Filter | None = None
    sort: str | None = None
    facets: Facets | None = None
    match: str = "any"
    rewrite: Rewrite = False

    def is_as_typed(self) -> bool:
        """Whether it asks for its text with nothing put right, added or required."""
        if self.correct or self.rewrite or self.filter is not None:
            return False
        return self.match == "any" and type(self.query) is str


def read_facets(facets: Facets, columns: Columns) -> dict[str, int | None]:
    """Each field, and the most values to give for it."""
    if isinstance(facets, str):
        facets = [facets]
    if not isinstance(facets, Iterable):
        raise OptionError('facets takes field names, or a mapping such as {"authors": 10}.')
    limits = facets.items() if isinstance(facets, Mapping) else [(name, None) for name in facets]
    return {
        columns.resolve(name, "facet by"): None if most is None else check_count(name, most)
        for name, most in limits
    }
