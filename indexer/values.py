"""Read a field's value as a number or a date."""

import math
import re
from datetime import UTC, date, datetime, timedelta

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
_DATE_AND_TIME = re.compile(r"(.+?),?(?: (\d\d?:\d\d(?::\d\d)?) ?([ap]m)?)?", re.IGNORECASE)
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_OR_MONTH_FIRST = re.compile(r"[0-9]{1,2}([-/.])(?:[0-9]{1,2}|[A-Za-z]{3})\1[0-9]{2}")
_DAY_SECONDS = 24 * 3600
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:size]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for size in (3, 4, len(name))
}


def looks_numeric(text: str) -> bool:
    """Whether a text is a number or a price, and not a code such as an ISBN."""
    return _NUMBER.fullmatch(text) is not None


def number_of(text: str) -> float | None:
    """The finite number in a text, or None. A whole one that a float would round is an int."""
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


def period_of(text: str, order: str | None = None) -> tuple[float, float] | None:
    """The first and last instant that a date covers, in seconds since 1970 (UTC unless it says).

    "2020" covers a year and "2020-03" or "Mar 2020" a month. A form that can be read
    two ways, such as 01/02/2020, is a date only if `order` says which: "dmy" or "mdy".
    """
    try:
        if iso := _ISO_DATE.fullmatch(text):
            year, month, day, time = iso.groups()
            if time:
                instant = _within_its_day(datetime.fromisoformat(text))
                return instant, instant
            return _period(int(year), _optional_int(month), _optional_int(day))
        if (written := _WRITTEN_DATE.fullmatch(text)) and written[2].lower() in _MONTHS:
            day = written[1] or written[3]
            return _period(int(written[4]), _MONTHS[written[2].lower()], _optional_int(day))
    except (ValueError, OverflowError):
        pass
    if not (readings := readings_of(text)):
        return None
    dates = {readings[order]} if order in readings else set(readings.values())
    return period_of(dates.pop()) if len(dates) == 1 else None


def readings_of(text: str) -> dict[str, str]:
    """A date such as 28/07/2020 in ISO 8601, under each order ("dmy", "mdy") that can read it."""
    if not _DAY_OR_MONTH_FIRST.match(text):
        return {}
    return {order: iso for order in ("dmy", "mdy") if (iso := iso_date(order, text))}


def iso_date(order: str, cell: str) -> str | None:
    """A table cell's date, perhaps with a time, in ISO 8601. None if it is no date."""
    try:
        if re.match(r"\d{4}-\d\d-\d\d", cell):
            moment = datetime.fromisoformat(cell)
            return cell if len(cell) == 10 else moment.isoformat().replace("+00:00", "Z")
        match = _DATE_AND_TIME.fullmatch(" ".join(cell.split()))
        if not match or not (day := _day(order, match[1])):
            return None
        if not match[2]:
            return day.isoformat()
        hour, minute, second = (*map(int, match[2].split(":")), 0)[:3]
        if match[3]:
            hour = hour % 12 + 12 * (match[3].lower() == "pm")
        return datetime(day.year, day.month, day.day, hour, minute, second).isoformat()
    except ValueError:
        return None


def _day(order: str, text: str) -> date | None:
    if match := re.fullmatch(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)", text):
        return date(int(match[1]), int(match[3]), int(match[4]))
    if match := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<!\.)\d\d)", text):
        day, month = int(match[1]), int(match[3])
        if order == "mdy" and match[2] != ".":  # nobody who writes dots puts the month first
            day, month = month, day
        year = int(match[4]) if len(match[4]) == 4 else datetime.strptime(match[4], "%y").year
        return date(year, month, day)
    words = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=Sep)t\b|[-,.]", " ", text).split())
    for pattern in _NAMED_MONTHS if words.count(" ") == 2 else ():
        try:
            return datetime.strptime(words, pattern).date()
        except ValueError:
            continue
    return None


def _within_its_day(moment: datetime) -> float:
    """A time's timestamp, kept within the UTC day that has the date as written.

    A time whose zone puts it on another day in UTC is squeezed into the first or last second of the
    written day, where such times keep their order.
    """
    if moment.tzinfo in (None, UTC):
        return moment.replace(tzinfo=UTC).timestamp()
    midnight = datetime(moment.year, moment.month, moment.day, tzinfo=UTC).timestamp()
    elapsed = moment.timestamp() - midnight
    if elapsed < 0:
        return midnight + 1 + elapsed / _DAY_SECONDS
    if elapsed >= _DAY_SECONDS:
        return midnight + _DAY_SECONDS - 2 + elapsed / _DAY_SECONDS
    return midnight + elapsed


def _optional_int(digits: str | None) -> int | None:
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
