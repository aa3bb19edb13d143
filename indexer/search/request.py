"""What was asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from indexer.errors import OptionError

Filter = str | Mapping[str, Any]
Facets = str | Sequence[str] | Mapping[str, int | None]


@dataclass(slots=True)
class Request:
    query: str
    k: int = 10
    correct: bool = True
    syntax: bool = True
    strict: bool = False
    offset: int = 0
    filter: Filter | None = None
    sort: str | None = None
    facets: Facets | None = None


def check_count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or int(value) < 0:
        raise OptionError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(value)
