"""Make the next commit of an index, all of it or none."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any, Protocol

import orjson

from indexer.errors import DamagedIndexError, IndexerError, NoIndexError, OptionError, SourceError
from indexer.index import commit as commits
from indexer.index.commit import Commit, Part, Settings
from indexer.index.sources import Ledger, Seen, backlog, pack_ledger, read_ledger
from indexer.index.writer import EDITS, RECORDS, Writer
from indexer.ingest import Batch, ReadOptions, Report, SourceFile, find_files, read_files
from indexer.progress import progress
from indexer.storage.arrays import Array, ArrayFile
from indexer.storage.folder import Folder
from indexer.storage.journal import Journal


class Reader(Protocol):
    """Feeds files to the writer, each from its entry's offset, and moves that offset on."""

    def __call__(
        self,
        unread: list[tuple[SourceFile, Seen]],
        options: ReadOptions,
        report: Report,
        writer: Writer,
    ) -> None: ...


def read_locally(
    unread: list[tuple[SourceFile, Seen]], options: ReadOptions, report: Report, writer: Writer
) -> None:
    total = sum(file.size - seen.offset for file, seen in unread)
    with progress("Indexing", total, "B") as advance:
        files = read_files([(file, seen.offset) for file, seen in unread], options, report)
        for (_, seen), batches in zip(unread, files, strict=True):
            for batch in batches:
                writer.add(batch.documents, batch.lines, [seen.origin] * len(batch.lines))
                advance(batch.end - seen.offset)
                seen.offset = batch.end


@contextmanager
def transaction(
    folder: Folder | None,
    known: Commit,
    *,
    create: bool = False,
    rebuild: bool = False,
    **changes: Any,
) -> Iterator["Transaction"]:
    """Lock the index and yield a transaction on its last commit, with `changes` to its settings.

    With no folder, the index is `known`, in memory. With `create`, there need be no index yet.
    With `rebuild`, it may be damaged.
    """
    if folder is None:
        yield Transaction(None, known, changes)
        return
    with folder.locked():
        try:
            base = _up_to_date(folder, known)
        except NoIndexError:
            if not create:
                raise
            base = _salvage(folder)
        except DamagedIndexError:
            if not rebuild:
                raise
            base = _salvage(folder)
        base.journal.clear_litter(folder)
        if base.parts:
            folder.clear_all_but({file.entry.name for file in base.files})
        ongoing = Transaction(folder, base, changes)
        try:
            yield ongoing
        finally:
            if (last := ongoing.last_certain) is not None:
                last.journal.clear_litter(folder)
                folder.clear_all_but({file.entry.name for file in last.files})


def open_commit(folder: Folder) -> Commit:
    """The last commit. One that has to be indexed again is saved, if the folder can be written."""
    with suppress(commits.OutdatedError):
        return commits.load(folder, write=None)
    with suppress(IndexerError), transaction(folder, Commit()) as change:
        return change.commit()
    return commits.load(folder)


def _up_to_date(folder: Folder, known: Commit) -> Commit:
    base = commits.load(folder, None if known.reindexed else known, folder.write)
    if base.reindexed:
        base = replace(base, identity=os.urandom(8).hex(), reindexed=False)
        commits.save(folder, base)
    return base


def _salvage(folder: Folder) -> Commit:
    """What can be saved of an index that does not open: its settings and its edits."""
    try:
        manifest = folder.read_manifest()
    except (NoIndexError, DamagedIndexError):
        return Commit(journal=Journal.salvage(folder))
    journal = Journal(**manifest["journal"])
    return Commit(commits.settings_in(manifest), journal=journal, generation=manifest["generation"])


