"""Send each kind of source to its reader."""

from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import PurePath
from types import ModuleType
from typing import Any

from bookcrawler.extraction import ExtractionError, doc_id_of
from indexer.errors import SourceError
from indexer.ingest.files import decoding, sniffing
from indexer.ingest.records.batching import batched
from indexer.ingest.records.columns import require_chosen
from indexer.ingest.records.distinct import DistinctRows
from indexer.ingest.records.documents import Normaliser, content_id
from indexer.ingest.records.plain import plain
from indexer.ingest.source import (
    Batch,
    Document,
    InvalidRecordError,
    Reading,
    ReadOptions,
    Report,
    SourceFile,
    UnreadableError,
)

MAX_PAGE_BYTES = {
    "html": 64 * 2**20,
    "markdown": 16 * 2**20,
    "pdf": 512 * 2**20,
    "text": 256 * 2**20,
}
_ENCODING_SAMPLE = 64 * 2**20


def read_file(
    file: SourceFile, options: ReadOptions, report: Report, start: int = 0
) -> Iterator[Batch]:
    """The documents of a file, from byte `start` if it is appendable.

    An unreadable file that was found in a folder is reported; one that was named is an error.
    """
    begun = False
    try:
        for batch in _batches(file, Reading(str(file.path), options, report), start):
            begun = True
            yield batch
    except decoding.READ_ERRORS as error:
        message = f"{file.path}: {decoding.reason_of(error)}."
        if not (options.skip_invalid or (file.in_folder and not begun)):
            raise SourceError(message) from None
        report(f"{message} {'The rest is skipped' if begun else 'Skipped'}.")


def read_records(records: Any, options: ReadOptions, report: Report) -> Iterator[Batch]:
    """The documents of a DataFrame, an iterable of mappings, or one mapping."""
    if hasattr(records, "itertuples"):
        reading = Reading("DataFrame", options, report)
        return batched(_documents(_rows(records), reading, DistinctRows()), 0)
    if isinstance(records, Mapping):
        records = [records]
    elif hasattr(records, "iter_rows"):  # polars
        records = records.iter_rows(named=True)
    elif not isinstance(records, Iterable):
        kind = type(records).__name__
        raise SourceError(f"Cannot index a value of type {kind}. Give paths, a DataFrame or dicts.")
    return batched(_documents(records, Reading("The source", options, report)), 0)


def read_upload(name: str, data: bytes) -> Document:
    """The document of a text, Markdown, HTML or PDF file that exists only in memory."""
    with decoding.naming(name):
        kind = sniffing.format_of(name, data[: sniffing.HEAD_BYTES])
        if kind not in sniffing.PAGES:
            raise UnreadableError("only text, Markdown, HTML and PDF files can be uploaded")
        if len(data) > MAX_PAGE_BYTES[kind]:
            raise UnreadableError(f"it is past the limit of {MAX_PAGE_BYTES[kind] >> 20} MiB")
        return {"doc_id": content_id(data), **_page(kind, plain(name), data, None)}


def _reader(kind: str) -> ModuleType:
    """Loaded on first use, since a search imports this package and reads no source."""
    return import_module(f"indexer.ingest.formats.{kind}")


def _batches(file: SourceFile, reading: Reading, start: int) -> Iterator[Batch]:
    with decoding.open_bytes(file.path) as stream:
        kind = sniffing.format_of(file.path.name, stream.read(sniffing.HEAD_BYTES))
    match kind:
        case "jsonl":
            yield from _reader(kind).read(file, reading, start)
        case "json" | "table":
            yield from _reader(kind).read(file, reading)
        case "trec" | "smart":
            yield from batched(_collection(kind, file, reading), file.size)
        case None:
            suffix = sniffing.suffix_of(file.path.name)
            target = sniffing.CONVERT_TO.get(suffix, "JSONL, CSV or text")
            raise UnreadableError(f"this format is not read. Save it as {target}")
        case _:
            data = decoding.read_bytes(file.path, MAX_PAGE_BYTES[kind])
            page = _page(kind, file.url, data, reading.options.encoding)
            yield from batched(
                [{"doc_id": doc_id_of(file.url), "url": file.url, **page}], file.size
            )


def _page(kind: str, name: str, data: bytes, encoding: str | None) -> Document:
    if not data:
        raise UnreadableError("it is empty. Save or export it again")
    if kind != "pdf" and sniffing.is_binary(data[: sniffing.HEAD_BYTES]):
        raise UnreadableError("it holds binary data, not text")
    try:
        fields: Document = _reader(kind).fields(data, encoding)
    except ExtractionError as error:
        raise UnreadableError(error) from None
    if not (fields["title"] or fields["text"]):
        raise UnreadableError("it has no text")
    return fields | {"title": fields["title"] or PurePath(name).stem}


def _collection(kind: str, file: SourceFile, reading: Reading) -> Iterator[Document]:
    normaliser, distinct = Normaliser({}), DistinctRows()
    with decoding.open_bytes(file.path) as stream:
        encoding = reading.options.encoding or decoding.encoding_of(stream.read(_ENCODING_SAMPLE))
        stream.seek(0)
        lines = map(decoding.tidy, decoding.text_stream(stream, encoding))
        for line, record in _reader(kind).records(lines, reading):
            try:
                yield distinct.admit(normaliser.document(record), f"line {line}")
            except InvalidRecordError as error:
                reading.reject(line, error)


def _rows(frame: Any) -> Iterator[dict[str, Any]]:
    """A DataFrame's rows; a named index is a column like any other."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    names = [str(name) for name in frame.columns]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise SourceError(f"The DataFrame has two columns named {repeated[0]!r}. Rename one.")
    for row in frame.itertuples(index=False, name=None):
        yield dict(zip(names, row, strict=True))


def _documents(
    records: Iterable[Any], reading: Reading, distinct: DistinctRows | None = None
) -> Iterator[Document]:
    normaliser = Normaliser(reading.options.columns)
    names: set[str] = set()
    for number, record in enumerate(records, 1):
        try:
            record = plain(record)
            document = normaliser.document(record)
            names.update(record)
            yield distinct.admit(document, f"record {number}") if distinct else document
        except InvalidRecordError as error:
            reading.reject(f"record {number}", error)
    if names:
        require_chosen(names, reading)
