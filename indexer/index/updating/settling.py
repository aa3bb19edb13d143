"""Decide, once a build has read its sources, which edits still stand.

A deletion stands until it is undone. An added document stands until its own file becomes a source,
or until a source has newer content for its doc_id than the version that it replaced.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bookcrawler.extraction import doc_id_of
from bookcrawler.versions import instant, supersedes
from indexer.index.edits import UNKNOWN, Edit, Edits, digest
from indexer.index.ledger import EDITS, Ledger
from indexer.index.moves import present_place, within
from indexer.index.transaction import Transaction
from indexer.index.updating import removals
from indexer.index.writer import Version, Writer, clash, latest
from indexer.ingest import Document, ReadOptions, SourceFile, read_file
from indexer.ingest.reading import format_of, is_page
from indexer.ingest.records.batching import json_line
from indexer.ingest.records.documents import record_id


@dataclass(frozen=True)
class BuildSources:
    """The files of a build, which can be read again to find the versions that edits hide."""

    files: list[SourceFile]
    ledger: Ledger
    read_whole: set[int]  # the origins of those that this build has read from the start
    options: ReadOptions

    def by_origin(self) -> dict[int, SourceFile]:
        entries = zip(self.files, self.ledger.values(), strict=True)
        return {entry.origin: file for file, entry in entries}

    def documents(self, file: SourceFile) -> Iterator[Document]:
        for batch in read_file(file, replace(self.options, skip_invalid=True), lambda _: None):
            yield from batch.documents

    def versions(self, doc_ids: set[str], writer: Writer) -> dict[str, list[Version]]:
        """The sources' versions of each of these edited documents, in file order.

        The index does not keep versions that lost, so files that this build has not read are read
        now.
        """
        found: dict[str, list[Version]] = defaultdict(list)
        for doc_id in doc_ids:
            found[doc_id] += (v for v in writer.hidden(doc_id) if v.origin in self.read_whole)
        for origin, file in self.by_origin().items() if doc_ids else ():
            if origin not in self.read_whole and (
                doc_id_of(file.known_as) in doc_ids or not is_page(file)
            ):
                for document in self.documents(file):
                    if document["doc_id"] in doc_ids:
                        found[document["doc_id"]].append(Version(origin, document))
        for versions in found.values():
            versions.sort(key=lambda version: writer.file_order[version.origin])
        return found


def settle_files(transaction: Transaction, sources: BuildSources, undone: Collection[str]) -> Edits:
    """Put back the sources' documents where an edit ends, and return the edits that stand."""
    writer = transaction.writer
    edits = dict(transaction.edits())
    files = sources.by_origin()
    mirrored = _mirrored(transaction, sources, {e.source for e in edits.values() if e.source})
    ended = {e.doc_id for e in edits.values() if e.source in mirrored or e.doc_id in undone}
    challenged = _challenged(writer, edits) - ended
    versions = sources.versions(ended | challenged, writer)
    loose = {entry.origin for entry in sources.ledger.values() if entry.loose_ids}
    for doc_id in challenged & {doc_id for doc_id, found in versions.items() if found}:
        edit = edits[doc_id]
        origin, document = latest(versions[doc_id])
        writer.outranked.update({version.origin for version in versions[doc_id]} - {origin})
        if edit.source and not edit.replaces and origin in loose and clash(document, edit.document):
            writer.clashes[EDITS, origin].append(doc_id)  # two files' records, not two versions
        elif _is_newer_content(document, edit) and _changed_after_edit(
            versions[doc_id], edit, files
        ):
            ended.add(doc_id)
        else:
            edits[doc_id] = replace(edit, replaces=digest(document))
    for doc_id in ended:
        writer.withdraw_edit(edits.pop(doc_id).doc_id)
    writer.add_lines((json_line(v.document), v.origin) for i in sorted(ended) for v in versions[i])
    writer.flush()
    return edits


