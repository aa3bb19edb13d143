"""Keep two different records of one source from becoming one document."""

from collections import defaultdict

import orjson

from bookcrawler.versions import is_tombstone
from indexer.ingest.records.column_roles import IdKind
from indexer.ingest.records.documents import record_id, short_repr
from indexer.ingest.source import Document, InvalidRecordError


class IdAssigner:
    """Only records with an id or a `fetched_at` are versions of each other.

    In JSONL a later line replaces an earlier one on purpose. A `table` has no such history,
    unless it has a fetched_at column, so there a repeated id is a mistake.
    """

    def __init__(self, id_prefix: str = "", table: bool = False) -> None:
        self._prefix = self._file_prefix = id_prefix
        self._table = table
        self._first: dict[str, tuple[str, int]] = {}  # by doc_id: its place and content
        self._siblings: dict[str, list[str]] = defaultdict(list)  # the other ids of a URL's id
        self.loose_ids = False

    def begin_table(self, prefix: str) -> None:
        """Another sheet of a workbook numbers its rows afresh, so its loose ids get a prefix."""
        self._prefix = self._file_prefix + prefix
        self._first.clear()

    def assign(self, document: Document, kind: IdKind, place: str = "") -> list[Document]:
        """The document under its final id. A URL's tombstone gives one for each of its records."""
        if kind == "url":
            return self._of_a_url(document)
        is_version = "fetched_at" in document or is_tombstone(document)
        if self._table and kind != "content" and not is_version and self._differs(document, place):
            raise InvalidRecordError(
                f"{self._first[document['doc_id']][0]} has the same id, "
                f"{short_repr(document['doc_id'])}, but other content "
                "(if the ids are in another column, pass --column doc_id=NAME)"
            )
        return [self._loose(document) if kind == "local" else document]

    def _of_a_url(self, document: Document) -> list[Document]:
        doc_id = document["doc_id"]
        if is_tombstone(document):
            self._first.pop(doc_id, None)
            doc_ids = {doc_id, self._prefix + doc_id, *self._siblings.pop(doc_id, ())}
            return [document | {"doc_id": each} for each in sorted(doc_ids)]
        if "fetched_at" in document:
            return [document]
        if not self._differs(document, ""):
            return [self._loose(document)]
        self._siblings[doc_id].append(own := record_id(document))
        return [document | {"doc_id": own}]

    def _differs(self, document: Document, place: str) -> bool:
        """From the first record that had its id."""
        content = hash(orjson.dumps(document, option=orjson.OPT_SORT_KEYS))
        return self._first.setdefault(document["doc_id"], (place, content))[1] != content

    def _loose(self, document: Document) -> Document:
        self.loose_ids = True
        return (
            document | {"doc_id": self._prefix + document["doc_id"]} if self._prefix else document
        )
