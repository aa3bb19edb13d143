"""Read a field's value as a number or a date."""

import math
import re
from datetime import UTC, datetime, timedelta

EXACT_UP_TO = 2**53  # Past this, a float cannot hold every whole number.

# No leading zero and at most 12 digits: postcodes, ISBNs and bar codes are labels.
_NUMBER = re.compile(
    r"[-+]?(?:0|[1-9][0-9]{0,11})(?:\.[0-9]+)?"
    r"|[$£€¥₹](?:[0-9]{1,3}(?:,[0-9]{3}){1,3}|[0-9]{1,12})(?:\.[0-9]{1,2})?"  # a price
)
_WHOLE = re.compile(r"[-+]?[0-9]{1,30}")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
_ISO_DATE = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2})([T ][0-9].*)?)?)?")
_DAY = r"(?:([0-9]{1,2})(?:st|nd|rd|th)?,? )?"
_WRITTEN_DATE = re.compile(rf"{_DAY}([A-Za-z]{{3,9}})\.?,? {_DAY}([0-9]{{4}})")
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:size]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for size in (3, 4, len(name))
}


def looks_numeric(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def number_of(text: str) -> float | None:
    """A whole number that a float would round is given as an int."""
    try:
        number = float(text)
        if abs(number) >= EXACT_UP_TO and _WHOLE.fullmatch(text):
            return int(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def amount_of(text: str) -> float | None:
    """A number that may have a currency sign, and commas between its thousands."""
    return number_of((_THOUSANDS.sub("", text) if "," in text else text).strip("$£€¥₹"))


def period_of(text: str) -> tuple[float, float] | None:
    """The first and last instant that a date covers, in seconds since 1970 (UTC unless it says).

    "2020" covers a year and "2020-03" or "Mar 2020" a month. Forms that can be read two
    ways, such as 01/02/2020, are not dates.
    """
    try:
        if iso := _ISO_DATE.fullmatch(text):
            year, month, day, time = iso.groups()
            if time:
                moment = datetime.fromisoformat(text)
                instant = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
                return instant, instant
            return _period(int(year), _given(month), _given(day))
        if (written := _WRITTEN_DATE.fullmatch(text)) and written[2].lower() in _MONTHS:
            day = written[1] or written[3]
            return _period(int(written[4]), _MONTHS[written[2].lower()], _given(day))
    except (ValueError, OverflowError):
        pass
    return None


def _given(digits: str | None) -> int | None:
    return int(digits) if digits else None


def _period(year: int, month: int | None, day: int | None) -> tuple[float, float]:
    start = datetime(year, 1 if month is None else month, 1 if day is None else day, tzinfo=UTC)
    if day:
        end = start + timedelta(days=1)
    elif month:
        end = (start + timedelta(days=31)).replace(day=1)
    else:
        end = start.replace(year=year + 1)
    return start.timestamp(), math.nextafter(end.timestamp(), -math.inf)
