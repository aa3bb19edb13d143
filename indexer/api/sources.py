"""Tell paths from records in what the user gives as a source."""

import logging
import os
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from indexer.display import printable
from indexer.errors import SourceError

# A path or paths, a DataFrame, a dict, or any iterable of dicts.
Source = Any

_EMPTY = object()


def log_skipped(message: str) -> None:
    logging.getLogger("indexer").warning(printable(message))


def paths_or_records(source: Source) -> tuple[list[str], Any]:
    """Absolute paths, or else records. An iterator is not used up."""
    if isinstance(source, str | os.PathLike):
        source = [source]
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        return [], source
    try:
        items = iter(source)
    except TypeError:
        kind = type(source).__name__
        raise SourceError(f"A source is a path, a DataFrame or dicts, not {kind}.") from None
    if (first := next(items, _EMPTY)) is _EMPTY:
        return [], []
    items = chain([first], items)
    if not isinstance(first, str | os.PathLike):
        return [], items
    try:
        return list(map(_absolute, items)), None
    except TypeError:
        raise SourceError("A source is either all paths or all records.") from None


def _absolute(path: str | os.PathLike[str]) -> str:
    given = os.fspath(path)
    return given if not given or "://" in given else str(Path(given).expanduser().absolute())
