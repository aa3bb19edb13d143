"""The hits of a search."""

import html
from collections.abc import Iterator, Sequence
from itertools import count, repeat
from typing import TYPE_CHECKING, Any, overload

from indexer.display import NO_MATH
from indexer.results.details import Details, Recording
from indexer.results.hit import Hit
from indexer.storage.arrays import Floats, Ints

if TYPE_CHECKING:
    import pandas


class Results(Sequence[Hit]):
    """A sequence of hits, best first. All but the ranking is read from `details` on demand."""

    corrected: str | None = None  # what was searched for, if spelling changed it
    completed: str | None = None  # the likeliest of what was, if the last word was cut short
    suggestion: str | None = None  # what may have been meant, if the query was left as it is
    rewritten: str | None = None  # what a language model made of the query
    notice: str | None = None  # what else the searcher should know
    match = "any"  # "all" if the hits have all the words that were side by side
    _hits: list[Hit] | None = None

    def __init__(
        self, details: Details, query: str, offset: int, scores: Floats, doc_nums: Ints
    ) -> None:
        """The scores and doc_nums are those from `offset` on."""
        self.query, self.offset = query, offset
        # For each field asked for, the number of matches with each value, the commonest first.
        self.facets: dict[str, dict[Any, int]] = {}
        self._details, self._scores, self._doc_nums = details, scores, doc_nums

    @property
    def hits(self) -> list[Hit]:
        if self._hits is None:
            ranked = count(self.offset + 1), self._scores.tolist(), self._doc_nums.tolist()
            self._hits = list(map(Hit, repeat(self._details), *ranked))
        return self._hits

    @property
    def details(self) -> Details:
        return self._details

    @property
    def arrays(self) -> tuple[Floats, Ints]:
        """The hits' scores and doc_nums."""
        return self._scores, self._doc_nums

    @property
    def total(self) -> int:
        """The exact number of matches."""
        return self._details.total()

    @property
    def understood(self) -> str:
        """The query as it was read, with every operator spelt out."""
        return self._details.understood()

    @property
    def excluded(self) -> list[str]:
        """What the query was read as leaving out."""
        return self._details.excluded()

    def range_of(self, field: str) -> tuple[Any, Any] | None:
        """The lowest and highest value of a number or date among all matches, if any has one."""
        return self._details.range_of(field)

    def __getstate__(self) -> dict[str, Any]:
        recording = Recording.of(self._details, self._doc_nums.tolist(), whole_search=True)
        return vars(self) | {"_details": recording, "_hits": None}

    def __len__(self) -> int:
        return len(self._scores)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    @overload
    def __getitem__(self, at: int) -> Hit: ...
    @overload
    def __getitem__(self, at: slice) -> list[Hit]: ...
    def __getitem__(self, at: int | slice) -> Hit | list[Hit]:
        return self.hits[at]

    def to_dict(self) -> dict[str, Any]:
        """What `indexer search --json` prints."""
        answer = {
            "query": self.query,
            "corrected": self.corrected,
            "total": self.total,
            "hits": [hit.to_dict() for hit in self],
        }
        extras = ("facets", "excluded", "completed", "suggestion", "rewritten", "notice")
        return answer | {name: value for name in extras if (value := getattr(self, name))}

    def to_pandas(self) -> "pandas.DataFrame":
        """A row per hit, with its stored fields as further columns."""
        import pandas

        rows = []
        for hit in self:
            row = {"rank": hit.rank, **hit.to_dict()}
            stored = row.pop("fields")
            rows.append(row | {f"fields.{k}" if k in row else k: v for k, v in stored.items()})
        empty = ["rank", "doc_id", "score", "title", "url", "snippet"]
        return pandas.DataFrame(rows, columns=None if rows else empty)

    def __repr__(self) -> str:
        lines = [f"{self.total} results for {self.corrected or self.query!r}"]
        return "\n".join(lines + [f"{hit.rank:3}. {hit!r}" for hit in self])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{hit._repr_html_()}</li>" for hit in self)
        searched = html.escape(self.corrected or self.rewritten or self.query)
        return (
            f"<p {NO_MATH}>{self.total:,} results for <b>{searched}</b></p>"
            f'<ol start="{self.offset + 1}">{items}</ol>'
        )
