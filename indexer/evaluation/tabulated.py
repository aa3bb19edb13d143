"""Show tables and their notes in a terminal, in Jupyter or as JSON."""

import html
import math
import textwrap
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any

import pandas as pd

from indexer.display import NO_MATH, printable

CaptionedTable = tuple[str, pd.DataFrame]  # a caption and a table

_EXAMPLES = 5


def count_note(what: str, names: Collection[str]) -> list[str]:
    """A note that counts `names` and gives the first few; no note if there are none."""
    examples = ", ".join(map(repr, islice(names, _EXAMPLES))) + ", …" * (len(names) > _EXAMPLES)
    return [f"{what}: {len(names):,} ({examples})."] if names else []


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A table's rows as dicts that are ready for JSON, with None for NaN."""
    table = table.reset_index(drop=not any(table.index.names))
    return table.astype(object).where(table.notna(), None).to_dict("records")


def as_text(sections: Sequence[CaptionedTable], notes: Sequence[str] = ()) -> str:
    blocks = [f"{printable(caption)}\n\n{_aligned(table)}" for caption, table in sections]
    if notes:
        wrapped = (
            textwrap.fill(f"Note: {printable(n)}", 100, subsequent_indent="  ") for n in notes
        )
        blocks.append("\n".join(wrapped))
    return "\n\n".join(blocks)


def _aligned(table: pd.DataFrame) -> str:
    table = table.reset_index(drop=not any(table.index.names))
    columns = []
    for name, column in table.items():
        cells = [printable(str(name)), *(printable(_cell(value)) for value in column)]
        pad = str.rjust if pd.api.types.is_numeric_dtype(column) else str.ljust
        width = max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
    return "\n".join(f"  {'  '.join(row)}".rstrip() for row in zip(*columns, strict=True))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        if math.isnan(value):
            return "-"
        return f"{value:.0e}" if 0 < value < 5e-5 else f"{value:.4f}"
    return textwrap.shorten(str(value), 72, placeholder=" …") if " " in str(value) else str(value)


class Tabulated:
    """A result that shows itself as tables, in a terminal or a notebook, with its notes."""

    notes: Sequence[str]

    def sections(self) -> Iterator[CaptionedTable]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(list(self.sections()), self.notes)

    def _repr_html_(self) -> str:
        tables = "".join(
            f"<p>{html.escape(caption)}</p>{table.to_html(float_format=_cell, na_rep='-')}"
            for caption, table in self.sections()
        )
        notes = "".join(f"<p><b>Note:</b> {html.escape(note)}</p>" for note in self.notes)
        return f"<div {NO_MATH}>{tables}{notes}</div>"
