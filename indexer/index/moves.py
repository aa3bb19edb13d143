"""Follow source files when their folders move.

A file is known by the path at which the index first saw it. A page's doc_id is made from that path,
so ids and deletions outlast a move. A move is kept as a swap of two folders, so that no two files
are ever known by one path.
"""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from indexer.index.ledger import Ledger, digest_of
from indexer.ingest import SourceFile

Moves = list[list[str]]  # [from, to], the oldest first

_MOST_MOVES = 20  # looked for in one build


def first_place(path: str, moves: Moves) -> str:
    """The path that a file at `path` had before all the moves."""
    for old, new in reversed(moves):
        path = _swap(path, new, old)
    return path


def present_place(path: str, moves: Moves) -> str:
    """The path that a file first seen at `path` has after all the moves."""
    for old, new in moves:
        path = _swap(path, old, new)
    return path


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def place_of(root: str, follow: bool = True) -> str:
    """The prefix that the paths of a source's files share. `follow` resolves a link to a folder."""
    if "://" in (root := root.removeprefix("file://")):
        return root.partition("::")[0].removesuffix("/")
    path = Path(root)
    whole = path.name == ".." or (follow and path.is_dir())
    return str(path.resolve() if whole else path.parent.resolve() / path.name)


def project_move(was: str, now: str, paths: Iterable[str]) -> Moves:
    """The move of the project, if its index `was` elsewhere and any of `paths` came along."""
    old, new = _without_common_tail(was, now)

    def came_along(path: str) -> bool:
        if path == old and Path(old).is_dir():  # It holds the index, which may have moved alone.
            way_to_index = now[len(new) + 1 :].partition("/")[0]
            return bool(_names_in(old) & _names_in(new) - {way_to_index})
        return within(path, old) and os.path.lexists(_swap(path, old, new))

    if not (moved := list(filter(came_along, paths))):
        return []
    project = os.path.commonpath([was, *moved]).rstrip("/")
    return [[project, _swap(project, old, new)]]


def source_moves(files: Sequence[SourceFile], ledger: Ledger, moves: Moves) -> Moves:
    """The moves of folders that are gone, if most of their files have turned up in one place.

    A file is recognised by its name, size and digest, and votes for the move that explains it.
    """
    known = {present_place(name, moves): entry for name, entry in ledger.items()}
    local = {file.url: file for file in files if isinstance(file.path, Path)}
    gone = {path: entry for path, entry in known.items() if path not in local and "://" not in path}
    lost = {(Path(path).name, entry.size, entry.digest): path for path, entry in gone.items()}
    likely = {key[:2] for key in lost}
    votes = Counter(
        _without_common_tail(path, url)
        for url, file in local.items()
        if url not in known and (key := (file.path.name, file.size)) in likely
        if (path := lost.get((*key, digest_of(file, file.size))))
    )
    found: Moves = []
    settled = known.keys() & local.keys()
    for (old, new), count in votes.most_common(_MOST_MOVES):
        inside = [path for path in gone if within(path, old)]
        folder = os.path.commonpath(inside).rstrip("/")
        move = [folder, _swap(folder, old, new)]
        if 2 * count >= len(inside) and not any(within(p, end) for p in settled for end in move):
            found.append(move)
            settled.update(move)
    return found


def root_moves(old_roots: Sequence[str], new_roots: Sequence[str]) -> Moves:
    """The moves of sources that are gone, where a new source has the same last name."""
    named = {Path(root).name: place_of(root) for root in sorted({*new_roots} - {*old_roots})}
    gone = (root for root in old_roots if "://" not in root and not os.path.lexists(root))
    moves = []
    for root in gone:
        if (new := named.pop(Path(root).name, None)) and "://" not in new:
            moves.append([place_of(root), new])
    return moves


def _swap(path: str, first: str, second: str) -> str:
    """The path after two folders have changed places."""
    for old, new in (first, second), (second, first):
        if within(path, old):
            return new + path[len(old) :]
    return path


def _without_common_tail(was: str, now: str) -> tuple[str, str]:
    """Two paths without the end that they share."""
    old, new = was.split("/"), now.split("/")
    while len(old) > 1 and len(new) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old), "/".join(new)


def _names_in(folder: str) -> set[str]:
    return {path.name for path in Path(folder or "/").glob("[!.]*")}
