"""Add documents to an index, and undo what `add` and `delete` did."""

from collections.abc import Collection, Iterable
from itertools import takewhile

from bookcrawler.extraction import doc_id_of
from indexer.index import clashes
from indexer.index.mirroring import mirror_files
from indexer.index.sources import EDITS, read_ledger
from indexer.index.transaction import Transaction
from indexer.index.writer import clash
from indexer.ingest import Batch, ReadOptions, Report, SourceFile, read_file, read_files
from indexer.ingest.reading import is_page
from indexer.ingest.records.batching import json_line
from indexer.ingest.records.documents import record_id


def add_files(
    change: Transaction, files: list[SourceFile], options: ReadOptions, report: Report
) -> int:
    added, files = 0, change.identify(files)
    read = read_files([(file, 0) for file in files], options, report)
    for file, batches in zip(files, read, strict=True):
        if not (file.id_prefix or is_page(file)) and (doc_id := _clash(change, file, options)):
            clashes.set_apart(change, file.known_as, file.url, doc_id, report)
            batches = read_file(change.identify([file])[0], options, report)
        added += change.edit(batches, file.known_as)
    return added


def _clash(change: Transaction, file: SourceFile, options: ReadOptions) -> str | None:
    """A loose id of this file's that the index has for another file's record."""
    batches = takewhile(lambda batch: batch.loose_ids, read_file(file, options, lambda _: None))
    names = None
    for document in (document for batch in batches for document in batch.documents):
        change.writer.flush()  # so that the files added before this one can be looked in
        doc_id = document["doc_id"]
        if (held := change.writer.current(doc_id)) and clash(document, held.document):
            names = names or {s.origin: n for n, s in read_ledger(change.base.sources).items()}
            source = (
                change.edits()[doc_id].source if held.origin == EDITS else names.get(held.origin)
            )
            if source not in (None, file.known_as):
                return str(doc_id)
    return None


def add_records(change: Transaction, batches: Iterable[Batch]) -> int:
    def distinct(batch: Batch) -> Batch:
        """A record does not replace one with which it shares only a URL."""
        for number, document in enumerate(batch.documents) if batch.loose_ids else ():
            if document["doc_id"] == doc_id_of(document.get("url", "")):
                held = change.writer.current(document["doc_id"])
                if held and clash(document, held.document):
                    document["doc_id"] = record_id(document)
                    batch.lines[number] = json_line(document)
        return batch

    return change.edit(map(distinct, batches))


def undo(change: Transaction, doc_ids: Collection[str], report: Report) -> int:
    """Forget these edits, so that each document is as its sources have it."""
    edits = dict(change.edits())
    if not (undone := edits.keys() & doc_ids):
        return 0
    wanted = {doc_id for doc_id in undone if edits[doc_id].deleted or edits[doc_id].replaces}
    if change.settings.roots:
        mirror_files(change, ReadOptions(**change.settings.reading), report, undone=undone)
    else:
        for doc_id in undone:
            change.writer.withdraw_edit(doc_id)
            del edits[doc_id]
        change.keep_edits(edits)
    if absent := sorted(doc_id for doc_id in wanted if not change.writer.current(doc_id)):
        report(
            f"{len(absent):,} of these documents, such as {absent[0]!r}, are in no source that can "
            "be read again. To have them back, build from their records or add them."
        )
    return len(undone)
