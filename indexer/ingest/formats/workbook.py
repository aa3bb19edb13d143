"""Read a workbook: a sheet of records as a table, and all its other sheets as one page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

from bookcrawler.extraction import Fraction, page_of, sheets_of
from bookcrawler.extraction.pool import submit
from indexer.ingest import pages
from indexer.ingest.files.decoding import read_bytes
from indexer.ingest.formats import table
from indexer.ingest.reader_types import Batch, ReadContext, SourceFile, UnreadableError
from indexer.ingest.records.batching import batched
from indexer.ingest.records.ids import IdAssigner
from indexer.ingest.tables.cells import decimal_mark
from indexer.ingest.tables.rows import Row
from indexer.schema import Document


@dataclass
class _SheetRows:
    """A sheet, as the RowSource that the reader of tables takes."""

    rows: list[Row]
    separator: str = ""

    def read(self, context: ReadContext) -> Iterator[Row]:
        return iter(self.rows)

    def settle_decimal(self, given: str | None) -> str | None:
        """Find the decimal mark of the numbers typed as text, and write true numbers with it."""
        texts = ({cell for cell in row if type(cell) is str} for _, row in self.rows)
        mark = given or decimal_mark(texts)
        if mark == ",":
            for _, row in self.rows:
                row[:] = (
                    each.replace(".", ",") if type(each) is Fraction else each for each in row
                )
        has_fractions = any(Fraction in map(type, row) for _, row in self.rows)
        return mark or ("." if has_fractions else None)


def read(file: SourceFile, context: ReadContext) -> Iterator[Batch]:
    assigner = IdAssigner(file.id_prefix, table=True)
    return batched(_documents(file, context, assigner), file.size, assigner)


def _documents(file: SourceFile, context: ReadContext, assigner: IdAssigner) -> Iterator[Document]:
    data = read_bytes(file.path, pages.MAX_PAGE_BYTES["workbook"])
    sheets = [sheet for sheet in submit(sheets_of, data).result() if sheet.rows]
    if not sheets:
        raise UnreadableError("it has no text")
    tables = {name: _SheetRows(rows) for name, rows in sheets}
    tables = {name: cells for name, cells in tables.items() if table.names_a_field(cells, context)}
    for number, (name, cells) in enumerate(tables.items()):
        assigner.begin_table(f"{'_'.join(name.split())}:" if number else "")
        options = replace(context.options, decimal=cells.settle_decimal(context.options.decimal))
        sheet_context = replace(context, name=f"{context.name}, sheet {name}", options=options)
        label = {"sheet": name} if len(tables) > 1 else {}
        yield from (label | each for each in table.documents(cells, file, sheet_context, assigner))
    if others := [sheet for sheet in sheets if sheet.name not in tables]:
        title = {"title": PurePath(file.url).stem}
        yield pages.document_of(file, page_of(others).fields() | title)
