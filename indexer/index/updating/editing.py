"""Add documents to an index, and undo what `add` and `delete` did."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from bookcrawler.extraction import doc_id_of
from indexer.index.edits import Edits
from indexer.index.ledger import EDITS, read_ledger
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
    """Add the files' documents as edits, and return how many."""
    files = transaction.identify(files)
    clash_finder = _ClashFinder(transaction, options)
    budget = transaction.writer.field_budget()
    added = 0
    read = read_files([(file, 0) for file in files], options, report)
    for file, batches in zip(files, read, strict=True):
        if not (file.id_prefix or is_page(file)) and (doc_id := clash_finder.first_in(file)):
            clashes.set_apart(transaction, file.known_as, file.url, doc_id, report)
            batches = read_file(transaction.identify([file])[0], options, report)
        added += transaction.edit(budget.apply(file, batches, report), file.known_as)
    return added


@dataclass
class _ClashFinder:
    """Finds loose ids in a file that the index already uses for another file's records."""

    transaction: Transaction
    options: ReadOptions

    def first_in(self, file: SourceFile) -> str | None:
        writer = self.transaction.writer
        batches = read_file(file, self.options, lambda _: None)
        for batch in takewhile(lambda batch: batch.loose_ids, batches):
            writer.merge()  # so that the files added just before can be looked in
            for document in batch.documents:
                current = writer.current(document["doc_id"])
                if (
                    current
                    and clash(document, current.document)
                    and self._is_from_another_file(current, file)
                ):
                    return str(document["doc_id"])
        return None

    def _is_from_another_file(self, current: Version, file: SourceFile) -> bool:
        if current.origin != EDITS:
            return self._names.get(current.origin, file.known_as) != file.known_as
        edit = self._edits.get(current.document["doc_id"])
        if edit is None or edit.document != current.document:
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
    """Add records as edits, and return how many."""

    def with_distinct_ids(batch: Batch) -> Batch:
        """A record gets an id of its own if it would replace one that shares only its URL."""
        for number, document in enumerate(batch.documents) if batch.loose_ids else ():
            if document["doc_id"] == doc_id_of(document.get("url", "")):
                current = transaction.writer.current(document["doc_id"])
                if current and clash(document, current.document):
                    document["doc_id"] = record_id(document)
                    batch.lines[number] = json_line(document)
        return batch

    return transaction.edit(map(with_distinct_ids, batches))


def undo(transaction: Transaction, doc_ids: Collection[str], report: Reporter) -> int:
    """Forget these documents' edits, so that each is as its sources have it. Returns how many."""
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
