"""Turn files, folders, DataFrames and dicts into documents."""

from indexer.ingest.compaction import Compaction, compact
from indexer.ingest.files.decoding import read_text
from indexer.ingest.files.discovery import PassedOver, find_files
from indexer.ingest.files.remote import RemotePath
from indexer.ingest.formats.smart import smart_records
from indexer.ingest.formats.trec import trec_records
from indexer.ingest.reader_types import Batch, ReadOptions, Reporter, SourceFile
from indexer.ingest.reading import read_file, read_files, read_records, read_upload
from indexer.ingest.records.field_budget import FieldBudget
from indexer.ingest.tables.rows import read_rows
from indexer.schema import Document

__all__ = [
    "Batch",
    "Compaction",
    "Document",
    "FieldBudget",
    "PassedOver",
    "ReadOptions",
    "RemotePath",
    "Reporter",
    "SourceFile",
    "compact",
    "find_files",
    "read_file",
    "read_files",
    "read_records",
    "read_rows",
    "read_text",
    "read_upload",
    "smart_records",
    "trec_records",
]
