"""Group documents into batches."""

from collections.abc import Iterable, Iterator

import orjson

from indexer.ingest.reader_types import BATCH_BYTES, Batch
from indexer.ingest.records.ids import IdAssigner
from indexer.schema import Document


def batched(documents: Iterable[Document], end: int, assigner: IdAssigner) -> Iterator[Batch]:
    """Group documents into batches. The last, which may be empty, has the `end`; the others 0."""
    batch, size = Batch([], [], 0), 0
    for document in documents:
        if size >= BATCH_BYTES:
            yield batch
            batch, size = Batch([], [], 0), 0
        batch.documents.append(document)
        batch.lines.append(line := json_line(document))
        batch.loose_ids = assigner.loose_ids
        size += len(line)
    batch.end = end
    yield batch


def json_line(document: Document) -> bytes:
    # A copy, as orjson's result keeps the whole of a buffer several times its length.
    return bytes(memoryview(orjson.dumps(document)))
