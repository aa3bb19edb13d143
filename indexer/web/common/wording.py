"""Write numbers, times and field names for people to read."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

_ACRONYMS = frozenset({"doi", "isbn", "issn", "upc", "url"})


def counted(number: int, thing: str, things: str = "") -> str:
    return f"{number:,} {thing if number == 1 else things or f'{thing}s'}"


def label(field: str) -> str:
    words = field.replace("_", " ")
    return words.upper() if field in _ACRONYMS else words[:1].upper() + words[1:]


def figure(value: Any) -> str:
    """A statistic, to four significant digits unless it is whole."""
    if isinstance(value, float) and abs(value) < 1000:
        return f"{value:.4g}"
    return f"{value:,.0f}" if isinstance(value, int | float) else str(value)


def plain(value: Any) -> str:
    """A stored value of any type."""
    match value:
        case bool():
            return "yes" if value else "no"
        case int() if abs(value) >= 10_000:  # Years go without a comma.
            return f"{value:,}"
        case list():
            return ", ".join(map(plain, value))
        case dict():
            return "; ".join(f"{name}: {plain(each)}" for name, each in value.items())
    return "" if value is None else str(value)


def duration(milliseconds: float) -> str:
    if milliseconds >= 1000:
        return f"{milliseconds / 1000:.1f} s"
    return f"{milliseconds:.{2 if milliseconds < 1 else 1 if milliseconds < 10 else 0}f} ms"


def size(num_bytes: int) -> str:
    scale, unit = next(
        (pair for pair in ((1e9, "GB"), (1e6, "MB")) if num_bytes >= pair[0]), (1e3, "kB")
    )
    return f"{num_bytes / scale:,.1f} {unit}"


def moment(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone(UTC):%d %b %Y, %H:%M} UTC".lstrip("0")


FILTERS: dict[str, Callable[..., str]] = {
    each.__name__: each for each in (counted, label, figure, plain, duration, size, moment)
}
