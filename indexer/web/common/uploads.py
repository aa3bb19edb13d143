"""Make a document of an uploaded file, and tell what the index already has of it."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from fastapi import HTTPException

import indexer
from indexer.display import printable
from indexer.ingest import Document, Reporter, read_upload
from indexer.ingest.reader_types import name_fields

MAX_NAME = 200
OPENING = 300  # characters of a document, by which its copies are looked for


class Outcome(NamedTuple):
    status: Literal["added", "replaced", "skipped"]
    doc_id: str  # of the upload, or of the copy that made it needless


def to_document(name: str, data: bytes, report: Reporter) -> Document:
    """Read an upload. Its name gives the format and a label, and is never used as a path."""
    name = printable(re.split(r"[/\\]", name)[-1]).strip()[-MAX_NAME:] or "upload"
    try:
        document = read_upload(name, data, report)
    except indexer.SourceError as error:
        raise HTTPException(422, str(error)) from None
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return document | name_fields(name) | {"fetched_at": now}


def find_copy(index: indexer.Index, document: Document) -> str | None:
    """The doc_id of an indexed document that is the same file, or has the same title and words."""
    doc_id: str = document["doc_id"]
    if doc_id in index:
        return doc_id
    if not (words := document["text"].split()):
        return None
    opening = f"{document['title'][:OPENING]} {document['text'][:OPENING]}"
    for hit in index.search(opening, 100, ranker="bm25", correct=False, syntax=False):
        if hit.title == document["title"] and hit.fields.get("text", "").split() == words:
            return hit.doc_id
    return None


def uploaded(index: indexer.Index) -> list[Document]:
    """The uploaded documents, the latest first."""
    # `edits` moves an index on to the latest commit, so it is called on a copy.
    given = (edit.document for edit in index.copy().edits() if not edit.deleted)
    files = [each for each in given if "filename" in each and not each.get("url")]
    return sorted(files, key=lambda each: str(each.get("fetched_at")))[::-1]


def earlier_versions(uploads: Iterable[Document], document: Document) -> list[str]:
    """The doc_ids of the uploads that `document` revises.

    Unrelated files share names such as README.md, so the title or most words must agree too.
    """
    words = set(document["text"].split())

    def is_alike(other: Document) -> bool:
        others = set(other.get("text", "").split())
        shares_most_words = 2 * len(words & others) > len(words | others)  # Jaccard over 1/2
        return shares_most_words or other.get("title") == document["title"]

    namesakes = (each for each in uploads if each["filename"] == document["filename"])
    return [each["doc_id"] for each in namesakes if is_alike(each)]


def add(index: indexer.Index, document: Document) -> Outcome:
    if copy := find_copy(index, document):
        return Outcome("skipped", copy)
    earlier = earlier_versions(uploaded(index), document)
    index.add(document)
    if earlier:  # Only now, so that a failure in between loses neither version.
        index.delete(earlier)
    return Outcome("replaced" if earlier else "added", document["doc_id"])
