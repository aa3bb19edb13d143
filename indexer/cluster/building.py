"""Build segments on workers, and hand them to the writer in reading order.

Workers read the sources and never touch the index. The writer settles which version of a doc_id
wins just as it does among segments of its own making.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from indexer.analysis import Analyzer
from indexer.cluster import shares
from indexer.cluster.connection import connect
from indexer.cluster.shares import Piece
from indexer.errors import SourceError, require_extra
from indexer.index.commit import Settings
from indexer.index.ledger import LedgerEntry
from indexer.index.updating.mirroring import Feeder
from indexer.index.writer import Writer
from indexer.ingest import FieldBudget, ReadOptions, Reporter, SourceFile, read_file
from indexer.progress import progress
from indexer.segment import SegmentBuilder
from indexer.storage.arrays import NamedArrays


@dataclass
class ShareResult:
    """What a worker made of a share."""

    segments: list[tuple[NamedArrays, dict[str, Any]]] = field(default_factory=list)
    spans: list[tuple[int, int, int]] = field(default_factory=list)  # (origin, start, end) read
    loose: set[int] = field(default_factory=set)  # the origins of files that gave loose ids
    messages: list[str] = field(default_factory=list)


def feeder_on(address: str) -> Feeder:
    """A Feeder that builds segments on the workers of the scheduler at `address`."""
    require_extra("cluster", "distributed")
    return partial(_feed, address)


def _feed(
    address: str,
    unread: list[tuple[SourceFile, LedgerEntry]],
    options: ReadOptions,
    report: Reporter,
    writer: Writer,
) -> None:
    if not unread:
        return
    writer.flush()
    budget = writer.field_budget()
    by_origin = {entry.origin: (file, entry) for file, entry in unread}
    total = sum(file.size - entry.offset for file, entry in unread)
    with connect(address) as cluster, progress("Indexing", total, "B") as advance:
        calls = (
            (partial(build_share, share, writer.settings, options, budget), None)
            for share in shares.divide(unread, cluster.threads, options.encoding)
        )
        for result in cluster.run(calls):
            for message in result.messages:
                report(message)
            for origin, start, end in result.spans:
                _advance_offset(*by_origin[origin], start, end)
                by_origin[origin][1].loose_ids |= origin in result.loose
                advance(end - start)
            for arrays, meta in result.segments:
                # Unless it counts as full, the writer would index it all over again in a merge.
                full = meta["full"] or meta["source_bytes"] >= shares.MIN_BYTES / 2
                writer.adopt(arrays, meta | {"full": full})


def _advance_offset(file: SourceFile, entry: LedgerEntry, start: int, end: int) -> None:
    """Record that bytes [start, end) of a file were read, which must follow those before."""
    if start != entry.offset:
        raise SourceError(
            f"The workers could read only parts of {file.path}. "
            "Put that right, or build without --cluster."
        )
    if file.inode and _stat_again(file).inode != file.inode:
        raise SourceError(f"{file.path} was replaced while being read. Run the command again.")
    entry.offset = end


def build_share(
    share: list[Piece], settings: Settings, options: ReadOptions, budget: FieldBudget
) -> ShareResult:
    """Read a share and build its segments. Runs on a worker."""
    new_builder = partial(SegmentBuilder, Analyzer(**settings.analyzer), settings.kinds)
    result = ShareResult()
    builder = new_builder()
    for piece in share:
        end = piece.start
        batches = read_file(
            _on_this_worker(piece.file), options, result.messages.append, piece.start
        )
        for batch in budget.apply(piece.file, batches, result.messages.append):
            builder.add(batch.documents, batch.lines, [piece.origin] * len(batch.lines))
            end = batch.end
            if batch.loose_ids:
                result.loose.add(piece.origin)
            if builder.full:
                result.segments.append(builder.finish())
                builder = new_builder()
        if end != piece.start:
            result.spans.append((piece.origin, piece.start, end))
    if not builder.empty:
        result.segments.append(builder.finish())
    return result


def _on_this_worker(file: SourceFile) -> SourceFile:
    """The client's file as this machine sees it, which may be under another inode."""
    if not isinstance(file.path, Path):
        return file
    here = _stat_again(file)
    same = (here.size, here.mtime_ns) == (file.size, file.mtime_ns)
    if not (same or (file.appendable and here.size >= file.size)):
        raise _not_shared(file)
    return replace(file, inode=here.inode)


def _stat_again(file: SourceFile) -> SourceFile:
    try:
        return SourceFile.at(file.path)
    except OSError:
        raise _not_shared(file) from None


def _not_shared(file: SourceFile) -> SourceError:
    return SourceError(
        f"{file.path} is not on every worker, or has just changed. Keep the sources at the same "
        "path on all machines, or in object storage, and run the command again."
    )
