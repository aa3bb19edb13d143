"""Read a CSV or TSV table, as a program or a spreadsheet saved it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from statistics import median_high
from typing import Any

from indexer.errors import SourceError
from indexer.ingest.files.decoding import encoding_for, read_bytes
from indexer.ingest.reader_types import (
    Batch,
    InvalidRecordError,
    ReadContext,
    SourceFile,
    UnreadableError,
)
from indexer.ingest.records.batching import batched
from indexer.ingest.records.column_roles import (
    IdKind,
    id_column,
    refuse_many_fields,
    renames,
    require_chosen_columns,
    role_of,
    simplified,
)
from indexer.ingest.records.documents import Normaliser, record_id
from indexer.ingest.records.ids import IdAssigner
from indexer.ingest.tables import cells
from indexer.ingest.tables.rows import DelimitedRows, Row, RowSource
from indexer.schema import Document

_TEXT_FIELDS = ("doc_id", "url", "title", "text")
_TOP_ROWS = 30  # where a header is looked for
_WHOLE_AS_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)\.0")  # as pandas writes ids if one is missing
_TOTAL = re.compile(r"((grand |sub)?totals?|sum):?", re.IGNORECASE)
_GUARDED = ("'=", "'+", "'-", "'@")  # how an export keeps a cell from becoming a formula


def read(file: SourceFile, context: ReadContext) -> Iterator[Batch]:
    data = read_bytes(file.path)
    rows = DelimitedRows(data, file.path.name, encoding_for(data, context))
    assigner = IdAssigner(file.id_prefix, table=True)
    return batched(documents(rows, file, context, assigner), file.size, assigner)


def documents(
    rows: RowSource, file: SourceFile, context: ReadContext, assigner: IdAssigner
) -> Iterator[Document]:
    """A document for each row. Rows of a file that was found in a folder name that file."""
    # A column's type depends on all its cells, so a first, silent pass goes through them.
    silent = replace(context, report=lambda _: None)
    names, body, _ = _parse_layout(rows, silent)
    values = _column_values(names, body, rows.separator, context)
    names, body, id_kind = _parse_layout(rows, context)
    normaliser = Normaliser({})
    file_fields = file.fields() if file.in_folder else {}
    repeated_ids = 0
    for line, row in body:
        record = {}
        for name, typed, cell in zip(names, values, row, strict=False):
            value = typed[cell] if cell in typed else _text_value(name, cell)
            if cell and value is not None:
                record[name] = value
        try:
            document = normaliser.document(record)
            kind = id_kind if "doc_id" in record else normaliser.id_kind(record, document)
            try:
                admitted = assigner.assign(document, kind, f"line {line}")
            except InvalidRecordError as error:
                if not context.stray:
                    raise
                repeated_ids += 1
                if repeated_ids == 1:
                    context.report(f"{context.name}:{line}: {error}. Such rows get new ids.")
                own = {"doc_id": record_id(document), "original_doc_id": document["doc_id"]}
                admitted = [document | own]
            yield from (file_fields | each for each in admitted) if file_fields else admitted
        except InvalidRecordError as error:
            context.reject(line, error)


def names_a_field(rows: RowSource, context: ReadContext) -> bool:
    """Whether the table's header has a column for the id, URL, title or text."""
    top = [row for _, row in islice(rows.read(context), _TOP_ROWS)]
    chosen = set(map(simplified, context.options.columns.values()))
    header = top[_header_index(top)] if len(top) > 1 else []
    return any(role_of(cell) or simplified(cell) in chosen for cell in header)


def _text_value(name: str, cell: str) -> str | list[str]:
    """The value of a cell that is not a number, a date or a truth value."""
    if cell.startswith(_GUARDED):
        return cell[1:]
    if name == "doc_id" and _WHOLE_AS_DECIMAL.fullmatch(cell):
        return cell.removesuffix(".0")
    items = cells.as_list(cell) if cell.startswith("[") and name not in _TEXT_FIELDS else None
    return cell if items is None else items


def _parse_layout(rows: RowSource, context: ReadContext) -> tuple[list[str], Iterator[Row], IdKind]:
    """The field name of each column, the rows that hold records, and the kind of their ids."""
    rest = rows.read(context)
    top = list(islice(rest, _TOP_ROWS))
    if not top:
        return [], rest, "own"
    at = _header_index([row for _, row in top])
    for line, _ in top[:at]:
        context.report(f"{context.name}:{line}: this row is above the header. Skipped.")
    line, header = top[at]
    if (
        rows.separator == "\t"
        and len(header) == 2
        and re.fullmatch(r"\S*\d\S*", header[0])
        and not role_of(header[1])
    ):
        header = ["id", "text"]  # the layout of MS MARCO and its many followers
    elif _is_header(header):
        at += 1
    else:
        raise UnreadableError(f"line {line} holds values, not column names. Add a header row")
    columns, chosen = _field_names(header), context.options.columns
    if context.stray:
        refuse_many_fields(columns)
    require_chosen_columns(columns, context)
    new_names = renames(columns, chosen)
    names = [new_names.get(name, name) for name in columns]
    return names, _records(chain(top[at:], rest), names, context), id_column(columns, chosen)[1]