class Transaction:
    def __init__(self, folder: Folder | None, base: Commit, changes: Mapping[str, Any]) -> None:
        self._folder, self._base = folder, base
        self.settings = settings = replace(base.settings, **changes)
        if settings.format == "json" and settings.model:
            raise OptionError("The JSON format holds no vectors. Build with --no-semantic.")
        # The commit on disk, or None while that is in doubt: then nothing may be cleared away.
        self.last_certain = base if base.updated_at or not (folder and folder.stamp()) else None
        self._writer = Writer(base.parts, settings, self._write)
        self._ledger: Ledger | None = None  # None: as in the base commit
        self._journal = base.journal

    def _write(self, kind: str, arrays: Mapping[str, Array], meta: Mapping[str, Any]) -> ArrayFile:
        if self._folder is None or self.settings.format == "json":
            return ArrayFile.in_memory(arrays, meta)
        return self._folder.write(kind, arrays, meta)

    def _start_over(self) -> None:
        """Keep nothing but the edits."""
        if self._folder is None:
            files = read_ledger(self._base.sources).values()
            self._writer.drop({RECORDS, *(seen.origin for seen in files)})
            return
        self._writer = Writer([], self.settings, self._write)
        lines = self._journal.latest(self._folder)
        self._journal = self._journal.rewrite(self._folder, lines)
        self._writer.add_lines((line, EDITS) for line in lines)

    def mirror(
        self,
        options: ReadOptions,
        report: Report,
        *,
        rebuild: bool = False,
        read: Reader = read_locally,
    ) -> None:
        """Bring the index into line with the files under its roots, doing only the new work."""
        roots = self.settings.roots
        if not (files := find_files(roots, report)):
            raise SourceError(
                f"Found nothing to index in {', '.join(roots) or 'no path at all'}. "
                "Crawl something first, or name other files."
            )
        self.settings = replace(self.settings, reading=orjson.loads(orjson.dumps(asdict(options))))
        fresh = rebuild or not self._base.sources or _differ(self._base.settings, self.settings)
        if fresh:
            self._start_over()
        before = {} if fresh else read_ledger(self._base.sources)
        work = backlog(files, before)
        self._writer.drop(work.stale)
        self._writer.file_order = {s.origin: place for place, s in enumerate(work.ledger.values())}
        read(work.unread, options, report, self._writer)
        self._writer.flush()
        paths = {seen.origin: path for path, seen in work.ledger.items()}
        for (winner, loser), doc_ids in self._writer.clashes.items():
            report(
                f"{paths[winner]} replaces {len(doc_ids):,} of the documents in {paths[loser]}, "
                f"which have the same ids, such as {doc_ids[0]!r}. If they are different records, "
                "rename the id column, or name another with --column doc_id=NAME."
            )
        for seen in work.ledger.values():
            seen.outranked |= seen.origin in self._writer.outranked
            seen.half_dated |= seen.origin in self._writer.half_dated
        if not work.in_order and any(seen.half_dated for seen in work.ledger.values()):
            # Among versions with and without dates, the winner depends on meeting them in order.
            self.mirror(options, lambda reported_already: None, rebuild=True, read=read)
        elif work.ledger != before:
            self._ledger = work.ledger

    def replace_records(self, batches: Iterable[Batch]) -> None:
        self._start_over()
        self._ledger = {}
        with progress("Indexing", None, " documents") as advance:
            for batch in batches:
                self._writer.add(batch.documents, batch.lines, [RECORDS] * len(batch.lines))
                advance(len(batch.lines))

    def edit(self, batches: Iterable[Batch]) -> None:
        """Add documents or tombstones that outrank every source."""
        for batch in batches:
            self._writer.add(batch.documents, batch.lines, [EDITS] * len(batch.lines))
            if self._folder:
                self._journal = self._journal.append(self._folder, batch.lines)

    def merge_all(self) -> None:
        self._writer.merge(everything=True)

    def commit(self) -> Commit:
        """Returns the base commit itself if nothing has changed."""
        base, settings = self._base, self.settings
        self._writer.merge()
        if settings.format == "json":
            self._writer.make_one()
        parts = self._with_vectors(self._writer.parts())
        if (parts, settings, self._ledger) == (base.parts, base.settings, None) and base.updated_at:
            return base
        sources = base.sources
        if (ledger := self._ledger) is not None:
            sources = self._write("sources", pack_ledger(ledger), {}) if ledger else None
        now = datetime.now(UTC).isoformat(timespec="seconds")
        commit = Commit(
            settings, parts, sources, self._journal, base.generation + 1, now, os.urandom(8).hex()
        )
        if self._folder:
            self.last_certain = None
            commits.save(self._folder, commit)
            self.last_certain = commit
        return commit

    def _with_vectors(self, parts: list[Part]) -> tuple[Part, ...]:
        model, same_model = self.settings.model, self.settings.model == self._base.settings.model
        if not same_model:
            parts = [replace(part, vectors=None) for part in parts]
        if model is None or all(part.vectors for part in parts):
            return tuple(parts)
        from indexer.semantic import Embedder

        known = [part.vectors for part in self._base.parts if part.vectors and same_model]
        embedder = Embedder(model, known)

        def embedded(part: Part) -> Part:
            vectors = self._write("vectors", *embedder.embed(part.segment, part.live))
            return replace(part, vectors=vectors)

        return tuple(part if part.vectors else embedded(part) for part in parts)


def _differ(old: Settings, new: Settings) -> bool:
    """Whether the same files would now give other rows."""

    def essence(settings: Settings) -> object:
        reading = settings.reading | {"skip_invalid": None}
        return settings.analyzer, settings.kinds, settings.format, reading

    return essence(old) != essence(new)
