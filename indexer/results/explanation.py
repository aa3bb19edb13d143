"""Why a document scored as it did: a tree whose parts add up."""

import html
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from indexer.display import NO_MATH, printable

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, slots=True)
class Explanation:
    """`value` is the sum of any `parts`. A leaf's `details` are the inputs of its `formula`."""

    name: str
    value: float
    details: Mapping[str, Any] = field(default_factory=dict)
    parts: tuple["Explanation", ...] = ()
    formula: str = ""

    @classmethod
    def total(cls, name: str, parts: Sequence["Explanation"], **details: Any) -> "Explanation":
        return cls(name, sum((part.value for part in parts), 0.0), details, tuple(parts))

    def leaves(self) -> Iterator["Explanation"]:
        for part in self.parts:
            yield from part.leaves() if part.parts else (part,)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row per leaf."""
        import pandas

        rows = [{"name": leaf.name, "value": leaf.value, **leaf.details} for leaf in self.leaves()]
        return pandas.DataFrame(rows, columns=None if rows else ["name", "value"])

    def _lines(self, indent: str) -> Iterator[str]:
        shown = (
            f"{key}={value:.4g}" if isinstance(value, float) else f"{key}={value}"
            for key, value in self.details.items()
            if value is not None and key not in ("term", "field")
        )
        yield printable(f"{indent}{self.value:.4f}  {self.name}  {' '.join(shown)}").rstrip()
        if self.formula:
            yield f"{indent}        = {self.formula}"
        for part in self.parts:
            yield from part._lines(indent + "  ")

    def __str__(self) -> str:
        return "\n".join(self._lines(""))

    def _repr_html_(self) -> str:
        return f"<pre {NO_MATH}>{html.escape(str(self))}</pre>"
