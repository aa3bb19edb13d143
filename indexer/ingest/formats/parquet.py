"""Read the rows of Parquet files and Arrow tables (extra `parquet`)."""

from collections.abc import Iterator
from typing import Any

from indexer.errors import MissingExtraError, require_extra
from indexer.ingest.files.decoding import open_bytes
from indexer.ingest.reader_types import SourceFile, UnreadableError
from indexer.ingest.records.column_roles import refuse_many_fields

BATCH_ROWS = 1000


def read(file: SourceFile) -> Iterator[dict[str, Any]]:
    try:
        require_extra("parquet", "pyarrow")
    except MissingExtraError as error:  # In a folder, the other files are still read.
        raise UnreadableError(str(error)) from None
    import pyarrow.parquet

    with open_bytes(file.path) as stream:
        try:
            table = pyarrow.parquet.ParquetFile(stream)
            if file.stray:
                refuse_many_fields(table.schema_arrow.names)
            yield from rows(table.iter_batches(BATCH_ROWS))
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise UnreadableError(f"it is not valid Parquet ({error})") from None


def rows(table: Any) -> Iterator[dict[str, Any]]:
    """The rows of an Arrow table, dataset, record batch or reader, less any binary columns."""
    if hasattr(table, "to_batches"):
        table = table.to_batches()
    for batch in [table] if hasattr(table, "to_pylist") else table:
        kept = [
            column.name
            for column in batch.schema
            if "binary" not in str(column.type) and not column.name.startswith("__index_level_")
        ]
        for start in range(0, len(batch), BATCH_ROWS):
            yield from batch.slice(start, BATCH_ROWS).select(kept).to_pylist()
