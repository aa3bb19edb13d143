"""Read and write qrels: how relevant each judged document is to each query."""

import csv
import gzip
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from indexer.errors import SourceError
from indexer.evaluation.input_files import path_of, read_table
from indexer.evaluation.input_table import (
    ANY_ID,
    DOCUMENT,
    GRADE,
    QUERY_ID,
    QUERY_TEXT,
    InputRow,
    InputTable,
    TableLike,
)
from indexer.evaluation.input_values import table_of
from indexer.values import number_of

MAX_GRADE = 1000

_KEY = re.compile(r"doc\.(?!id$)(.+)", re.IGNORECASE)
# A bare "id" may number the rows or name the document, so the query's text goes before it.
_QUERY = (*QUERY_ID, "query", "querytext", "question", "topic", *ANY_ID)
_BEIR_COLUMNS = ["query-id", "corpus-id"]
_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "relevant"), 1.0),
    **dict.fromkeys(("no", "n", "false", "not relevant", "irrelevant"), 0.0),
}
_CRANFIELD_CODES = {1: 4, 2: 3, 3: 2, 4: 1, 5: 0, -1: 0}


class Qrels(dict[str, dict[str, int]]):
    """{query_id: {document: grade}}, where a higher grade is better and 0 is not relevant.

    `key` is the stored field that names the documents. `notes` go into every report.
    `beir` says that a query is not to retrieve the document that has its own id.
    """

    def __init__(
        self,
        grades: Mapping[str, dict[str, int]],
        key: str = "doc_id",
        notes: Iterable[str] = (),
        beir: bool = False,
    ) -> None:
        super().__init__(grades)
        self.key = key
        self.beir = beir
        self.notes = list(notes)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write TSV, with the key and the notes. The file must be new: judgments are costly."""
        opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
        with opener(Path(path).expanduser(), "xt", encoding="utf-8", newline="") as file:
            file.writelines(f"# note: {note}\n" for note in self.notes)
            writer = csv.writer(file, delimiter="\t", lineterminator="\n")
            names = _BEIR_COLUMNS if self.beir else ["query_id", document_column(self.key)]
            writer.writerow([*names, "relevance"])
            writer.writerows((q, *pair) for q, grades in self.items() for pair in grades.items())


def document_column(key: str) -> str:
    return key if key == "doc_id" else f"doc.{key}"


def read_qrels(
    source: TableLike, key: str | None = None, *, cranfield: bool | None = None
) -> Qrels:
    """From a TREC, SMART, BEIR, CSV or JSON file, a DataFrame, a mapping or a list.

    `key` is the stored field that names the documents; a column headed doc.FIELD says the same.
    `cranfield` says whether grades run from 1, the best, to 4; by default that is worked out.
    """
    if isinstance(source, Qrels):
        return Qrels(source, key or source.key, source.notes, source.beir)
    path = path_of(source, "qrels/test.tsv", "qrels/dev.tsv")
    table = read_table(path) if path else table_of(source, "qrels")
    table.rows = list(table.rows)
    key, rows = (
        _rows_by_header(table, key) if table.header else (key or "doc_id", _rows_by_position(table))
    )
    notes = [line[5:].strip() for line in table.comments if line.lower().startswith("note:")]
    qrels = Qrels({}, key, notes, beir=list(table.header[:2]) == _BEIR_COLUMNS)
    blanks = 0
    for place, (query_id, document, cell) in rows:
        if not query_id or not document:
            raise table.error(place, f"this row names no {'document' if query_id else 'query'}")
        if not cell:
            blanks += 1
            continue
        grade = _grade(cell, table, place)
        if qrels.setdefault(query_id, {}).setdefault(document, grade) != grade:
            raise table.error(
                place, f"{document!r} has another grade for query {query_id!r} above. Keep one"
            )
    if not qrels:
        raise SourceError(f"{table.name}: there are no judgments in it. Fill in some grades.")
    if blanks:
        qrels.notes.append(f"Rows with no grade, taken as not judged: {blanks:,}.")
    if _has_cranfield_codes(qrels, table) if cranfield is None else cranfield:
        for grades in qrels.values():
            grades.update({name: _CRANFIELD_CODES.get(code, 0) for name, code in grades.items()})
        qrels.notes.append("Cranfield's codes 1 (best) to 4 were read as grades 4 to 1.")
    return qrels


def _rows_by_header(table: InputTable, key: str | None) -> tuple[str, Iterable[InputRow]]:
    """The field that names the documents, and rows of (query, document, grade)."""
    query_at = table.column(_QUERY)
    keyed = {m[1]: at for at, name in enumerate(table.header) if (m := _KEY.fullmatch(name))}
    key = key or next(iter(keyed), "doc_id")
    names = (key, *DOCUMENT, "relevant", "id")
    document_at = keyed.get(key, table.column(names, but=[query_at]))
    grade_at = table.column(GRADE, but=[document_at])
    if query_at is None:
        raise table.lacks("the queries' ids", "query_id")
    if document_at is None:
        raise table.lacks("the documents", "doc_id, or doc.FIELD for a stored field such as url")
    if grade_at is not None:
        return key, table.cells(query_at, document_at, grade_at)
    # A list of relevant pairs, unless a column of unknown name may be the one with the grades.
    known = {query_at, document_at, table.column(QUERY_TEXT), table.column(ANY_ID)}
    if not known.issuperset(range(len(table.header))):
        raise table.lacks("the grades", "relevance")
    return key, ((place, (*row, "1")) for place, row in table.cells(query_at, document_at))


def _rows_by_position(table: InputTable) -> Iterable[InputRow]:
    """Rows of (query, document, grade) from a table with no header.

    It has TREC's `query 0 document grade`, SMART's `query document 0 0`, or fewer columns.
    """
    rows = list(table.rows)
    width = len(rows[0][1]) if rows else 0
    for place, row in rows:
        if len(row) != width or width not in (2, 3, 4):
            raise table.error(
                place, f"expected `query 0 document grade` on every row, not {' '.join(row)[:60]!r}"
            )
    if width == 2 or (width == 4 and all(row[2] == "0" for _, row in rows)):
        return ((place, (*row[:2], "1")) for place, row in rows)
    return ((place, (row[0], *row[-2:])) for place, row in rows)


def _grade(cell: str, table: InputTable, place: int) -> int:
    number = _WORDS.get(cell.lower(), number_of(re.sub(r",0{1,2}$", "", cell).replace("−", "-")))
    if number is None or not number.is_integer() or abs(number) > MAX_GRADE:
        raise table.error(
            place, f"{cell!r} is not a grade. Use a whole number up to {MAX_GRADE}, or yes or no"
        )
    return int(number)


def _has_cranfield_codes(qrels: Qrels, table: InputTable) -> bool:
    """Whether the grades are Cranfield's codes.

    Those come in three bare columns, with no 0, and a -1 for the paper that each query is from.
    """
    if table.header or any(len(row) != 3 for _, row in table.rows):
        return False
    codes = [list(grades.values()) for grades in qrels.values()]
    return all(code in _CRANFIELD_CODES for each in codes for code in each) and (
        "cranqrel" in Path(table.name).name.lower()
        or (all(each.count(-1) == 1 for each in codes) and any(4 in each for each in codes))
    )
