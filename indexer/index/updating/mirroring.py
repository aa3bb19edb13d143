"""Bring an index into line with its files, or with records, doing only the new work."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Protocol

import orjson

from indexer.errors import DamagedIndexError, SourceError
from indexer.index import moves
from indexer.index.changes import compare
from indexer.index.commit import Settings
from indexer.index.ledger import RECORDS, Ledger, LedgerEntry, backlog, read_ledger
from indexer.index.transaction import Transaction
from indexer.index.updating import clashes, removals, settling
from indexer.index.writer import Writer
from indexer.ingest import (
    Batch,
    PassedOver,
    ReadOptions,
    Reporter,
    SourceFile,
    find_files,
    read_files,
)
from indexer.progress import progress


class Feeder(Protocol):
    """Reads files into the writer, each from its ledger entry's offset, and updates the entry."""

    def __call__(
        self,
        unread: list[tuple[SourceFile, LedgerEntry]],
        options: ReadOptions,
        report: Reporter,
        writer: Writer,
    ) -> None: ...


def feed_locally(
    unread: list[tuple[SourceFile, LedgerEntry]],
    options: ReadOptions,
    report: Reporter,
    writer: Writer,
) -> None:
    """The Feeder that reads in this process."""
    total = sum(file.size - entry.offset for file, entry in unread)
    with progress("Indexing", total, "B") as advance:
        files = read_files([(file, entry.offset) for file, entry in unread], options, report)
        budget = writer.field_budget()
        for (file, entry), batches in zip(unread, files, strict=True):
            for batch in budget.apply(file, batches, report):
                writer.add(batch.documents, batch.lines, [entry.origin] * len(batch.lines))
                advance(batch.end - entry.offset)
                entry.offset = batch.end
                entry.loose_ids |= batch.loose_ids


def mirror_files(
    transaction: Transaction,
    options: ReadOptions,
    report: Reporter,
    *,
    rebuild: bool = False,
    confirm: bool = False,
    undone: Collection[str] = (),
    feed: Feeder = feed_locally,
) -> None:
    """Make the index hold the documents of the files under its roots, and its edits.

    `undone` are the doc_ids whose edits are to be forgotten.
    """
    base = transaction.base
    roots = transaction.settings.roots
    files = find_files(roots, report, passed_over := PassedOver())
    if not (files or confirm):
        raise SourceError(
            f"Found nothing to index in {', '.join(roots) or 'no path at all'}. "
            + " ".join([*passed_over.lines(), "Crawl something first, or name other files."])
        )
    before = _last_ledger(transaction)
    old_moves = transaction.settings.moves
    new_moves = moves.source_moves(files, before, old_moves)
    new_moves = new_moves or moves.root_moves(base.settings.roots, roots)
    stored_options = orjson.loads(orjson.dumps(asdict(options)))  # as a manifest gives them back
    transaction.configure(moves=old_moves + new_moves, reading=stored_options)
    fresh = rebuild or not before or _need_rereading(base.settings, transaction.settings)
    report_reading = report
    while True:  # Again, if a pass finds that files must be set apart or all read in order.
        transaction.begin_again(keep_sources=not fresh)
        writer = transaction.writer
        files = transaction.identify(files)
        work = backlog(files, {} if fresh else before)
        writer.drop(work.stale)
        writer.file_order = {
            entry.origin: place for place, entry in enumerate(work.ledger.values())
        }
        read_whole = {entry.origin for _, entry in work.unread if not entry.offset}
        feed(work.unread, options, report_reading, writer)
        report_reading = _reported_already
        writer.flush()
        sources = settling.BuildSources(files, work.ledger, read_whole, options)
        has_work = work.unread or work.stale or undone
        edits = settling.settle_files(transaction, sources, undone) if has_work else None
        for entry in work.ledger.values():
            entry.outranked |= entry.origin in writer.outranked
            entry.partly_dated |= entry.origin in writer.partly_dated
        if not work.in_order and any(entry.partly_dated for entry in work.ledger.values()):
            fresh = True  # Between dated and undated versions, the order of reading decides.
        elif not clashes.set_files_apart(transaction, work.ledger, before, report):
            break
    if edits is not None:
        transaction.keep_edits(edits, rewrite=fresh)
        settling.keep_deleted(transaction, sources, before)
    if fresh or work.ledger != before:
        transaction.ledger = work.ledger
    _count_and_check(transaction, files, before, work.ledger, confirm)
    transaction.changes = replace(transaction.changes, passed_over=passed_over)


def mirror_records(transaction: Transaction, batches: Iterable[Batch], confirm: bool) -> None:
    """Make the index hold these records, and its edits."""
    transaction.begin_again(keep_sources=False)
    transaction.ledger = {}
    with progress("Indexing", None, " documents") as advance:
        for batch in batches:
            transaction.writer.add(batch.documents, batch.lines, [RECORDS] * len(batch.lines))
            advance(len(batch.lines))
    transaction.writer.flush()
    transaction.keep_edits(settling.settle_records(transaction), rewrite=True)
    _count_and_check(transaction, [], _last_ledger(transaction), {}, confirm)


def _reported_already(message: str) -> None:
    pass


def _last_ledger(transaction: Transaction) -> Ledger:
    with suppress(DamagedIndexError):  # Then every file is read again.
        return read_ledger(transaction.base.sources)
    return {}


def _count_and_check(
    transaction: Transaction, files: list[SourceFile], before: Ledger, after: Ledger, confirm: bool
) -> None:
    """Count the changes, and raise RemovalError if too much would be lost."""
    settings = transaction.settings
    now = transaction.writer.current_rows()
    try:
        transaction.changes, turnover = compare(
            [(p.segment, p.live) for p in transaction.base.parts], *now
        )
    except DamagedIndexError:  # A rebuild of a damaged index has nothing to compare with.
        transaction.changes, turnover = compare([], *now)

    def paths(ledger: Ledger) -> dict[int, str]:
        return {s.origin: moves.present_place(name, settings.moves) for name, s in ledger.items()}

    losses = []
    if turnover.lost.total() and not confirm:
        old, new = paths(before), paths(after)
        losses = list(removals.losses(turnover, settings.roots, files, old, new))
    removals.hold_back(losses, transaction.folder)


def _need_rereading(old: Settings, new: Settings) -> bool:
    """Whether the same files would now give other rows."""

    def affecting_rows(settings: Settings) -> object:
        reading = settings.reading | {"skip_invalid": None}
        return settings.analyzer, settings.kinds, settings.format, reading

    return affecting_rows(old) != affecting_rows(new)
