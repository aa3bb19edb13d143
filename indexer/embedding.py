"""The options with which an index makes its vectors, and the one string that stores them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any
from urllib.parse import parse_qsl, urlencode

from indexer.errors import OptionError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
POOLINGS = ("mean", "cls", "last")

Encode = Callable[[list[str]], Any]  # gives a row of numbers for each text


@dataclass(frozen=True)
class Embedding:
    """How documents and queries become vectors.

    `model` is a name on the hub, a folder, or a function from a list of texts to vectors. What is
    left as None comes from the model's own files. `column` is a field that holds a document's
    vector, made with the same model. `floor` is the cosine from which a document with none of a
    query's words is a match; by default it is measured on the model.
    """

    model: str | os.PathLike[str] | Encode = DEFAULT_MODEL
    column: str | None = None
    query_prefix: str | None = None
    document_prefix: str | None = None
    pooling: str | None = None
    max_tokens: int | None = None
    floor: float | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.model, str | os.PathLike) or callable(self.model)):
            raise OptionError(
                "semantic takes True, a model's name or folder, a function, or an Embedding."
            )
        if self.pooling not in (None, *POOLINGS):
            raise OptionError(f"pooling is one of {', '.join(POOLINGS)}, not {self.pooling!r}.")
        if self.max_tokens is not None and self.max_tokens not in range(8, 10**6):
            raise OptionError(f"max_tokens is a whole number from 8, not {self.max_tokens!r}.")
        if self.floor is not None and not 0 <= self.floor <= 1:
            raise OptionError(f"floor is a cosine from 0 to 1, not {self.floor!r}.")

    def recorded(self, name: str) -> str:
        """The model's `name` with these options, as in `name?pooling=cls&max_tokens=256`."""
        given = {each.name: getattr(self, each.name) for each in fields(self)[1:]}
        options = urlencode({key: value for key, value in given.items() if value is not None})
        return f"{name}?{options}" if options else name

    @classmethod
    def parse(cls, recorded: str) -> "Embedding":
        name, mark, options = recorded.rpartition("?")
        if not mark or "=" not in options or "/" in options:
            return cls(recorded)
        numbers = {"max_tokens": int, "floor": float}
        try:
            pairs = parse_qsl(options, keep_blank_values=True)
            return cls(name, **{key: numbers.get(key, str)(value) for key, value in pairs})
        except (TypeError, ValueError) as error:
            known = ", ".join(each.name for each in fields(cls)[1:])
            raise OptionError(f"A model's options are {known}: {error}") from None
