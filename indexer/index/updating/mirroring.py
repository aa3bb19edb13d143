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
from indexer.index.sources import RECORDS, Ledger, Seen, backlog, read_ledger
from indexer.index.transaction import Transaction
from indexer.index.updating import clashes, guard, settling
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


class Reader(Protocol):
    """Feeds files to the writer, each from its entry's offset, and brings that entry up to date."""

    def __call__(
        self,
        unread: list[tuple[SourceFile, Seen]],
        options: ReadOptions,
        report: Reporter,
        writer: Writer,
    ) -> None: ...


def read_locally(
    unread: list[tuple[SourceFile, Seen]], options: ReadOptions, report: Reporter, writer: Writer
) -> None:
    total = sum(file.size - seen.offset for file, seen in unread)
    with progress("Indexing", total, "B") as advance:
        files = read_files([(file, seen.offset) for file, seen in unread], options, report)
        budget = writer.field_budget()
        for (file, seen), batches in zip(unread, files, strict=True):
            for batch in budget.apply(file, batches, report):
                writer.add(batch.documents, batch.lines, [seen.origin] * len(batch.lines))
                advance(batch.end - seen.offset)
                seen.offset = batch.end
                seen.loose_ids |= batch.loose_ids


def mirror_files(
    change: Transaction,
    options: ReadOptions,
    report: Reporter,
    *,
    rebuild: bool = False,
    confirm: bool = False,
    undone: Collection[str] = (),
    read: Reader = read_locally,
) -> None:
    """Those under the index's roots. `undone` are the doc_ids whose edits are to be forgotten."""
    base, roots, skipped = change.base, change.settings.roots, report
    files = find_files(roots, report, passed_over := PassedOver())
    if not (files or confirm):
        raise SourceError(
            f"Found nothing to index in {', '.join(roots) or 'no path at all'}. "
            + " ".join([*passed_over.lines(), "Crawl something first, or name other files."])
        )
    before, moved = _last_ledger(change), change.settings.moves
    moved = moved + (
        moves.source_moves(files, before, moved) or moves.root_moves(base.settings.roots, roots)
    )
    change.configure(moves=moved, reading=orjson.loads(orjson.dumps(asdict(options))))
    fresh = rebuild or not before or _differ(base.settings, change.settings)
    while True:  # Reading may show that it has to be done in another way.
        change.begin_again(keep_sources=not fresh)
        writer, files = change.writer, change.identify(files)
        work = backlog(files, {} if fresh else before)
        writer.drop(work.stale)
        writer.file_order = {seen.origin: place for place, seen in enumerate(work.ledger.values())}
        read_whole = {seen.origin for _, seen in work.unread if not seen.offset}
        read(work.unread, options, skipped, writer)
        skipped = _reported_already
        writer.flush()
        sources = settling.Files(files, work.ledger, read_whole, options)
        busy = work.unread or work.stale or undone
        edits = settling.settle_files(change, sources, undone) if busy else None
        for seen in work.ledger.values():
            seen.outranked |= seen.origin in writer.outranked
            seen.half_dated |= seen.origin in writer.half_dated
        if not work.in_order and any(seen.half_dated for seen in work.ledger.values()):
            fresh = True  # Among versions with and without dates, the order of meeting decides.
        elif not clashes.set_files_apart(change, work.ledger, before, report):
            break
    if edits is not None:
        change.keep_edits(edits, rewrite=fresh)
        settling.keep_deleted(change, sources, before)
    if fresh or work.ledger != before:
        change.ledger = work.ledger
    _review(change, files, before, work.ledger, confirm)
    change.changes = replace(change.changes, passed_over=passed_over)


def mirror_records(change: Transaction, batches: Iterable[Batch], confirm: bool) -> None:
    change.begin_again(keep_sources=False)
    change.ledger = {}
    with progress("Indexing", None, " documents") as advance:
        for batch in batches:
            change.writer.add(batch.documents, batch.lines, [RECORDS] * len(batch.lines))
            advance(len(batch.lines))
    change.writer.flush()
    change.keep_edits(settling.settle_records(change), rewrite=True)
    _review(change, [], _last_ledger(change), {}, confirm)


def _reported_already(message: str) -> None:
    pass


def _last_ledger(change: Transaction) -> Ledger:
    with suppress(DamagedIndexError):  # Then every file is read again.
        return read_ledger(change.base.sources)
    return {}


def _review(
    change: Transaction, files: list[SourceFile], before: Ledger, after: Ledger, confirm: bool
) -> None:
    """Count the changes, and stop if too much would be lost."""
    settings, now = change.settings, change.writer.current_rows()
    try:
        change.changes, turnover = compare([(p.segment, p.live) for p in change.base.parts], *now)
    except DamagedIndexError:  # which a rebuild is to mend
        change.changes, turnover = compare([], *now)

    def paths(ledger: Ledger) -> dict[int, str]:
        return {s.origin: moves.present_place(name, settings.moves) for name, s in ledger.items()}

    losses = []
    if turnover.lost.total() and not confirm:
        old, new = paths(before), paths(after)
        losses = list(guard.losses(turnover, settings.roots, files, old, new))
    guard.hold_back(losses, change.folder)


def _differ(old: Settings, new: Settings) -> bool:
    """Whether the same files would now give other rows."""

    def essence(settings: Settings) -> object:
        reading = settings.reading | {"skip_invalid": None}
        return settings.analyzer, settings.kinds, settings.format, reading

    return essence(old) != essence(new)
