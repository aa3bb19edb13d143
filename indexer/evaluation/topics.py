"""Read topics: the queries of a test collection, each under its id."""

import re
from collections.abc import Iterator
from itertools import pairwise

from indexer.errors import SourceError
from indexer.evaluation.input_files import path_of, read_table
from indexer.evaluation.input_table import (
    ANY_ID,
    QUERY_ID,
    QUERY_TEXT,
    InputRow,
    InputTable,
    TableLike,
)
from indexer.evaluation.input_values import table_of
from indexer.ingest import read_text, smart_records, trec_records
from indexer.ingest.records.column_roles import simplified

_CAPTION = re.compile(r"^(number|topic|title|description|narrative)\s*:\s*", re.IGNORECASE)
_NUMBERED = re.compile(r"([A-Za-z]{0,5}-?\d+)(?::|[.)]?\s)\s*(\S.*)")


class Topics(dict[str, str]):
    """The text of each query, by its id, in the file's order."""

    smart = False  # A SMART collection's judgments may count the queries instead of naming them.


def read_topics(source: TableLike, field: str | None = None) -> Topics:
    """From a TREC, SMART, BEIR, CSV, JSON or text file, a DataFrame, a mapping or a list.

    `field` names the column or TREC element with the text, or several: "title+desc".
    Queries that have no ids are numbered from 1.
    """
    if isinstance(source, Topics):
        return source
    topics = Topics()
    if path := path_of(source, "queries.jsonl"):
        text = read_text(path)
        topics.smart = bool(re.match(r"\s*\.I\b", text))
        if topics.smart:
            table = _smart_table(text, str(path))
        elif tag := re.search(r"(?im)^\s*<(top|topic)[\s>]", text):
            table = _trec_table(text, tag[1].lower(), str(path))
        else:
            table = read_table(path, text, prose=True)
    else:
        table = table_of(source, "queries")
    for place, (query_id, text) in (
        _rows_by_header(table, field) if table.header else _rows_by_position(table)
    ):
        text = " ".join(text.split())
        if not query_id or not text:
            raise table.error(place, f"this query has no {'text' if query_id else 'id'}. Add it")
        if topics.setdefault(query_id, text) != text:
            raise table.error(place, f"a second query has the id {query_id!r}. Give it its own")
    if not topics:
        raise SourceError(f"{table.name}: there are no queries in it. Put one on each line.")
    return topics


def _smart_table(text: str, name: str) -> InputTable:
    rows = [
        (line, (fields["I"], f"{fields.get('T', '')} {fields.get('W', '')}"))
        for line, fields in smart_records(text.split("\n"))
    ]
    # CACM's file ends with an empty ".I 0".
    return InputTable(name, ("id", "text"), [row for row in rows if row[1][1].strip()])


def _trec_table(text: str, tag: str, name: str) -> InputTable:
    # Later tracks write <topic number="51"> for <top><num>51.
    text = re.sub(r"""<topic\s[^<>]*?number=["']([^"']*)[^<>]*>""", r"<topic><num>\1</num>", text)
    records = list(trec_records(text.split("\n"), tag))
    header = list(dict.fromkeys(element for _, elements in records for element in elements))
    if "title" in header and "text" in header:
        header.remove("text")  # what stands outside any element
    rows = [
        (line, [_CAPTION.sub("", elements.get(element, "")) for element in header])
        for line, elements in records
    ]
    return InputTable(name, header, rows)


def _rows_by_header(table: InputTable, field: str | None) -> Iterator[InputRow]:
    wanted = [[simplified(name)] for name in field.split("+")] if field else [list(QUERY_TEXT)]
    text_at = [table.column(names) for names in wanted]
    if None in text_at:
        raise table.lacks("the queries' text", field or "query")
    id_at = table.column((*QUERY_ID, *ANY_ID), but=text_at)
    numbers: dict[str, str] = {}
    for place, (query_id, *texts) in table.cells(id_at, *text_at):
        text = " ".join(texts)
        if id_at is None:
            query_id = numbers.setdefault(text, str(len(numbers) + 1))
        yield place, (query_id, text)


def _rows_by_position(table: InputTable) -> Iterator[InputRow]:
    """Rows of an id and a text, or of a text alone, or lines that all start with an id."""
    rows = [(place, [cell for cell in row if cell]) for place, row in table.rows]
    for (_, above), (place, row) in pairwise([*rows[:1], *rows]):
        if len(row) != len(above) or len(row) not in (1, 2):
            raise table.error(
                place,
                "expected an id and a query on every row, or a query alone. "
                "Quote a query that holds the separator, or add the header query_id, query",
            )
    numbered = [_NUMBERED.fullmatch(row[0]) for _, row in rows]
    have_ids = table.unit == "line" and len(rows) > 1 and all(numbered)
    for number, ((place, row), match) in enumerate(zip(rows, numbered, strict=True), 1):
        if len(row) == 1:
            row = list(match.groups()) if match and have_ids else [str(number), *row]
        yield place, row
