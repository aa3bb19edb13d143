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
from indexer.index.sources import RECORDS, Ledger, LedgerEntry, backlog, read_ledger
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
    """Feeds files to the writer, each from its entry's offset, and brings that entry up to date."""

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
    """Those under the index's roots. `undone` are the doc_ids whose edits are to be forgotten."""
    base, roots, skipped = transaction.base, transaction.settings.roots, report
    files = find_files(roots, report, passed_over := PassedOver())
    if not (files or confirm):
        raise SourceError(
            f"Found nothing to index in {', '.join(roots) or 'no path at all'}. "
            + " ".join([*passed_over.lines(), "Crawl something first, or name other files."])
        )
    before, moved = _last_ledger(transaction), transaction.settings.moves
    moved = moved + (
        moves.source_moves(files, before, moved) or moves.root_moves(base.settings.roots, roots)
    )
    transaction.configure(moves=moved, reading=orjson.loads(orjson.dumps(asdict(options))))
    fresh = rebuild or not before or _differ(base.settings, transaction.settings)
    while True:  # Reading may show that it has to be done in another way.
        transaction.begin_again(keep_sources=not fresh)
        writer, files = transaction.writer, transaction.identify(files)
        work = backlog(files, {} if fresh else before)
        writer.drop(work.stale)
        writer.file_order = {
            entry.origin: place for place, entry in enumerate(work.ledger.values())
        }
        read_whole = {entry.origin for _, entry in work.unread if not entry.offset}
        feed(work.unread, options, skipped, writer)
        skipped = _reported_already
        writer.flush()
        sources = settling.BuildSources(files, work.ledger, read_whole, options)
        busy = work.unread or work.stale or undone
        edits = settling.settle_files(transaction, sources, undone) if busy else None
        for entry in work.ledger.values():
            entry.outranked |= entry.origin in writer.outranked
            entry.partly_dated |= entry.origin in writer.partly_dated
        if not work.in_order and any(entry.partly_dated for entry in work.ledger.values()):
            fresh = True  # Among versions with and without dates, the order of meeting decides.
        elif not clashes.set_files_apart(transaction, work.ledger, before, report):
            break
    if edits is not None:
        transaction.keep_edits(edits, rewrite=fresh)
        settling.keep_deleted(transaction, sources, before)
    if fresh or work.ledger != before:
        transaction.ledger = work.ledger
    _review(transaction, files, before, work.ledger, confirm)
    transaction.changes = replace(transaction.changes, passed_over=passed_over)


def mirror_records(transaction: Transaction, batches: Iterable[Batch], confirm: bool) -> None:
    transaction.begin_again(keep_sources=False)
    transaction.ledger = {}
    with progress("Indexing", None, " documents") as advance:
        for batch in batches:
            transaction.writer.add(batch.documents, batch.lines, [RECORDS] * len(batch.lines))
            advance(len(batch.lines))
    transaction.writer.flush()
    transaction.keep_edits(settling.settle_records(transaction), rewrite=True)
    _review(transaction, [], _last_ledger(transaction), {}, confirm)


def _reported_already(message: str) -> None:
    pass


def _last_ledger(transaction: Transaction) -> Ledger:
    with suppress(DamagedIndexError):  # Then every file is read again.
        return read_ledger(transaction.base.sources)
    return {}


def _review(
    transaction: Transaction, files: list[SourceFile], before: Ledger, after: Ledger, confirm: bool
) -> None:
    """Count the changes, and stop if too much would be lost."""
    settings, now = transaction.settings, transaction.writer.current_rows()
    try:
        transaction.changes, turnover = compare(
            [(p.segment, p.live) for p in transaction.base.parts], *now
        )
    except DamagedIndexError:  # which a rebuild is to mend
        transaction.changes, turnover = compare([], *now)

    def paths(ledger: Ledger) -> dict[int, str]:
        return {s.origin: moves.present_place(name, settings.moves) for name, s in ledger.items()}

    losses = []
    if turnover.lost.total() and not confirm:
        old, new = paths(before), paths(after)
        losses = list(removals.losses(turnover, settings.roots, files, old, new))
    removals.hold_back(losses, transaction.folder)


def _differ(old: Settings, new: Settings) -> bool:
    """Whether the same files would now give other rows."""

    def essence(settings: Settings) -> object:
        reading = settings.reading | {"skip_invalid": None}
        return settings.analyzer, settings.kinds, settings.format, reading

    return essence(old) != essence(new)
