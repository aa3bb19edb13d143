"""Keep two different records of one source from becoming one document."""

from collections import defaultdict

import orjson

from bookcrawler.versions import is_tombstone
from indexer.ingest.reader_types import InvalidRecordError
from indexer.ingest.records.column_roles import IdKind
from indexer.ingest.records.documents import record_id, short_repr
from indexer.schema import Document


class IdAssigner:
    """Gives the records of one source their final ids, in reading order.

    Only records with an id or a `fetched_at` are versions of each other. In JSONL a later line
    replaces an earlier one on purpose. A `table` has no such history, unless it has a fetched_at
    column, so there a repeated id is a mistake.
    """

    def __init__(self, id_prefix: str = "", table: bool = False) -> None:
        self._prefix = self._file_prefix = id_prefix
        self._table = table
        self._first: dict[str, tuple[str, int]] = {}  # each id's first place and content hash
        self._siblings: dict[str, list[str]] = defaultdict(
            list
        )  # by a URL's id: its later records'
        self.loose_ids = False

    def begin_table(self, prefix: str) -> None:
        """Start another sheet of a workbook, whose loose ids get `prefix`, as it counts afresh."""
        self._prefix = self._file_prefix + prefix
        self._first.clear()

    def assign(self, document: Document, kind: IdKind, place: str = "") -> list[Document]:
        """The document under its final id. A URL's tombstone gives one for each record."""
        if kind == "url":
            return self._assign_by_url(document)
        is_version = "fetched_at" in document or is_tombstone(document)
        if (
            self._table
            and kind != "content"
            and not is_version
            and self._differs_from_first(document, place)
        ):
            raise InvalidRecordError(
                f"{self._first[document['doc_id']][0]} has the same id, "
                f"{short_repr(document['doc_id'])}, but other content "
                "(if the ids are in another column, pass --column doc_id=NAME)"
            )
        return [self._with_prefix(document) if kind == "local" else document]

    def _assign_by_url(self, document: Document) -> list[Document]:
        """The first record with a URL has the URL's id. Different ones after it have their own."""
        doc_id = document["doc_id"]
        if is_tombstone(document):
            self._first.pop(doc_id, None)
            doc_ids = {doc_id, self._prefix + doc_id, *self._siblings.pop(doc_id, ())}
            return [document | {"doc_id": each} for each in sorted(doc_ids)]
        if "fetched_at" in document:
            return [document]
        if not self._differs_from_first(document, ""):
            return [self._with_prefix(document)]
        self._siblings[doc_id].append(own := record_id(document))
        return [document | {"doc_id": own}]

    def _differs_from_first(self, document: Document, place: str) -> bool:
        """Whether an earlier record had this id and other content. Remembers the first."""
        content = hash(orjson.dumps(document, option=orjson.OPT_SORT_KEYS))
        return self._first.setdefault(document["doc_id"], (place, content))[1] != content

    def _with_prefix(self, document: Document) -> Document:
        """For a document whose id is loose."""
        self.loose_ids = True
        if not self._prefix:
            return document
        return document | {"doc_id": self._prefix + document["doc_id"]}
