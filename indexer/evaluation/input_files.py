"""Read an InputTable from a file: JSON, JSONL, CSV, TSV, or columns with spaces between."""

import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from indexer.errors import SourceError
from indexer.evaluation.input_table import (
    QUERY_ID,
    InputRow,
    InputTable,
    TableLike,
    is_column_name,
    unguarded,
)
from indexer.evaluation.input_values import table_of
from indexer.ingest import read_rows, read_text
from indexer.ingest.files.sniffing import CONVERT_TO, format_by_name
from indexer.ingest.reader_types import suffix_of
from indexer.ingest.records.column_roles import simplified

_COMMENT = re.compile(r"#(\s|$)")
_TREC_LINE = re.compile(r"[^\s,;]+\s+Q?0\s")
# What only a writer of CSV does: quote a first cell, double a quote, quote a tab or a line's end.
_QUOTING = re.compile(r'^"|""|\t"[^"\t\n]*[\t\n]', re.MULTILINE)
_TOP_ROWS = 20  # where a header is looked for
_GAP = re.compile(r"\s*")


def path_of(source: TableLike, *usual_names: str) -> Path | None:
    """The path that `source` names, if any. For a folder, the first of `usual_names` in it."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source).expanduser()
    is_binary = format_by_name(path.name) in ("office", "workbook", "parquet")
    if is_binary or suffix_of(path.name) in CONVERT_TO:
        raise SourceError(f"{path}: this kind of file cannot be read. Save it as CSV.")
    return next((path / name for name in usual_names if (path / name).is_file()), path)


def read_table(path: Path, text: str | None = None, *, prose: bool = False) -> InputTable:
    """Read a file in any layout. With `prose`, a line without separators is a single cell."""
    text = read_text(path) if text is None else text
    kind = format_by_name(path.name)
    if kind in ("json", "jsonl") or re.match(r'\s*(\{\s*"|\[\s*["{[])', text):
        return table_of(_parse_json(text, path), str(path))
    top = [line for _, line in islice(_lines(text), _TOP_ROWS)]
    first = next((line for line in top if not _COMMENT.match(line)), "")
    rows: Iterable[InputRow]
    if _splits_at_tabs(text, top, prose):
        numbered = enumerate(io.StringIO(text), 1)
        cells = ((n, [unguarded(c.strip()) for c in line.split("\t")]) for n, line in numbered)
        rows = (row for row in cells if any(row[1]))
    elif _is_delimited(first, kind, prose):
        rows = ((line, list(map(unguarded, row))) for line, row in read_rows(path))
    else:
        rows = ((number, [line] if prose else line.split()) for number, line in _lines(text))
    rows = (row for row in rows if not _COMMENT.match(row[1][0]))
    header, body = _split_header(rows)
    comments = [line[1:].strip() for line in top if _COMMENT.match(line)]
    return InputTable(str(path), header, body, comments)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(map(str.strip, io.StringIO(text)), 1)
    return ((number, line) for number, line in lines if line)


def _splits_at_tabs(text: str, top: list[str], prose: bool) -> bool:
    """Whether tabs alone part the cells, so that spaces and quotes belong to them."""
    lines = [line for line in top if not _COMMENT.match(line)]
    widths = {line.count("\t") + 1 for line in lines}
    if len(widths) != 1 or widths == {1} or _QUOTING.search(text):
        return False
    if prose:
        return True
    if '"' in text or not any(" " in line for line in lines) or re.search(r"\t\s*(\t|$)", text):
        return False
    # Tabs and spaces may also be mixed as separators.
    if _TREC_LINE.match(lines[0]):
        return widths <= {4, 6}
    return widths != {2} or not all(re.search(r" -?[\d.]+$", line) for line in lines)


def _is_delimited(first: str, kind: str | None, prose: bool) -> bool:
    """Whether a file with this first line is CSV or the like, and not parted by spaces."""
    cells = re.split(r"[,;\t|]", first)
    if len(cells) > 1 and any(map(is_column_name, cells)):
        return True
    if prose:
        return kind == "table" or "\t" in first
    return not _TREC_LINE.match(first) and (kind == "table" or bool(re.search("[,;]", first)))


def _split_header(rows: Iterator[InputRow]) -> tuple[list[str], Iterable[InputRow]]:
    """The header, if any, and the rows below it, without empty columns on the left."""
    top = list(islice(rows, _TOP_ROWS))
    margin = min((next(at for at, c in enumerate(row) if c) for _, row in top), default=0)
    body = chain(top, rows)
    if margin:
        body = chain((line, row[margin:]) for line, row in body)
    for at, (_, row) in enumerate(top):
        if _is_header(row[margin:], first=not at):
            return list(row[margin:]), islice(body, at + 1, None)
    return [], body


def _is_header(row: Sequence[str], first: bool) -> bool:
    if len(row) == 1:  # "title" or "label" could as well be the first query
        return first and simplified(row[0]) in (*QUERY_ID, "query", "queries", "question")
    named = sum(map(is_column_name, row))
    return named >= (1 if first else 2) and not any(map(str.isdigit, row))


def _parse_json(text: str, path: Path) -> Any:
    """The one value in the text, or a list if there are several."""
    decoder, values, position = json.JSONDecoder(strict=False), [], 0
    try:
        while (gap := _GAP.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
    except json.JSONDecodeError as error:
        near = text[max(0, error.pos - 10) : error.pos + 20]
        raise SourceError(
            f"{path}:{error.lineno}: not valid JSON near {near!r} ({error.msg}). Fix the line."
        ) from None
    except (RecursionError, ValueError):
        raise SourceError(f"{path}: a value is too long or too deeply nested. Fix it.") from None
    return values[0] if len(values) == 1 else values
