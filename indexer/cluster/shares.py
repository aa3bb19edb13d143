"""Divide the unread parts of files into shares of about equal work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

from indexer.index.ledger import LedgerEntry
from indexer.ingest import SourceFile
from indexer.ingest.formats.jsonl import next_line

# A share is to make one segment: small enough to fit one, and large enough to need no merging.
MIN_BYTES = 32_000_000
MAX_BYTES = 160_000_000

_GZIP_RATIO = 4
_BYTES_PER_OPENING = 10_000  # as many as could be indexed in the time that opening a file takes


@dataclass(frozen=True, slots=True)
class Piece:
    """The bytes of a file from `start` to `file.size`, which may fall short of its real end."""

    file: SourceFile
    start: int
    origin: int


def divide(
    unread: list[tuple[SourceFile, LedgerEntry]], threads: int, encoding: str | None
) -> Iterator[list[Piece]]:
    """Shares in reading order. Their number is a multiple of `threads`, if the work allows."""
    total = sum(_work(file, entry.offset) for file, entry in unread)
    rounds = ceil(total / (threads * MAX_BYTES))
    size = ceil(total / max(1, min(rounds * threads, total // MIN_BYTES)))
    share: list[Piece] = []
    room = size
    for file, entry in unread:
        start = entry.offset
        while start < file.size:
            fits = start + room >= file.size
            end = file.size if fits else next_line(file, start + room, encoding)
            share.append(piece := Piece(replace(file, size=end), start, entry.origin))
            room -= _work(piece.file, start)
            start = end
            if room <= 0:
                yield share
                share, room = [], size
    if share:
        yield share


def _work(file: SourceFile, start: int) -> int:
    """An estimate of the work in a file from `start` on, as bytes of plain JSONL."""
    ratio = _GZIP_RATIO if file.path.suffix.lower() == ".gz" else 1
    return ratio * (file.size - start) + (0 if start else _BYTES_PER_OPENING)
