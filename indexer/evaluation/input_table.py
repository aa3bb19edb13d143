"""The rows of cells that topics, qrels and runs are read from, and their columns' usual names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from indexer.errors import SourceError
from indexer.ingest.records.column_roles import simplified

# A path, a DataFrame, a mapping from query ids, or any iterable of records.
TableLike = Any
InputRow = tuple[int, Sequence[str]]  # its line or number, and its cells

# Best first, as `simplified` spells them.
QUERY_ID = (
    *("queryid", "qid", "topicid", "questionid", "queryno", "querynum", "querynumber"),
    "topicnumber",
)
ANY_ID = ("id", "num", "number", "no", "topic")
QUERY_TEXT = ("query", "querytext", "question", "text", "title", "queries", "topic")
DOCUMENT = (
    *("docid", "corpusid", "docno", "documentid", "pid", "passageid", "document", "doc"),
    *("docids", "relevantdocs", "relevantids", "relevantdocids"),
)
GRADE = ("relevance", "grade", "rel", "judgment", "judgement", "label", "relevant", "score")
_USUAL = frozenset((*QUERY_ID, *ANY_ID, *QUERY_TEXT, *DOCUMENT, *GRADE))

# `pooling` puts an apostrophe before what a spreadsheet would run, or round as a number.
NEEDS_GUARD = re.compile(r"\s*[-=+@]|(0\d+|\d{12,}|\d+e\d+)$", re.IGNORECASE)


def is_column_name(name: object) -> bool:
    return simplified(str(name)) in _USUAL


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that `write_pool` put before it."""
    return cell[1:] if cell[:1] == "'" and NEEDS_GUARD.match(cell, 1) else cell


@dataclass
class InputTable:
    """The cells of a file or value, as text, before they are read as topics, qrels or a run."""

    name: str
    header: Sequence[str]  # empty if there is none
    rows: Iterable[InputRow]
    comments: Sequence[str] = ()
    unit: str = "line"  # or "record": what the rows' numbers count

    def column(self, names: Iterable[str], but: Iterable[int | None] = ()) -> int | None:
        """The position in the header of the first of `names`, passing over the columns in `but`."""
        spelt = [simplified(name) for name in self.header]
        places = (spelt.index(name) for name in names if name in spelt)
        return next((at for at in places if at not in but), None)

    def cells(self, *columns: int | None) -> Iterator[InputRow]:
        """Each row, cut down to these columns. A column that is None or missing is empty."""
        for place, row in self.rows:
            if self.header and any(row[len(self.header) :]):
                raise self.error(
                    place,
                    f"the row has {len(row)} cells and the header {len(self.header)}. "
                    "Put quotes around a cell that holds the separator",
                )
            yield place, ["" if at is None or at >= len(row) else row[at] for at in columns]

    def error(self, place: int, reason: str) -> SourceError:
        where = f":{place}" if self.unit == "line" else f", {self.unit} {place}"
        return SourceError(f"{self.name}{where}: {reason}.")

    def lacks(self, what: str, usual: str) -> SourceError:
        return SourceError(
            f"{self.name}: no column holds {what}. Name it {usual}; "
            f"the columns are now {', '.join(map(repr, self.header))}."
        )
