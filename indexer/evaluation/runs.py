"""Read and write runs: one system's ranked documents for each query."""

import gzip
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from indexer.errors import OptionError, SourceError
from indexer.evaluation.input_files import path_of, read_table
from indexer.evaluation.input_table import (
    ANY_ID,
    DOCUMENT,
    QUERY_ID,
    InputRow,
    InputTable,
    TableLike,
)
from indexer.evaluation.input_values import table_of

Ranking = dict[str, float]  # doc_id: score, best first

_LISTED = "as listed"  # stands for a row's rank where only the order of the rows gives it
_SAMPLE = 5000  # rows from which a layout is told


@dataclass(frozen=True)
class Run:
    """One system's ranking for each query. The order is what is scored, even among ties."""

    name: str
    rankings: dict[str, Ranking] = field(repr=False)
    seconds: dict[str, float] = field(default_factory=dict, repr=False)  # per query, if timed

    def write(self, path: str | os.PathLike[str]) -> None:
        """In TREC's format: query Q0 document rank score name. A name in .gz is compressed."""
        for name in chain(self.rankings, *self.rankings.values()):
            if len(name.split()) != 1:
                raise OptionError(f"A TREC run cannot hold the id {name!r}. Remove its spaces.")
        tag = "".join(self.name.split())
        opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
        with opener(Path(path).expanduser(), "wt", encoding="utf-8") as file:
            for query_id, ranking in self.rankings.items():
                file.writelines(
                    f"{query_id} Q0 {doc_id} {rank} {score:.9g} {tag}\n"
                    for rank, (doc_id, score) in enumerate(_untied(ranking), 1)
                )


def _untied(ranking: Ranking) -> Iterator[tuple[str, float]]:
    """The ranking with each tie broken by a step that float32 keeps. trec_eval sorts by score."""
    ceiling = math.inf
    for doc_id, score in ranking.items():
        yield doc_id, (score := min(score, ceiling))
        ceiling = score - 1e-6 * max(1, abs(score))


def read_run(source: TableLike, name: str | None = None) -> Run:
    """From a TREC, CSV or JSON file, a DataFrame, or a mapping from query ids to
    {doc_id: score}, [doc_id], [(doc_id, score)] or `Results`.

    As in trec_eval, documents go by falling score, and those that tie by falling doc_id.
    """
    if isinstance(source, Run):
        return replace(source, name=name or source.name)
    path = path_of(source)
    table = read_table(path) if path else table_of(source, "run")
    rankings: dict[str, Ranking] = {}
    rows, by_rank = _rows_by_header(table) if table.header else _rows_by_position(table)
    for place, (query_id, doc_id, cell) in rows:
        ranking = rankings.setdefault(query_id, {})
        if not query_id or not doc_id:
            raise table.error(place, f"this row names no {'document' if query_id else 'query'}")
        if doc_id in ranking:
            raise table.error(place, f"{doc_id!r} is ranked twice for {query_id!r}. Keep one")
        number = len(ranking) if cell is _LISTED else _number(cell, table, place)
        ranking[doc_id] = -number if by_rank else number
    if not rankings:
        raise SourceError(f"{table.name}: there are no ranked documents in it. Check the file.")
    for query_id, ranking in rankings.items():
        rankings[query_id] = dict(sorted(ranking.items(), key=lambda p: p[::-1], reverse=True))
    return Run(name or (path.name if path else "run"), rankings)


def _rows_by_header(table: InputTable) -> tuple[Iterator[InputRow], bool]:
    """Rows of query, document and number, and whether that number is a rank."""
    query_at, doc_at = table.column((*QUERY_ID, "query", *ANY_ID)), table.column(DOCUMENT)
    if query_at is None or doc_at is None:
        raise table.lacks("an id", "query_id" if query_at is None else "doc_id")
    if (score_at := table.column(("score", "sim", "similarity"))) is not None:
        return table.cells(query_at, doc_at, score_at), False
    if (rank_at := table.column(("rank", "position"))) is not None:
        return table.cells(query_at, doc_at, rank_at), True
    if len(table.header) > 2:
        raise table.lacks("the order", "score or rank")
    return ((place, (*row, _LISTED)) for place, row in table.cells(query_at, doc_at)), True


def _rows_by_position(table: InputTable) -> tuple[Iterator[InputRow], bool]:
    """TREC's six columns, MS MARCO's `query document rank`, or `query document [score]`."""
    rows = iter(table.rows)
    top = list(islice(rows, _SAMPLE))
    width = min(len(top[0][1]), 6) if top else 0

    def picked() -> Iterator[InputRow]:
        for place, row in chain(top, rows):
            if min(len(row), 6) != width or width not in (2, 3, 5, 6):
                found = " ".join(row)[:60]
                raise table.error(place, f"expected `query Q0 doc rank score name`, not {found!r}")
            yield place, row[:5:2] if width > 3 else (*row, _LISTED)[:3]

    return picked(), width == 2 or (width == 3 and _are_ranks(top))


def _are_ranks(rows: list[InputRow]) -> bool:
    """Whether the first query's last cells count from 0 or 1, and do not fall as scores would."""
    cells = [row[-1] for _, row in rows if row[0] == rows[0][1][0]]
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    counting = (list(range(start, start + len(cells))) for start in (0, 1))
    return sorted(numbers) in counting and (len(cells) == 1 or numbers != sorted(numbers)[::-1])


def _number(cell: str, table: InputTable, place: int) -> float:
    try:
        number = float(re.sub(r"^(-?\d+),", r"\1.", cell) if "," in cell else cell)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise table.error(place, f"{cell!r} is not a score or a rank. Put a number there")
    return number
