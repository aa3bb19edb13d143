"""Refuse a build that would remove much of a source, until that persists or is confirmed.

A disk that is not mounted looks just like a folder whose files were all deleted.
"""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import RemovalError
from indexer.index.changes import Turnover
from indexer.index.moves import place_of, within
from indexer.index.sources import RECORDS
from indexer.ingest import SourceFile
from indexer.storage.folder import Folder

MANY = 20  # documents; the loss of fewer is held back only if it leaves their source empty
PERSISTS_SECONDS = 24 * 3600


@dataclass(frozen=True, slots=True)
class Loss:
    source: str
    documents: int
    why: str
    recoverable: bool  # The source may come back, and with it the documents.


def losses(
    turnover: Turnover,
    roots: list[str],
    files: list[SourceFile],
    old_paths: Mapping[int, str],
    new_paths: Mapping[int, str],
) -> Iterator[Loss]:
    """The paths are by origin, and all are where the files would be now."""
    had, lost, gained = turnover.had, turnover.lost, turnover.gained
    if not lost.total():
        return
    if lost[RECORDS] if roots else _large(lost[RECORDS] - gained[RECORDS], had[RECORDS]):
        why = "were given as dicts or a DataFrame, and the index may hold their only copy"
        yield Loss("records", lost[RECORDS], why, recoverable=False)
    former = dict(old_paths)
    for root in roots:
        place = place_of(root)
        old, new = _under(place, old_paths), _under(place, new_paths)
        former = {origin: path for origin, path in former.items() if origin not in old}
        missing = _sum(lost, old) - _sum(gained, new)
        if _large(missing, _sum(had, old)) or (missing > 1 and is_empty(root, files)):
            yield Loss(root, _sum(lost, old), f"are no longer in {root}", recoverable=True)
    unreadable = {n for n, path in former.items() if "://" not in path and not Path(path).exists()}
    if _large(missing := _sum(lost, unreadable), _sum(had, set(former))):
        why = f"came from files that are gone, such as {former[min(unreadable)]}"
        yield Loss("former sources", missing, why, recoverable=False)


def is_empty(root: str, files: list[SourceFile]) -> bool:
    place = place_of(root)
    return not any(within(f.url, place) and (f.size or f.url != place) for f in files)


def _large(missing: int, had: int) -> bool:
    return missing >= MANY and 2 * missing > had


def _under(place: str, paths: Mapping[int, str]) -> set[int]:
    return {origin for origin, path in paths.items() if within(path.partition("::")[0], place)}


def _sum(counts: Counter[int], origins: set[int]) -> int:
    return sum(counts[origin] for origin in origins)


def hold_back(found: list[Loss], folder: Folder | None) -> None:
    """Raise unless there are no losses, or the same sources lacked their documents a day ago."""
    waits = folder is not None and all(loss.recoverable for loss in found)
    if folder is not None and waits:
        note, sources = folder.held_path, "".join(f"{loss.source}\n" for loss in found).encode()
        if found and not (note.exists() and note.read_bytes() == sources):
            note.write_bytes(sources)
        if not found or time.time() - note.stat().st_mtime >= PERSISTS_SECONDS:
            note.unlink(missing_ok=True)
            return
    if found:
        what = "; ".join(f"{loss.documents:,} of its documents {loss.why}" for loss in found)
        advice = (
            "If a source is not mounted, put that right. If they are still missing in a day, a "
            "build removes them. To remove them now"
            if waits
            else "To keep them, use `add` or build another index. To remove them"
        )
        raise RemovalError(
            f"The index was left as it is: {what}. {advice}, pass --confirm "
            "(in Python, confirm=True)."
        )
