"""Keep two different rows of a table from becoming one document."""

import orjson

from bookcrawler.extraction import doc_id_of
from indexer.ingest.records.documents import record_id, shown
from indexer.ingest.source import Document, InvalidRecordError


class DistinctRows:
    """In JSONL a later line replaces an earlier one on purpose. A table has no such history,
    unless it has a fetched_at column, so there a repeated id is a mistake.
    """

    def __init__(self) -> None:
        self._seen: dict[str, tuple[str, int]] = {}

    def admit(self, document: Document, place: str) -> Document:
        """The document, under an id of its own if it shares only a URL with an earlier row."""
        if "fetched_at" in document or document.get("deleted") is True:
            return document
        content = hash(orjson.dumps(document))
        first_place, first_content = self._seen.setdefault(document["doc_id"], (place, content))
        if content == first_content:
            return document
        if document["doc_id"] == doc_id_of(document.get("url", "")):
            return document | {"doc_id": record_id(document)}
        raise InvalidRecordError(
            f"{first_place} has the same id, {shown(document['doc_id'])}, but other content "
            "(if the ids are in another column, pass --column doc_id=NAME)"
        )
