"""Split a delimited file into rows of cells, whatever its separator and encoding."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from indexer.ingest.files.decoding import encoding_of, errors_naming, read_bytes, text_stream, tidy
from indexer.ingest.reader_types import ReadContext, ReadOptions

Row = tuple[int, list[str]]  # the line that it starts on, and its cells

_SAMPLE = 16_000  # characters from which the separator is told
_NOT_A_ROW = re.compile(r"sep=.?|```\w*")  # Excel's hint, a Markdown fence


class RowSource(Protocol):
    """A table's non-empty rows, which can be read more than once."""

    separator: str

    def read(self, context: ReadContext) -> Iterator[Row]: ...


class DelimitedRows:
    """The rows of a CSV or TSV file."""

    def __init__(self, data: bytes, name: str, encoding: str | None = None) -> None:
        import clevercsv

        self._data = data
        self._encoding = encoding or encoding_of(data)
        sample = tidy(text_stream(io.BytesIO(data), self._encoding).read(_SAMPLE))
        if len(data) > _SAMPLE:
            sample = sample.rpartition("\n")[0] or sample
        if re.search(r"\.(tsv|tab)(\.gz)?$", name.lower()) and "\t" in sample:
            self.separator = "\t"
        else:
            dialect = clevercsv.Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
            self.separator = (dialect and dialect.delimiter) or ","
        csv.field_size_limit(max(csv.field_size_limit(), min(len(data), 2**31 - 1)))

    def read(self, context: ReadContext) -> Iterator[Row]:
        lines = text_stream(io.BytesIO(self._data), self._encoding)
        row_lines: list[str] = []  # the lines that the CSV reader has consumed for the current row

        def recorded_lines() -> Iterator[str]:
            for line in lines:
                row_lines.append(tidy(line))
                yield row_lines[-1]

        reader = self._reader(recorded_lines(), strict=True)
        line, width = 1, 2
        while True:
            try:
                rows = [next(reader)]
            except StopIteration:
                return
            except csv.Error:
                if not (rows := self._split_loosely(row_lines)):
                    context.reject(
                        line, f"a quote is left open (to line {line + len(row_lines) - 1})"
                    )
            if len(row_lines) > 1 and all(part.count("\t") + 1 >= width for part in row_lines):
                # Each line is a whole row of TSV, so the quotes only seemed to join them.
                rows = self._split_loosely(row_lines) or rows
            for offset, row in enumerate(rows):
                cells = list(map(str.strip, row))
                if any(cells) and not _NOT_A_ROW.fullmatch("".join(cells)):
                    width = max(width, len(cells))
                    yield line + offset, cells
            line += len(row_lines)
            row_lines.clear()

    def _reader(self, lines: Iterator[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)

    def _split_loosely(self, lines: list[str]) -> list[list[str]]:
        """The rows of lines whose quotes are not CSV's, if there is but one way to read them."""
        if self.separator == "\t":  # many programs write TSV with no quoting at all
            return [line.split("\t") for line in lines]
        if len(lines) == 1 and lines[0].count('"') % 2 == 0:  # text after a closing quote
            return list(self._reader(iter(lines), strict=False))
        return []


def read_rows(path: Path, encoding: str | None = None) -> Iterator[Row]:
    """Each non-empty row of a CSV or TSV file as (line, stripped cells), the header included."""
    with errors_naming(path):
        rows = DelimitedRows(read_bytes(path), path.name, encoding)
        yield from rows.read(ReadContext(str(path), ReadOptions(), lambda _: None))
