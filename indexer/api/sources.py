"""Tell paths from records in what the user gives as a source."""

import logging
import os
import re
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from indexer.display import printable
from indexer.errors import SourceError
from indexer.ingest.reading import LabelledTexts

# A path or paths, texts, a DataFrame, an Arrow table, a dict, or any iterable of records.
Source = Any

_EMPTY = object()
_TABLE_MARKS = ("columns", "to_batches", "read_next_batch")
_LIKE_A_PATH = re.compile(
    r"[\w-]*"  # a bare name
    r"|(?:~|\.{0,2}|[A-Z]:|\w+:/|[\w-]+(?: [\w-]+)?)[/\\].*[^.?!\s]"  # in a folder
    r"|.{1,100}\.\w{2,7}",  # with a suffix
    re.ASCII,
)


class Paths(list[str]):
    """Strings that are known to be paths, however they look."""


def log_skipped(message: str) -> None:
    """The default Reporter: a warning in the "indexer" log."""
    logging.getLogger("indexer").warning(printable(message))


def paths_or_records(source: Source) -> tuple[list[str], Any]:
    """Either (absolute paths, None) or ([], records). An iterator of records is not used up."""
    if isinstance(source, str | os.PathLike):
        source = Paths([os.fspath(source)])
    if hasattr(source, "docs_iter"):  # a dataset of ir_datasets
        source = source.docs_iter()
    if isinstance(source, Mapping) or any(hasattr(source, name) for name in _TABLE_MARKS):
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
    given = list(items)
    if not all(isinstance(each, str | os.PathLike) for each in given):
        raise SourceError("A source is either all paths, all texts or all records.")
    if not isinstance(source, Paths) and all(isinstance(each, str) for each in given):
        if _are_texts(given):
            return [], LabelledTexts(
                source.items() if hasattr(source, "iloc") else enumerate(given)
            )
        _refuse_missing(given)
    return list(map(_absolute, given)), None


def _are_texts(strings: list[str]) -> bool:
    """Whether these are clearly texts. Paths that are all misspelt must not become documents."""
    if len(strings) == 1 and len(strings[0].split()) <= 2 and strings[0][-1:] not in ".?!。":
        return False
    texts = sum(not _LIKE_A_PATH.fullmatch(each) and not os.path.lexists(each) for each in strings)
    return 2 * texts >= len(strings) and any(" " in each or not each.isascii() for each in strings)


def _refuse_missing(strings: list[str]) -> None:
    """["cat", "dog"] may be two texts or two missing folders, so the user must say which."""
    for each in strings:
        is_relative = "://" not in each and not each.startswith(("/", "~"))
        if is_relative and not os.path.lexists(each):
            raise SourceError(
                f"There is no file or folder {each[:100]!r}. These strings could be paths or "
                "texts, and were taken for paths. Check the path or, if they are texts, pass "
                '[{"text": text} for text in texts].'
            )


def _absolute(path: str | os.PathLike[str]) -> str:
    given = os.fspath(path)
    return given if not given or "://" in given else str(Path(given).expanduser().absolute())
