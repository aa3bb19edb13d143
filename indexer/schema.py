"""What a field is: its kind, its weight, and the names with a fixed meaning."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, get_args

from indexer.errors import OptionError

# JSON-ready. doc_id is a non-empty str; url, title and text are str when present; fetched_at is
# UTC in ISO 8601; a tombstone has "deleted": True.
Document = dict[str, Any]

Kind = Literal["prose", "label", "number", "date", "stored"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ORDERED_KINDS: tuple[Kind, ...] = ("number", "date")

MAIN_FIELD = "text"
MAX_FIELDS = 1000

# The fields of a `noarchive` page that are searched but never shown.
UNARCHIVED_FIELDS = frozenset((MAIN_FIELD, "description", "headings", "sections"))

# Fields whose kind is not left to inference, though a declaration still overrides it.
USUAL_KINDS: dict[str, Kind] = {
    "title": "prose",
    "text": "prose",
    "headings": "prose",
    "filename": "label",
    "folder": "label",
    "doc_id": "stored",
    "url": "stored",
    "deleted": "stored",
    "noarchive": "stored",
    "sections": "stored",
    "outlinks": "stored",
}


@dataclass(frozen=True, slots=True)
class Field:
    """A declared field. What is left as None is inferred, or left to the ranker."""

    kind: Kind | None = None
    weight: float | None = None

    def __post_init__(self) -> None:
        if self.kind is not None and self.kind not in KINDS:
            raise OptionError(f"{self.kind!r} is not a field kind. Use one of: {', '.join(KINDS)}.")
        if self.weight is not None:
            check_number("A field's weight", self.weight)
            object.__setattr__(self, "weight", float(self.weight))  # JSON has no NumPy numbers.


Declaration = Field | str | float | Mapping[str, Any]


def declare(fields: Mapping[str, Declaration]) -> dict[str, Field]:
    """Read `{"isbn": "label", "title": 3, "notes": Field("prose", 0.5)}`."""
    if not isinstance(fields, Mapping) or not all(isinstance(name, str) for name in fields):
        raise OptionError('fields takes a mapping, such as {"isbn": "label", "title": 3}.')
    return {name: _field(declaration) for name, declaration in fields.items()}


def _field(declaration: Any) -> Field:
    if isinstance(declaration, Field):
        return declaration
    if isinstance(declaration, Mapping) and declaration.keys() <= {"kind", "weight"}:
        return Field(**declaration)
    return Field(**{"kind" if isinstance(declaration, str) else "weight": declaration})


def fixed_kinds(fields: Mapping[str, Field]) -> dict[str, Kind]:
    """The kinds that need no inference."""
    return USUAL_KINDS | {name: field.kind for name, field in fields.items() if field.kind}


def find_field(name: str, fields: Mapping[str, Kind]) -> str | None:
    """The field of this name, ignoring case and spaces: `page_count` finds "Page Count"."""
    if name in fields:
        return name
    wanted = name.casefold().replace(" ", "_")
    return next((field for field in fields if field.casefold().replace(" ", "_") == wanted), None)


def resolve_field(name: object, fit: Mapping[str, Kind], purpose: str) -> str:
    """The field of `fit` that `name` means. If there is none, the error lists them all."""
    if isinstance(name, str) and (field := find_field(name, fit)) is not None:
        return field
    raise OptionError(
        f"Cannot {purpose} {name!r}. The fields that allow it are: {', '.join(fit) or 'none'}."
    )


def popularity_field(name: object, fields: Mapping[str, Kind]) -> str | None:
    """The number field that `name` means, or None if it is False."""
    if name is False:
        return None
    numbers: dict[str, Kind] = {field: kind for field, kind in fields.items() if kind == "number"}
    return resolve_field(name, numbers, "take popularity from")


def check_count(name: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 0:
        raise OptionError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(value)


def check_number(name: str, value: Any, most: float = 1000) -> None:
    """Refuse a parameter outside [0, most]; that also rules out NaN and infinity."""
    try:
        if math.isfinite(value) and 0 <= value <= most:
            return
    except (TypeError, OverflowError):
        pass
    raise OptionError(f"{name} must be a number from 0 to {most:g}, not {value!r}.")


def address_of(document: Mapping[str, Any]) -> str:
    """The address by which pages link to a document: its URL, or a path such as /guide/a.html."""
    url, name, folders = document.get("url", ""), document.get("filename"), document.get("folder")
    if not isinstance(name, str) or url.startswith(("http://", "https://")):
        return str(url)
    return f"/{folders[-1]}/{name}" if folders and isinstance(folders, list) else f"/{name}"


def check_positive(name: str, value: float) -> None:
    check_number(name, value)
    if not value:
        raise OptionError(f"{name} must be more than 0.")
