"""Add documents to an index, and undo what `add` and `delete` did."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from bookcrawler.extraction import doc_id_of
from indexer.index.edits import Edits
from indexer.index.sources import EDITS, read_ledger
from indexer.index.transaction import Transaction, edits_of
from indexer.index.updating import clashes
from indexer.index.updating.mirroring import mirror_files
from indexer.index.writer import Version, clash
from indexer.ingest import Batch, ReadOptions, Reporter, SourceFile, read_file, read_files
from indexer.ingest.reading import is_page
from indexer.ingest.records.batching import json_line
from indexer.ingest.records.documents import record_id


def add_files(
    transaction: Transaction, files: list[SourceFile], options: ReadOptions, report: Reporter
) -> int:
    files = transaction.identify(files)
    strangers = _Strangers(transaction, options)
    budget = transaction.writer.field_budget()
    added = 0
    read = read_files([(file, 0) for file in files], options, report)
    for file, batches in zip(files, read, strict=True):
        if not (file.id_prefix or is_page(file)) and (doc_id := strangers.first_in(file)):
            clashes.set_apart(transaction, file.known_as, file.url, doc_id, report)
            batches = read_file(transaction.identify([file])[0], options, report)
        added += transaction.edit(budget.apply(file, batches, report), file.known_as)
    return added


@dataclass
class _Strangers:
    """Finds the loose ids that the index has for other files' records."""

    transaction: Transaction
    options: ReadOptions

    def first_in(self, file: SourceFile) -> str | None:
        writer = self.transaction.writer
        batches = read_file(file, self.options, lambda _: None)
        for batch in takewhile(lambda batch: batch.loose_ids, batches):
            writer.merge()  # so that the files added just before can be looked in
            for document in batch.documents:
                held = writer.current(document["doc_id"])
                if held and clash(document, held.document) and self._is_anothers(held, file):
                    return str(document["doc_id"])
        return None

    def _is_anothers(self, held: Version, file: SourceFile) -> bool:
        if held.origin != EDITS:
            return self._names.get(held.origin, file.known_as) != file.known_as
        edit = self._edits.get(held.document["doc_id"])
        if edit is None or edit.document != held.document:
            return True  # It was added just now.
        return edit.source not in (None, file.known_as)

    @cached_property
    def _names(self) -> dict[int, str]:
        return {
            entry.origin: name for name, entry in read_ledger(self.transaction.base.sources).items()
        }

    @cached_property
    def _edits(self) -> Edits:
        return edits_of(self.transaction.base, self.transaction.folder)


def add_records(transaction: Transaction, batches: Iterable[Batch]) -> int:
    def distinct(batch: Batch) -> Batch:
        """A record does not replace one with which it shares only a URL."""
        for number, document in enumerate(batch.documents) if batch.loose_ids else ():
            if document["doc_id"] == doc_id_of(document.get("url", "")):
                held = transaction.writer.current(document["doc_id"])
                if held and clash(document, held.document):
                    document["doc_id"] = record_id(document)
                    batch.lines[number] = json_line(document)
        return batch

    return transaction.edit(map(distinct, batches))


def undo(transaction: Transaction, doc_ids: Collection[str], report: Reporter) -> int:
    """Forget these edits, so that each document is as its sources have it."""
    edits = dict(transaction.edits())
    if not (undone := edits.keys() & doc_ids):
        return 0
    wanted = {doc_id for doc_id in undone if edits[doc_id].deleted or edits[doc_id].replaces}
    if transaction.settings.roots:
        mirror_files(
            transaction, ReadOptions(**transaction.settings.reading), report, undone=undone
        )
    else:
        for doc_id in undone:
            transaction.writer.withdraw_edit(doc_id)
            del edits[doc_id]
        transaction.keep_edits(edits)
    if absent := sorted(doc_id for doc_id in wanted if not transaction.writer.current(doc_id)):
        report(
            f"{len(absent):,} of these documents, such as {absent[0]!r}, are in no source that can "
            "be read again. To have them back, build from their records or add them."
        )
    return len(undone)
