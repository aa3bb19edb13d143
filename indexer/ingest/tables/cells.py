"""Tell from a column's cells whether they are numbers, dates or yes and no, and convert them."""

import ast
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date, timedelta
from functools import partial
from itertools import filterfalse
from typing import Any

from indexer.ingest.records.plain import plain
from indexer.values import iso_date

MAX_LENGTH = 40  # a longer cell is neither a number nor a date

_MISSING = re.compile(
    r"n/?a|nan|nat|null|none|[-–—?]+|[-+]?inf(inity)?|#[a-z/0]+[!?]|#n/a|\\n", re.IGNORECASE
)
_CODE_COLUMN = re.compile(
    r"(^|_)(id|ids|isbn\d*|issn|upc|ean\d*|asin|sku|doi|zip|(zip|post|bar)?code|phone|version)(_|$)"
)
_DATE_COLUMN = re.compile(r"(^|_)(date|published|created|updated|modified|released)(_|$)|_at$")
_CURRENCY = r"[$£€¥₹]|USD|EUR|GBP"
_UNITS = r"%|[km]?g|[kcm]?m|m?l|lbs?|oz|h|min|s|[kKMG]B|pages|pp\.?|pcs|stars|units"
_WITH_UNIT = re.compile(rf"([-+]?)({_CURRENCY})? ?(.*?) ?({_CURRENCY}|{_UNITS})?")
# Thirteen digits or a leading zero make a code: an ISBN, a bar code, a postcode.
_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(0|[1-9]\d{{0,11}}|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)?"
        rf"([{mark}]\d+)?([eE][-+]?\d{{1,3}})?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_PLAIN_NUMBERS = {mark: re.compile(rf"-?(0|[1-9][0-9]{{0,11}})([{mark}][0-9]+)?") for mark in ".,"}
_LIST = re.compile(r"""\[(['"].*['"])?\]""", re.DOTALL)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class AmbiguousCellError(Exception):
    def __init__(self, cell: str, advice: str) -> None:
        super().__init__(f"{cell!r} can be read in two ways. {advice}")
        self.cell = cell


def convert(
    name: str, cells: Collection[str], decimal: str | None, date_order: str | None
) -> dict[str, Any]:
    """The value of each of a column's distinct cells. A cell that is left out stays text.

    Raises AmbiguousCellError if the values depend on a `decimal` or `date_order` that is None.
    """
    if _CODE_COLUMN.search(name):
        return {}
    missing = dict.fromkeys(filter(_MISSING.fullmatch, cells))
    cells = [cell for cell in cells if cell not in missing]
    values = _booleans(cells) or _numbers(cells, decimal) or _dates(cells, date_order)
    if values and _DATE_COLUMN.search(name) and all(map(_is_serial_date, values.values())):
        values = {
            cell: (_SPREADSHEET_EPOCH + timedelta(days)).isoformat()
            for cell, days in values.items()
        }
    return values | missing if values else {}


def as_list(cell: str) -> list[str] | None:
    """The strings in a cell such as ['a', 'b'], which is how pandas writes a list."""
    try:
        items = ast.literal_eval(cell) if _LIST.fullmatch(cell) else None
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
    strings = isinstance(items, list) and all(isinstance(item, str) for item in items)
    return plain(items) if strings else None


def decimal_mark(columns: Iterable[Collection[str]]) -> str | None:
    """The decimal mark of a table, if its cells, such as 12,5 or 1,234.5, show just one."""
    marks: set[str] = set()
    for cells in columns:
        for cell in cells:
            if "," in cell or "." in cell:
                readings = [mark for mark in ".," if _number(mark, cell) is not None]
                marks.update(mark for mark in readings if len(readings) == 1 and mark in cell)
    return marks.pop() if len(marks) == 1 else None


def _booleans(cells: list[str]) -> dict[str, Any]:
    if all(cell.lower() in ("true", "false") for cell in cells):
        return {cell: cell.lower() == "true" for cell in cells}
    return {}


def _numbers(cells: list[str], decimal: str | None) -> dict[str, Any]:
    if any(cell.isdigit() and _number(".", cell) is None for cell in cells):
        return {}
    parsers = {mark: partial(_number, mark) for mark in decimal or ".,"}
    values = _parse_unambiguous(cells, parsers, "Pass --decimal . or --decimal ,")
    units = {
        _split_unit(cell)[1] for cell in filterfalse(_PLAIN_NUMBERS["."].fullmatch, values)
    } - {""}
    if len(units) > 1:  # 5 kg and 300 g cannot be compared by their numbers
        return {}
    if all(value.is_integer() and abs(value) < 2**53 for value in values.values()):
        return {cell: int(value) for cell, value in values.items()}
    return values


def _dates(cells: list[str], order: str | None) -> dict[str, Any]:
    parsers = {name: partial(iso_date, name) for name in ([order] if order else ["dmy", "mdy"])}
    return _parse_unambiguous(cells, parsers, "Pass --date-order dmy or --date-order mdy")


def _parse_unambiguous(
    cells: list[str], parsers: Mapping[str, Callable[[str], Any]], advice: str
) -> dict[str, Any]:
    """The cells' values under the one convention, of two, that parses more of them.

    If neither does and they disagree on a cell, that is an AmbiguousCellError. Returns nothing
    unless most cells parse: a few numbers among words are words.
    """

    def readable(cell: str) -> bool:
        return any(parse(cell) is not None for parse in parsers.values())

    sample = cells[:: len(cells) // 1000 + 1]
    if sum(map(readable, sample)) * 2 <= len(sample):
        return {}
    readings = [
        {cell: value for cell in cells if (value := parse(cell)) is not None}
        for parse in parsers.values()
    ]
    readings.sort(key=len)
    other, fuller = readings[0], readings[-1]
    if not fuller.keys() > other.keys():
        for cell, value in fuller.items():
            if other.get(cell, value) != value:
                raise AmbiguousCellError(cell, advice)
    return other | fuller


def _split_unit(cell: str) -> tuple[str, str]:
    """("-12.50", "$") for "-$12.50"; NFKC undoes full-width digits and no-break spaces."""
    match = _WITH_UNIT.fullmatch(unicodedata.normalize("NFKC", cell).replace("−", "-"))
    return (match[1] + match[3], match[2] or match[4] or "") if match else (cell, "")


def _number(mark: str, cell: str) -> float | None:
    """The number in a cell, less any unit, if `mark` is the decimal mark."""
    if _PLAIN_NUMBERS[mark].fullmatch(cell):
        return float(cell.replace(",", "."))
    digits, unit = _split_unit(cell)
    decade = unit == "s" and not cell.endswith(" s")  # as in "1990s"
    if decade or not _NUMBERS[mark].fullmatch(digits):
        return None
    number = float(re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", "."))
    return number if math.isfinite(number) else None


def _is_serial_date(value: object) -> bool:
    """Whether this could be a spreadsheet's day number for 1927 to 2119, and not a year."""
    return isinstance(value, int | float) and 10_000 <= value < 80_000