def _header_index(rows: list[list[str]]) -> int:
    """Which row is the header. Titles, notes and group names above it fill fewer cells."""
    filled = [sum(map(bool, row)) for row in rows]
    several = [count for count in filled if count > 1]
    if len(several) * 3 <= len(rows):  # a table of one column
        return 0
    first_wide = next(at for at, count in enumerate(filled) if count * 2 > median_high(several))
    for at, row in enumerate(rows[: first_wide + 3]):
        is_note = at < first_wide and filled[at] <= 2  # such as "Title:,Stock list"
        if filled[at] > max(filled[:at], default=1) and any(map(role_of, row)) and not is_note:
            return at
    return first_wide


def _is_header(row: list[str]) -> bool:
    """Whether a row holds column names. Prose, links and numbers other than years are values."""
    if any(map(role_of, row)):
        return True
    return not any(
        len(cell) > 200 or "://" in cell or (re.fullmatch(r"[-\d.,/]+", cell) and len(cell) != 4)
        for cell in row
    )


def _field_names(header: list[str]) -> list[str]:
    """Names that can be typed in a filter: "In Stock" becomes in_stock."""
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = "_".join(re.sub(r"[^\w\u0300-\U0010ffff]+", " ", cell.lower()).split())
        name = name or f"column_{number}"
        names.append(f"{name}_{number}" if name in names else name)
    return names


def _records(rows: Iterator[Row], names: list[str], context: ReadContext) -> Iterator[Row]:
    """The rows less those that a spreadsheet adds: units below the header, totals at the end."""
    current, first = next(rows, None), True
    while current:
        (line, row), following = current, next(rows, None)
        if any(row[len(names) :]):
            context.reject(
                line,
                f"the row has {len(row)} cells and the header {len(names)} "
                "(a cell that holds the separator needs quotes)",
            )
        elif first and following and _is_units(row, following[1], names):
            context.report(f"{context.name}:{line}: this row gives units. Skipped.")
        elif not (first or following) and _is_totals(row):
            context.report(f"{context.name}:{line}: this row gives totals. Skipped.")
        else:
            yield line, row
        current, first = following, False


def _is_units(row: list[str], below: list[str], names: list[str]) -> bool:
    """Whether each filled cell has no digit, and stands above a number."""
    return all(
        name not in _TEXT_FIELDS
        and not re.search(r"\d", cell)
        and re.fullmatch(r"[-\d., ]+", under)
        for name, cell, under in zip(names, row, below, strict=False)
        if cell
    )


def _is_totals(row: list[str]) -> bool:
    words = [cell for cell in row if re.search(r"[^\W\d]", cell)]
    return len(words) == 1 and _TOTAL.fullmatch(words[0]) is not None


def _column_values(
    names: list[str], rows: Iterator[Row], separator: str, context: ReadContext
) -> list[dict[str, Any]]:
    """For each column, a map from its cells to their values. Cells that stay text are left out."""
    columns: dict[int, dict[str, int]] = {
        index: {} for index, name in enumerate(names) if name not in _TEXT_FIELDS
    }
    for line, row in rows:
        for index, first_lines in columns.items():
            if index < len(row) and (cell := row[index]):
                # A long cell counts only as one that is text, and need not be kept.
                first_lines.setdefault(cell if len(cell) <= cells.MAX_LENGTH else f"…{line}", line)
    decimal = context.options.decimal or cells.decimal_mark(columns.values())
    if not decimal and separator != ";":
        # Where the comma is the decimal mark, spreadsheets separate with semicolons. Elsewhere
        # 1.234 is safe, though 1,234 is still open.
        commas = (re.search(r"\d,\d{3}\b", cell) for column in columns.values() for cell in column)
        decimal = None if any(commas) else "."
    values: list[dict[str, Any]] = [{} for _ in names]
    for index, first_lines in columns.items():
        try:
            values[index] = cells.convert(
                names[index], first_lines, decimal, context.options.date_order
            )
        except cells.AmbiguousCellError as error:
            place = f"{context.name}:{first_lines[error.cell]}"
            message = f"{place}: in column {names[index]}, {error}"
            if not context.stray:
                raise SourceError(message) from None
            context.report(f"{message} (its cells are stored as they are written)")
    return values
