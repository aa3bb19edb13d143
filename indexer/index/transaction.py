"""Make the next commit of an index, all of it or none."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from indexer.errors import DamagedIndexError, IndexerError, NoIndexError, OptionError
from indexer.index import commit as commits
from indexer.index import edits as journals
from indexer.index.changes import Changes
from indexer.index.commit import Commit, Part
from indexer.index.edits import Edits
from indexer.index.ledger import EDITS, Ledger, pack_ledger
from indexer.index.moves import first_place
from indexer.index.writer import Writer
from indexer.ingest import Batch, SourceFile
from indexer.ingest.records.batching import batched
from indexer.ingest.records.ids import IdAssigner
from indexer.storage.arrays import ArrayFile, NamedArrays
from indexer.storage.folder import Folder
from indexer.storage.journal import Journal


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
        base.journal.clear_uncommitted(folder)
        if base.parts:
            folder.clear_all_but({file.entry.name for file in base.files})
        ongoing = Transaction(folder, base, changes)
        try:
            yield ongoing
        finally:
            if (last := ongoing.last_certain) is not None:
                last.journal.clear_uncommitted(folder)
                folder.clear_all_but({file.entry.name for file in last.files})


def open_commit(folder: Folder) -> Commit:
    """The last commit. An outdated one is indexed again, and saved if the folder is writable."""
    with suppress(commits.OutdatedError):
        return commits.load(folder, write=None)
    with suppress(IndexerError), transaction(folder, Commit()) as ongoing:
        return ongoing.commit()
    return commits.load(folder)


def _up_to_date(folder: Folder, known: Commit) -> Commit:
    """The last commit, which is first indexed again and saved if it is outdated. Needs the lock."""
    with suppress(commits.OutdatedError):
        return commits.load(folder, None if known.reindexed else known, write=None)
    _clear_uncommitted(folder)  # An attempt that was killed may have left a whole index's worth.
    try:
        base = commits.load(folder, write=folder.write)
        with suppress(DamagedIndexError):  # Format 1's journal has deleted text, and no times.
            lines = list(journals.lines_of(journals.read(base.journal, folder)))
            base = replace(base, journal=base.journal.rewrite(folder, lines))
        settings = replace(base.settings, home=commits.home_of(folder))
        base = replace(base, settings=settings, identity=os.urandom(8).hex(), reindexed=False)
        commits.save(folder, base)
        return base
    finally:
        _clear_uncommitted(folder)


def _clear_uncommitted(folder: Folder) -> None:
    """Remove the files that the manifest on disk does not name."""
    manifest = folder.read_manifest()
    Journal(**manifest["journal"]).clear_uncommitted(folder)
    folder.clear_all_but({entry.name for entry in commits.file_entries(manifest)})


def _salvage(folder: Folder) -> Commit:
    """What can be saved of an index that does not open: its settings and its edits."""
    try:
        manifest = folder.read_manifest()
    except (NoIndexError, DamagedIndexError):
        return Commit(journal=Journal.salvage(folder))
    journal = Journal(**manifest["journal"])
    settings = commits.settings_at(folder, manifest)
    return Commit(settings, journal=journal, generation=manifest["generation"])


class Transaction:
    """The changes to a `base` commit that `commit` will publish together."""

    def __init__(self, folder: Folder | None, base: Commit, changes: Mapping[str, Any]) -> None:
        self.folder = folder
        self.base = base
        self.settings = settings = replace(base.settings, **changes)
        if settings.format == "json" and settings.model:
            raise OptionError("The JSON format holds no vectors. Build with --no-semantic.")
        # The commit on disk, or None while that is in doubt: then nothing may be cleared away.
        self.last_certain = base if base.updated_at or not (folder and folder.stamp()) else None
        self.writer = Writer(base.parts, settings, self._write)
        self.ledger: Ledger | None = None  # None: as in the base commit
        self.changes = Changes()
        self._journal = base.journal
        self._memory_journal = base.memory_journal
        self._edits: Edits | None = None  # the journal, once it has been read

    def _write(self, kind: str, arrays: NamedArrays, meta: Mapping[str, Any]) -> ArrayFile:
        if self.folder is None or self.settings.format == "json":
            return ArrayFile.in_memory(arrays, meta)
        return self.folder.write(kind, arrays, meta)

    def configure(self, **changes: Any) -> None:
        """Change settings that no segment depends on."""
        self.settings = replace(self.settings, **changes)

    def identify(self, files: list[SourceFile]) -> list[SourceFile]:
        """The files with their `first_url` and `id_prefix`, on which documents' ids depend."""
        self.configure(home=self.folder and commits.home_of(self.folder))
        moves, prefixes = self.settings.moves, self.settings.id_prefixes
        if not (moves or prefixes):
            return files
        names = ((file, first_place(file.url, moves)) for file in files)
        return [replace(f, first_url=name, id_prefix=prefixes.get(name, "")) for f, name in names]

    def begin_again(self, keep_sources: bool) -> None:
        """Discard what was written. Start from the base commit's rows, or from only its edits."""
        if keep_sources:
            self.writer = Writer(self.base.parts, self.settings, self._write)
        else:
            self.writer = Writer([], self.settings, self._write)
            self.writer.add_lines((edit.line, EDITS) for edit in self.edits().values())

    def change_analyzer(self, analyzer: dict[str, Any]) -> None:
        """Index all the rows again with another analyzer."""
        self.configure(analyzer=analyzer)
        self.writer = Writer(self.writer.parts(), self.settings, self._write)
        self.writer.merge(everything=True)

    def edits(self) -> Edits:
        """The edits in the journal, including this transaction's."""
        if self._edits is None:
            commit = replace(self.base, journal=self._journal, memory_journal=self._memory_journal)
            self._edits = edits_of(commit, self.folder)
        return self._edits

    def edit(self, batches: Iterable[Batch], source: str | None = None) -> int:
        """Add documents or tombstones that outrank the sources, and return how many."""
        heading = journals.heading(journals.timestamp(time.time()), source)
        count = 0
        for batch in filter(lambda batch: batch.lines, batches):
            self.writer.add(batch.documents, batch.lines, [EDITS] * len(batch.lines))
            self._append(batch.lines if count else [heading, *batch.lines])
            count += len(batch.lines)
        return count

    def delete(self, doc_ids: Iterable[str]) -> int:
        """Add a tombstone for each of these documents that is live, and return how many."""
        live = filter(self.writer.is_live, dict.fromkeys(doc_ids))
        tombstones = [{"doc_id": doc_id, "deleted": True} for doc_id in live]
        return self.edit(batched(tombstones, 0, IdAssigner()))

    def _append(self, lines: list[bytes]) -> None:
        if self.folder:
            self._journal = self._journal.append(self.folder, lines)
        else:
            self._memory_journal += tuple(lines)
        if lines:
            self._edits = None

    def keep_edits(self, edits: Edits, rewrite: bool = False) -> None:
        """Leave only these edits in the journal.

        If they are the ones that it has, it is rewritten only on `rewrite`, to drop its dead lines.
        """
        grown = self._journal.size > self._journal.first_size or not self.folder
        if edits != self.edits() or (rewrite and grown):
            lines = list(journals.lines_of(edits))
            if self.folder:
                self._journal = self._journal.rewrite(self.folder, lines)
            else:
                self._memory_journal = tuple(lines)
            self._edits = edits

    def _close_journal(self) -> None:
        """Note what the new edits replace, and leave no text of a deleted one behind."""
        replaced = self.writer.replaced_documents()
        self._append(journals.replacements({d["doc_id"]: journals.digest(d) for d in replaced}))
        # Only an edit that replaces another leaves a line that a rewrite would drop.
        if doc_ids := self.writer.replaced_edits():
            some_deleted = not all(map(self.writer.is_live, doc_ids))
            if some_deleted or self._journal.overgrown:
                self.keep_edits(self.edits(), rewrite=True)

    def merge_all(self) -> None:
        self.writer.merge(everything=True)
        self.keep_edits(self.edits(), rewrite=True)

    def commit(self) -> Commit:
        """Merge, embed and publish. Returns the base commit itself if nothing has changed."""
        base, settings = self.base, self.settings
        self._close_journal()
        self.writer.merge()
        if settings.format == "json":
            self.writer.make_one()
        parts = self._with_vectors(self.writer.parts())
        same = (parts, settings, self._journal) == (base.parts, base.settings, base.journal)
        if same and self.ledger is None and base.updated_at:
            return base
        sources = base.sources
        if (ledger := self.ledger) is not None:
            sources = self._write("sources", pack_ledger(ledger), {}) if ledger else None
        commit = Commit(
            settings,
            parts,
            sources,
            self._journal,
            base.generation + 1,
            datetime.now(UTC).isoformat(timespec="seconds"),
            os.urandom(8).hex(),
            changes=self.changes,
            memory_journal=self._memory_journal,
        )
        if self.folder:
            self.last_certain = None
            commits.save(self.folder, commit)
            self.last_certain = commit
        return commit

    def _with_vectors(self, parts: list[Part]) -> tuple[Part, ...]:
        """The parts with vectors from the index's model, or with none if it has no model."""
        model = self.settings.model
        same_model = model == self.base.settings.model
        if not same_model:
            parts = [replace(part, vectors=None) for part in parts]
        if model is None or all(part.vectors for part in parts):
            return tuple(parts)
        from indexer.semantic import Embedder

        known = [part.vectors for part in self.base.parts if part.vectors and same_model]
        embedder = Embedder(model, known)

        def embedded(part: Part) -> Part:
            vectors = self._write("vectors", *embedder.embed(part.segment, part.live))
            return replace(part, vectors=vectors)

        return tuple(part if part.vectors else embedded(part) for part in parts)


def edits_of(commit: Commit, folder: Folder | None) -> Edits:
    """The edits that stand in a commit."""
    if folder:
        return journals.read(commit.journal, folder)
    # A copy in memory has the rows of the edits made before it, but not their journal.
    copied = (
        part.segment.stored.line(doc_num)
        for part in commit.parts
        for doc_num in np.flatnonzero(
            (part.segment.arrays["origins"] == EDITS) & ~part.superseded
        ).tolist()
    )
    at = commit.updated_at or ""
    return journals.parse(copied, at) | journals.parse(commit.memory_journal, at)
