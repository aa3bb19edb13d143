"""Read the ends of a range as people type them into its two boxes."""

import re

from indexer.schema import Kind
from indexer.values import amount_of, period_of

# A sign that only repeats what the box means: 4+ or ≥4 in "from", ≤4 in "to".
_FROM = re.compile(r"^(>=?|≥)|\+$")
_TO = re.compile(r"^(<=?|≤)")


def read_bound(text: str, kind: Kind, is_low: bool) -> str | None:
    """The number or date in a box, as a filter takes it; None if it cannot be understood."""
    text = (_FROM if is_low else _TO).sub("", text.strip()).strip()
    if kind == "date":
        return text if period_of(text) else None
    text = "".join(text.split())
    # A comma parts thousands where it can, and is otherwise a decimal mark.
    for reading in (text, text.replace(".", "").replace(",", ".") if "," in text else text):
        if (number := amount_of(reading)) is not None:
            return str(number).removesuffix(".0")
    return None
