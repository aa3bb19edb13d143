"""Write numbers, times and field names for people to read."""

from collections.abc import Callable
from datetime import UTC, datetime

_ACRONYMS = frozenset({"doi", "isbn", "issn", "upc", "url"})


def counted(number: int, thing: str, things: str = "") -> str:
    return f"{number:,} {thing if number == 1 else things or f'{thing}s'}"


def label(field: str) -> str:
    words = field.replace("_", " ")
    return words.upper() if field in _ACRONYMS else words[:1].upper() + words[1:]


def figure(value: object) -> str:
    """A statistic, to four significant digits unless it is whole."""
    if isinstance(value, float) and abs(value) < 1000:
        return f"{value:.4g}"
    return f"{value:,.0f}" if isinstance(value, int | float) else str(value)


def plain(value: object) -> str:
    """A stored value of any type, as text."""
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
    if milliseconds >= 10:
        return f"{milliseconds:.0f} ms"
    return f"{milliseconds:.1f} ms" if milliseconds >= 1 else f"{milliseconds:.2f} ms"


def size(num_bytes: int) -> str:
    for scale, unit in (1e9, "GB"), (1e6, "MB"):
        if num_bytes >= scale:
            return f"{num_bytes / scale:,.1f} {unit}"
    return f"{num_bytes / 1e3:,.1f} kB"


def moment(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone(UTC):%d %b %Y, %H:%M} UTC".lstrip("0")


FILTERS: dict[str, Callable[..., str]] = {
    each.__name__: each for each in (counted, label, figure, plain, duration, size, moment)
}