def settle_records(transaction: Transaction) -> Edits:
    """The edits that stand after a build from records. The others are withdrawn."""
    writer = transaction.writer
    edits = dict(transaction.edits())
    for doc_id in _challenged(writer, edits):
        edit = edits[doc_id]
        document = latest(writer.hidden(doc_id)).document
        if _is_newer_content(document, edit) and edit.replaces != UNKNOWN:
            writer.withdraw_edit(edits.pop(doc_id).doc_id)
        else:
            edits[doc_id] = replace(edit, replaces=digest(document))
    return edits


def _mirrored(transaction: Transaction, sources: BuildSources, names: set[str]) -> set[str]:
    """The files among these that the build has read, or would read if they still existed."""
    read = {name for name in names if name in sources.ledger and sources.ledger[name].offset}
    places = (
        removals.filled_places(transaction.settings.roots, sources.files) if names - read else set()
    )
    paths = {name: present_place(name, transaction.settings.moves) for name in names - read}
    return read | {
        name
        for name, path in paths.items()
        if not Path(path).exists() and any(within(path, place) for place in places)
    }


def _challenged(writer: Writer, edits: Edits) -> set[str]:
    """The ids of added documents for which a source has another version than the one replaced."""
    return {
        edit.doc_id
        for edit in edits.values()
        if not edit.deleted
        and any(digest(version.document) != edit.replaces for version in writer.hidden(edit.doc_id))
    }


def _is_newer_content(document: Document, edit: Edit) -> bool:
    dates = document.get("fetched_at"), edit.document.get("fetched_at")
    return digest(document) != edit.replaces and supersedes(*dates)


def _changed_after_edit(versions: list[Version], edit: Edit, files: dict[int, SourceFile]) -> bool:
    """Whether the sources got their winning version after the edit was made.

    If they had it before, and no build had read it yet, the edit is still the newer.
    """
    older = [version for version in versions if not _changed_since(files[version.origin], edit)]
    if (winner := latest(versions)) in older:
        return False
    return not older or digest(latest(older).document) != digest(winner.document)


def _changed_since(file: SourceFile, edit: Edit) -> bool:
    """Whether the file has changed since the edit.

    Where it is not known what the edit replaced, only the file of that very page counts.
    """
    if edit.replaces == UNKNOWN and doc_id_of(file.known_as) != edit.doc_id:
        return False
    # Unlike the time of modification, ctime is not set back by a copy or a download.
    local = isinstance(file.path, Path)
    return not local or file.local.stat().st_ctime >= instant(edit.at).timestamp()


def keep_deleted(transaction: Transaction, sources: BuildSources, before: Ledger) -> None:
    """Where a build has given a deleted record a new id, delete that one too."""
    deleted = [edit for edit in transaction.edits().values() if edit.deleted]
    in_format_1 = {edit.doc_id for edit in deleted if edit.replaces == UNKNOWN}
    doc_ids: list[str] = []
    for file in sources.files:
        old = before.get(file.known_as)
        just_apart = file.id_prefix and file.known_as not in transaction.base.settings.id_prefixes
        if just_apart and (old or not before):
            own = (edit.doc_id for edit in deleted if not transaction.writer.hidden(edit.doc_id))
            doc_ids += (file.id_prefix + doc_id for doc_id in own)
        if in_format_1 and sources.ledger[file.known_as].loose_ids and not (old and old.url):
            doc_ids += _sharing_a_url(file, sources, in_format_1)
    if any(not entry.url for entry in before.values()):  # Format 1 kept the ".0" of a table's id.
        decimals = (doc_id for doc_id in in_format_1 if doc_id.endswith(".0"))
        doc_ids += (doc_id[:-2] for doc_id in decimals if not transaction.writer.hidden(doc_id))
    transaction.delete(doc_ids)


def _sharing_a_url(file: SourceFile, sources: BuildSources, url_ids: set[str]) -> Iterator[str]:
    """The new ids of a JSON file's records that format 1 held as one document, by their URL."""
    for document in sources.documents(file) if format_of(file) in ("json", "jsonl") else ():
        url_id = doc_id_of(document.get("url", ""))
        if url_id in url_ids and document["doc_id"] == record_id(document | {"doc_id": url_id}):
            yield document["doc_id"]
