"""Make a document of an uploaded file, and tell whether the index has it already."""

import re
from datetime import UTC, datetime

from fastapi import HTTPException

import indexer
from indexer.display import printable
from indexer.ingest import Document, Report, read_upload
from indexer.ingest.source import name_fields

MAX_NAME = 200


def to_document(name: str, data: bytes, report: Report) -> Document:
    """The name only tells the format and labels the document: it never reaches the disk."""
    name = printable(re.split(r"[/\\]", name)[-1]).strip()[-MAX_NAME:] or "upload"
    try:
        document = read_upload(name, data, report)
    except indexer.SourceError as error:
        raise HTTPException(422, str(error)) from None
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return document | name_fields(name) | {"fetched_at": now}


def find_copy(index: indexer.Index, document: Document) -> str | None:
    """The doc_id of the same file or, however it was saved or indexed, of the same words."""
    doc_id: str = document["doc_id"]
    if doc_id in index:
        return doc_id
    if not (words := document["text"].split()):
        return None
    opening = " ".join(words[:40]).replace('"', " ")[:1000].rpartition(" ")[0] or words[0][:1000]
    for hit in index.search(f'"{opening}"', 100, ranker="bm25", correct=False):
        if hit.fields.get("text", "").split() == words:
            return hit.doc_id
    return None
