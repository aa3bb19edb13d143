"""Read `10`, `<10`, `[10 TO 20]`, `10..20` or `10-20` as a range of numbers or dates."""

import math
import re

from indexer.query.tree import Range
from indexer.schema import Kind
from indexer.values import amount_of, period_of

_COMPARISON = re.compile(r"(<=|>=|<|>|=)?\s*(.+)", re.DOTALL)
_BETWEEN = re.compile(r"([\[{])(.+?)\s(?i:TO)\s(.+)([\]}])|()(.*?)\.\.(.*)()", re.DOTALL)
_DASHED = {
    "number": re.compile(r"([0-9.]+)[-–]([0-9.]+)"),
    "date": re.compile(r"([0-9]{4})[-–]([0-9]{4})"),
}
_SIGNS = str.maketrans({"≤": "<=", "≥": ">="})

EVERYTHING = (-math.inf, math.inf)


def read_range(field: str, kind: Kind, text: str) -> Range | None:
    """Braces, < and > leave their end out. A date stands for all of its year, month or day."""
    if between := _BETWEEN.fullmatch(text):
        opening, first, last, closing = (part for part in between.groups() if part is not None)
    elif dashed := _DASHED[kind].fullmatch(text):
        opening, first, last, closing = "[", dashed[1], dashed[2], "]"
    elif comparison := _COMPARISON.fullmatch(text.translate(_SIGNS)):
        sign, value = comparison.groups("=")
        opening, first = ("{" if sign == ">" else "["), ("*" if "<" in sign else value)
        closing, last = ("}" if sign == "<" else "]"), ("*" if ">" in sign else value)
    else:
        return None
    start, end = _extent(kind, first), _extent(kind, last)
    if start is None or end is None:
        return None
    low_open = opening == "{" and start != EVERYTHING
    high_open = closing == "}" and end != EVERYTHING
    return Range(field, start[low_open], end[not high_open], low_open, high_open, text)


def _extent(kind: Kind, text: str) -> tuple[float, float] | None:
    text = text.strip(' "')
    if text in ("", "*"):
        return EVERYTHING
    if kind == "date":
        return period_of(text)
    number = amount_of(text)
    return None if number is None else (number, number)
