"""Turn Python, NumPy and pandas values into plain JSON values."""

import dataclasses
import math
from collections.abc import Iterable, Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Real
from typing import Any

from indexer.ingest.reader_types import InvalidRecordError

MAX_DEPTH = 64
TOO_DEEP = f"it is nested past the limit of {MAX_DEPTH} levels"


def plain(value: Any, depth: int = 0) -> Any:
    """A copy of `value` that JSON holds exactly; every kind of missing value becomes None."""
    kind = type(value)
    if kind is str:
        return value if value.isascii() else _well_formed(value)
    if value is None or kind is bool:
        return value
    if kind is int:
        return value if -(2**63) <= value < 2**64 else str(value)
    if kind is float:
        return value if math.isfinite(value) else None
    if depth >= MAX_DEPTH:
        raise InvalidRecordError(TOO_DEEP)
    if kind is dict or isinstance(value, Mapping):
        return {plain(str(key)): plain(item, depth + 1) for key, item in value.items()}
    if kind is list:
        return [plain(item, depth + 1) for item in value]
    return plain(_simpler(value), depth + 1)


def _simpler(value: Any) -> Any:
    """The value as a type that is one step nearer to JSON's."""
    # NumPy and pandas are known by name, as neither need be loaded.
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__name__ == "datetime64":
        return None if str(value) == "NaT" else str(value).replace(".000000000", "")
    if type(value).__name__ in ("float16", "float32", "longdouble"):
        return float(str(value))  # 0.1, where widening gives 0.10000000149
    if hasattr(value, "_asdict"):  # a named tuple, as ir_datasets' documents are
        return value._asdict()
    if hasattr(value, "tolist"):
        return value.tolist()
    match value:
        case Enum():
            return value.value
        case date() | time():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case int():
            return int(value)
        case Real() | Decimal():
            return float(value)
        case bytes() | bytearray():
            try:
                return value.decode()
            except UnicodeDecodeError:
                raise InvalidRecordError("it holds bytes that are not UTF-8 text") from None
        case Set():
            return sorted(value, key=str)
        case Iterable() if not isinstance(value, str):
            return list(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return str(value)


def _well_formed(text: str) -> str:
    """Replace half an emoji, as text cut at a UTF-16 offset has: UTF-8 cannot hold it."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
