"""The ledger: what the index has read of each source file, and so what it has yet to read."""

from dataclasses import astuple, dataclass, replace
from itertools import count
from typing import Any

from xxhash import xxh3_64

from indexer.ingest import RemotePath, SourceFile
from indexer.ingest.reader_types import day_of
from indexer.storage.arrays import ArrayFile, Bytes
from indexer.storage.strings import pack_json, unpack_json

# Each row of a segment has an origin: a number that says where it came from.
EDITS = 0  # `add` or `delete`
RECORDS = 1  # dicts, texts or a DataFrame that were given to `build`
FIRST_FILE = 2  # Files are numbered from here on.


@dataclass(slots=True)
class LedgerEntry:
    """A file as it was when last read. It is stored as a list, so the fields keep this order."""

    origin: int  # the number that its rows carry
    size: int
    mtime_ns: int
    digest: str  # of its first `size` bytes or, for a remote file, its version in the store
    offset: int = 0  # where reading stopped
    outranked: bool = False  # it has a version of a document that another file overrides
    partly_dated: bool = False  # one of its documents has versions with `fetched_at` and without
    url: str = ""  # its path then; empty in format 1
    id_prefix: str = ""
    loose_ids: bool = False  # see Batch
    folder: str = ""  # within its source


Ledger = dict[str, LedgerEntry]  # by the name that each file is known as


@dataclass(frozen=True, slots=True)
class Backlog:
    """The work that would bring the index into line with its files."""

    ledger: Ledger  # as it will be afterwards, in name order
    stale: set[int]  # origins whose rows must go
    unread: list[tuple[SourceFile, LedgerEntry]]
    in_order: bool  # all that is unread comes after all that was read


def read_ledger(file: ArrayFile | None) -> Ledger:
    return ledger_of(unpack_json(file["ledger"])) if file else {}


def pack_ledger(ledger: Ledger) -> dict[str, Bytes]:
    return {"ledger": pack_json(rows_of(ledger))}


def ledger_of(rows: list[list[Any]]) -> Ledger:
    return {name: LedgerEntry(*row) for name, *row in rows}


def rows_of(ledger: Ledger) -> list[list[Any]]:
    return [[name, *astuple(entry)] for name, entry in ledger.items()]


def backlog(files: list[SourceFile], before: Ledger) -> Backlog:
    """Compare the files as they are now with the ledger of the last build."""
    keys = [file.known_as for file in files]
    kept = {
        key: entry
        for key, file in zip(keys, files, strict=True)
        if key in before and (entry := _still_valid(file, before[key]))
    }
    # The order of the files decides which version wins, so if it has changed all are read again.
    if list(kept) != [key for key in before if key in kept]:
        kept = {}
    if len(kept) < len(before):
        # A version that lost to a changed or removed file may now win, so its file is read again.
        kept = {key: entry for key, entry in kept.items() if not entry.outranked}

    taken = {entry.origin for entry in kept.values()}
    free = (origin for origin in count(FIRST_FILE) if origin not in taken)
    ledger, unread = {}, []
    for key, file in zip(keys, files, strict=True):
        ledger[key] = kept.get(key) or LedgerEntry(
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
    stale = {entry.origin for entry in before.values()} - taken
    return Backlog(ledger, stale, unread, in_order=not any(entry.offset for entry in after))


def _still_valid(file: SourceFile, entry: LedgerEntry) -> LedgerEntry | None:
    """The entry brought up to date, or None if the file must be read again from its start."""
    # Documents hold their file's path, folder and day of change, unless they are from JSONL. An
    # entry of format 1 has no url, and so counts as moved: that format gave other documents.
    moved = entry.url != file.url and not (entry.url and file.appendable)
    redated = entry.mtime_ns != file.mtime_ns and day_of(entry.mtime_ns) != day_of(file.mtime_ns)
    relabelled = (redated or entry.folder != file.folder) and not file.appendable
    if moved or relabelled or entry.id_prefix != file.id_prefix:
        return None
    entry = replace(entry, url=file.url)
    if isinstance(file.path, RemotePath):
        # To see that it has only grown would take a download, so any change means reading it all.
        return entry if (file.size, file.path.version) == (entry.size, entry.digest) else None
    if (file.size, file.mtime_ns) == (entry.size, entry.mtime_ns):
        return entry
    grew = file.appendable and file.size > entry.size
    if (grew or file.size == entry.size) and digest_of(file, entry.size) == entry.digest:
        digest = digest_of(file, file.size) if grew else entry.digest
        return replace(entry, size=file.size, mtime_ns=file.mtime_ns, digest=digest)
    return None


def digest_of(file: SourceFile, size: int) -> str:
    """A hash of the first `size` bytes of a local file, or the version of a remote one."""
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
