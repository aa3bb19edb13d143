"""Refuse a build that would remove much of a source, until that persists or is confirmed.

A disk that is not mounted looks just like a folder whose files were all deleted.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import RemovalError
from indexer.index.changes import Turnover
from indexer.index.ledger import RECORDS
from indexer.index.moves import place_of
from indexer.ingest import SourceFile
from indexer.storage.folder import Folder

MANY = 20  # documents; the loss of fewer is held back only if it leaves their source empty
PERSISTS_SECONDS = 24 * 3600


@dataclass(frozen=True, slots=True)
class Loss:
    """The documents that a build would remove from one source."""

    source: str
    documents: int
    why: str  # completes "N of its documents …"
    recoverable: bool  # The source may come back, and with it the documents.


def losses(
    turnover: Turnover,
    roots: list[str],
    files: list[SourceFile],
    old_paths: Mapping[int, str],
    new_paths: Mapping[int, str],
) -> Iterator[Loss]:
    """The removals that are large enough to hold back.

    `old_paths` and `new_paths` map the origins of the two commits to their files' present paths.
    """
    had, lost, gained = turnover.had, turnover.lost, turnover.gained
    if not lost.total():
        return
    files_replace_records = bool(roots and lost[RECORDS])
    if files_replace_records or _is_large(lost[RECORDS] - gained[RECORDS], had[RECORDS]):
        why = "were given as dicts or a DataFrame, and the index may hold their only copy"
        yield Loss("records", lost[RECORDS], why, recoverable=False)
    places = {place_of(root): root for root in roots}
    old, new = _by_root(old_paths, places), _by_root(new_paths, places)
    filled = filled_places(roots, files)
    for place, root in places.items():
        missing = _sum(lost, old[place]) - _sum(gained, new[place])
        if _is_large(missing, _sum(had, old[place])) or (missing > 1 and place not in filled):
            yield Loss(root, _sum(lost, old[place]), f"are no longer in {root}", recoverable=True)
    former = {origin: old_paths[origin] for origin in old[None]}
    unreadable = {n for n, path in former.items() if "://" not in path and not Path(path).exists()}
    if _is_large(missing := _sum(lost, unreadable), _sum(had, old[None])):
        why = f"came from files that are gone, such as {former[min(unreadable)]}"
        yield Loss("former sources", missing, why, recoverable=False)


def filled_places(roots: list[str], files: list[SourceFile]) -> set[str]:
    """The `place_of` each source that is neither an empty folder nor an empty file."""
    places = set(map(place_of, roots))
    urls = (file.url for file in files if file.size or file.url not in places)
    return {place for url in urls for place in _path_and_parents(url) if place in places}


def _path_and_parents(path: str) -> Iterator[str]:
    """The path, and each folder above it."""
    if "://" in path:
        path = path.partition("::")[0]  # as in zip://folder/file::books.zip
    while path:
        yield path
        path = path.rpartition("/")[0]


def _by_root(paths: Mapping[int, str], places: Container[str]) -> dict[str | None, set[int]]:
    """The origins of the files under each place. Those under none are at the key None."""
    origins: dict[str | None, set[int]] = defaultdict(set)
    for origin, path in paths.items():
        origins[next((place for place in _path_and_parents(path) if place in places), None)].add(
            origin
        )
    return origins


def _is_large(missing: int, had: int) -> bool:
    return missing >= MANY and 2 * missing > had


def _sum(counts: Counter[int], origins: set[int]) -> int:
    return sum(counts[origin] for origin in origins)


def hold_back(found: list[Loss], folder: Folder | None) -> None:
    """Raise RemovalError, unless there are no losses or the same sources had them a day ago.

    A note beside the manifest lists those sources, and its time says since when.
    """
    may_wait = folder is not None and all(loss.recoverable for loss in found)
    if folder is not None and may_wait:
        note = folder.held_path
        sources = "".join(f"{loss.source}\n" for loss in found).encode()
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
            if may_wait
            else "To keep them, use `add` or build another index. To remove them"
        )
        raise RemovalError(
            f"The index was left as it is: {what}. {advice}, pass --confirm "
            "(in Python, confirm=True)."
        )
