"""The search page's state, all of which is in its URL."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any
from urllib.parse import urlencode

import indexer
from indexer.schema import ORDERED_KINDS, Kind
from indexer.values import number_of
from indexer.web.pages.range_boxes import read_bound

MAX_PAGE = 1000
MAX_FILTERS = 100

# A field's name follows these: f.category=Poetry&min.price=5&max.price=10
VALUE, LOW, HIGH = "f.", "min.", "max."
MORE = "more."  # how many of a facet's values to show: more.authors=50
VERSUS = "vs."  # before the names of the second ranker's parameters
_PANEL = ("panel", "ranker", "k1", "b")


@dataclass(frozen=True)
class SearchState:
    pairs: tuple[tuple[str, str], ...]  # the URL's parameters, without blanks and repeats

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> "SearchState":
        return cls(tuple(dict.fromkeys((name, value) for name, value in pairs if value.strip())))

    def __getitem__(self, name: str) -> str:
        return next((value for key, value in reversed(self.pairs) if key == name), "")

    def url(self, **changes: object) -> str:
        """The first page of this search, with some parameters changed; None takes one out."""
        changes = {"page": None, **changes}
        kept = [(name, value) for name, value in self.pairs if name not in changes]
        added = [(name, str(value)) for name, value in changes.items() if value is not None]
        return f"./?{urlencode(kept + added)}".rstrip("?")

    def without(self, *pairs: tuple[str, str]) -> "SearchState":
        return SearchState(tuple(pair for pair in self.pairs if pair not in pairs))

    @property
    def page(self) -> int:
        return int(min(max(number_of(self["page"]) or 1, 1), MAX_PAGE))

    @property
    def panel_open(self) -> bool:
        return any(name in _PANEL or name.startswith(VERSUS) for name, _ in self.pairs)

    @property
    def refinements(self) -> list[tuple[str, str]]:
        return [pair for pair in self.pairs if pair[0].startswith((VALUE, LOW, HIGH))]

    def _bounds(self, kinds: Mapping[str, Kind]) -> dict[str, str | None]:
        """What each range box was understood to hold, by its name."""
        bounds = {}
        for name, text in self.refinements:
            if not name.startswith(VALUE):
                kind = kinds.get(name.partition(".")[2])
                is_low = name.startswith(LOW)
                bounds[name] = read_bound(text, kind, is_low) if kind in ORDERED_KINDS else text
        return bounds

    def unreadable(self, kinds: Mapping[str, Kind]) -> list[str]:
        """The names of the range boxes that `filter` leaves out."""
        return [name for name, end in self._bounds(kinds).items() if end is None]

    def filter(self, kinds: Mapping[str, Kind]) -> dict[str, Any]:
        if len(self.refinements) > MAX_FILTERS:
            raise indexer.OptionError(f"A search takes up to {MAX_FILTERS} filters. Clear some.")
        bounds = self._bounds(kinds)
        filters: dict[str, Any] = {}
        for name, _ in self.refinements:
            field = name.partition(".")[2]
            values = [value for key, value in self.pairs if key == VALUE + field]
            low, high = bounds.get(LOW + field), bounds.get(HIGH + field)
            if values or low or high:
                filters[field] = values or (low, high)
        return filters

    def ranker(self, default: indexer.Ranker, side: str = "") -> indexer.Ranker:
        """The ranker that `ranker`, `k1` and `b` describe; with `side` VERSUS, the second one."""
        ranker = indexer.make_ranker(self[f"{side}ranker"] or default)
        # The form sends k1 and b whichever ranker is picked.
        given = {
            name: self[side + name] for name in tunable_parameters(ranker) if self[side + name]
        }
        numbers = {name: number_of(text.replace(",", ".")) for name, text in given.items()}
        return indexer.make_ranker(
            ranker, **{name: given[name] if n is None else n for name, n in numbers.items()}
        )


def tunable_parameters(ranker: indexer.Ranker) -> dict[str, float]:
    """A ranker's k1 and b, if it has them."""
    return {f.name: getattr(ranker, f.name) for f in fields(ranker) if f.name in ("k1", "b")}
