"""Read the sheets of a workbook."""

import io
import unicodedata
from collections.abc import Iterable
from datetime import datetime
from itertools import compress
from typing import NamedTuple

from bookcrawler.extraction.outline import page_from_parts
from bookcrawler.extraction.page import ExtractionError, Page

ENCRYPTED = "it is encrypted. Save a copy without the password or copy protection"


class Fraction(str):
    """A cell that holds a number with a decimal point, and not text that looks like one."""


class Sheet(NamedTuple):
    name: str
    rows: list[tuple[int, list[str]]]  # the number and the cells of each that is not empty


def sheets_of(data: bytes) -> list[Sheet]:
    """The visible sheets of a workbook, without their empty columns."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            _sheet(each.name, book.get_sheet_by_name(each.name).to_python(False))
            for each in book.sheets_metadata
            if each.visible == calamine.SheetVisibleEnum.Visible
            and each.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    except calamine.PasswordError:
        raise ExtractionError(ENCRYPTED) from None
    except calamine.CalamineError:
        raise ExtractionError("it is damaged or encrypted, or is no workbook") from None


def page_of(sheets: Iterable[Sheet]) -> Page:
    """A page with a section for each sheet, and a line for each row."""
    texts = ((name, "\n".join(" ".join(row) for _, row in rows)) for name, rows in sheets if rows)
    return page_from_parts("", texts)


def _sheet(name: str, values: Iterable[Iterable[object]]) -> Sheet:
    rows = [list(map(_cell_text, row)) for row in values]
    filled = list(map(any, zip(*rows, strict=True)))
    return Sheet(name, [(n, [*compress(row, filled)]) for n, row in enumerate(rows, 1) if any(row)])


def _cell_text(value: object) -> str:
    match value:
        case float():
            digits = f"{value:.15g}"  # as many as a spreadsheet shows
            return Fraction(digits) if "." in digits else digits
        case datetime():
            return value.isoformat(timespec="seconds").removesuffix("T00:00:00")
    return unicodedata.normalize("NFC", str(value).strip())
