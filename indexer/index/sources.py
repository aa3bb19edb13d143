"""Work out which source files, and which parts of them, the index has yet to read."""

from dataclasses import astuple, dataclass, replace
from itertools import count
from typing import Any

from xxhash import xxh3_64

from indexer.ingest import RemotePath, SourceFile
from indexer.ingest.source import day_of
from indexer.storage.arrays import Array, ArrayFile
from indexer.storage.strings import pack_json, unpack_json

# Where a row came from: `add` or `delete`, records in memory, or a file (numbered from here on).
EDITS, RECORDS, FIRST_FILE = range(3)


@dataclass(slots=True)
class Seen:
    """A file as it was when last read."""

    origin: int  # the number that its rows carry
    size: int
    mtime_ns: int
    digest: str  # of its first `size` bytes; of a remote file, the store's name for its version
    offset: int = 0  # where reading stopped
    outranked: bool = False  # it has a version of a document that another file overrides
    half_dated: bool = False  # one of its documents has versions with `fetched_at` and without
    url: str = ""  # where it was; format 1 does not say
    id_prefix: str = ""
    loose_ids: bool = False
    folder: str = ""  # within its source


Ledger = dict[str, Seen]  # by the name that each file is known as


@dataclass(frozen=True, slots=True)
class Backlog:
    ledger: Ledger  # in name order
    stale: set[int]  # origins whose rows must go
    unread: list[tuple[SourceFile, Seen]]
    in_order: bool  # all that is unread comes after all that was read


def read_ledger(file: ArrayFile | None) -> Ledger:
    return ledger_of(unpack_json(file["ledger"])) if file else {}


def pack_ledger(ledger: Ledger) -> dict[str, Array]:
    return {"ledger": pack_json(rows_of(ledger))}


def ledger_of(rows: list[list[Any]]) -> Ledger:
    return {name: Seen(*row) for name, *row in rows}


def rows_of(ledger: Ledger) -> list[list[Any]]:
    return [[name, *astuple(seen)] for name, seen in ledger.items()]


def backlog(files: list[SourceFile], before: Ledger) -> Backlog:
    keys = [file.known_as for file in files]
    kept = {
        key: seen
        for key, file in zip(keys, files, strict=True)
        if key in before and (seen := _still_valid(file, before[key]))
    }
    if list(kept) != [key for key in before if key in kept]:  # Their order decides which wins.
        kept = {}
    if len(kept) < len(before):
        # What a changed or removed file overrode comes back, so its holders are read again.
        kept = {key: seen for key, seen in kept.items() if not seen.outranked}

    taken = {seen.origin for seen in kept.values()}
    free = (origin for origin in count(FIRST_FILE) if origin not in taken)
    ledger, unread = {}, []
    for key, file in zip(keys, files, strict=True):
        ledger[key] = kept.get(key) or Seen(
            next(free),
            file.size,
            file.mtime_ns,
            digest_of(file, file.size),
            url=file.url,
            id_prefix=file.id_prefix,
            folder=file.folder,
        )
        # A file that gave nothing is tried, and reported, each time: it may have become readable.
        if ledger[key].offset < file.size and (file.appendable or not ledger[key].offset):
            unread.append((file, ledger[key]))
    entries = list(ledger.values())
    after = entries[entries.index(unread[0][1]) + 1 :] if unread else []
    stale = {seen.origin for seen in before.values()} - taken
    return Backlog(ledger, stale, unread, in_order=not any(seen.offset for seen in after))


def _still_valid(file: SourceFile, seen: Seen) -> Seen | None:
    """The entry brought up to date, if all that was read of the file is still in it."""
    # A page's document holds its path and day. And format 1 made other documents of the same bytes.
    moved = seen.url != file.url and not (seen.url and file.appendable)
    redated = seen.mtime_ns != file.mtime_ns and day_of(seen.mtime_ns) != day_of(file.mtime_ns)
    relabelled = (redated or seen.folder != file.folder) and not file.appendable
    if moved or relabelled or seen.id_prefix != file.id_prefix:
        return None
    seen = replace(seen, url=file.url)
    if isinstance(file.path, RemotePath):
        # To see that it has only grown would take a download, so any change means reading it all.
        return seen if (file.size, file.path.version) == (seen.size, seen.digest) else None
    if (file.size, file.mtime_ns) == (seen.size, seen.mtime_ns):
        return seen
    grew = file.appendable and file.size > seen.size
    if (grew or file.size == seen.size) and digest_of(file, seen.size) == seen.digest:
        digest = digest_of(file, file.size) if grew else seen.digest
        return replace(seen, size=file.size, mtime_ns=file.mtime_ns, digest=digest)
    return None


def digest_of(file: SourceFile, size: int) -> str:
    if isinstance(file.path, RemotePath):
        return file.path.version
    digest = xxh3_64()
    try:
        with file.path.open("rb") as opened:
            while size and (block := opened.read(min(size, 1 << 20))):
                digest.update(block)
                size -= len(block)
    except OSError:
        return ""  # The reader will say what is wrong with the file.
    return digest.hexdigest()
