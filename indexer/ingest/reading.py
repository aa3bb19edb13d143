"""Send each kind of source to its reader."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from indexer.errors import SourceError
from indexer.ingest import pages
from indexer.ingest.files import decoding, sniffing
from indexer.ingest.pages import MAX_PAGE_BYTES
from indexer.ingest.reader_types import (
    Batch,
    InvalidRecordError,
    ReadContext,
    ReadOptions,
    Reporter,
    SourceFile,
    UnreadableError,
    suffix_of,
)
from indexer.ingest.records.batching import batched
from indexer.ingest.records.column_roles import IdKind, renames, require_chosen_columns
from indexer.ingest.records.documents import Normaliser, content_id
from indexer.ingest.records.ids import IdAssigner
from indexer.ingest.records.keyed import records_in
from indexer.ingest.records.plain import plain
from indexer.schema import Document

if TYPE_CHECKING:
    from pandas import DataFrame

_ENCODING_SAMPLE = 64 * 2**20  # bytes of a TREC or SMART file from which its encoding is told
_MOST_REPORTS = 5  # of one stray file


def read_files(
    files: Sequence[tuple[SourceFile, int]], options: ReadOptions, report: Reporter
) -> Iterator[Iterator[Batch]]:
    """`read_file` for each (file, start), while worker processes parse the pages that follow."""

    def parsed_ahead(file: SourceFile) -> bool:
        kind = sniffing.format_by_name(file.path.name)
        return kind in pages.PARSED_IN_WORKERS and kind in sniffing.PAGES

    ahead = pages.parse_ahead((file for file, _ in files if parsed_ahead(file)), options.encoding)
    for file, start in files:
        yield read_file(file, options, report, start, next(ahead) if parsed_ahead(file) else None)


def read_file(
    file: SourceFile,
    options: ReadOptions,
    report: Reporter,
    start: int = 0,
    parsing: Future[pages.Parsed] | None = None,
) -> Iterator[Batch]:
    """The documents of a file, from byte `start` if it is appendable.

    An unreadable file that was found in a folder is reported; one that was named is an error.
    `parsing` is the file's result from `pages.parse_ahead`, if it was sent there.
    """
    notes: list[str] = []  # A stray file may have a fault on every line, so these are abridged.
    tell = notes.append if file.stray and not options.skip_invalid else report
    begun = False
    context = ReadContext(str(file.path), options, tell, file.stray, file.address)
    try:
        for batch in _batches(file, context, start, parsing):
            begun = True
            yield batch
    except decoding.READ_ERRORS as error:
        message = f"{file.path}: {decoding.reason_of(error)}."
        if not (options.skip_invalid or file.stray or (file.in_folder and not begun)):
            raise SourceError(message) from None
        report(f"{message} {'The rest is skipped' if begun else 'Skipped'}.")
    for note in notes[:_MOST_REPORTS]:
        report(note)
    if more := len(notes[_MOST_REPORTS:]):
        report(f"{file.path}: and {more:,} more. To list them all, pass --skip-invalid.")


class LabelledTexts(list[tuple[object, str]]):
    """Bare texts, each with its place in the list or its label in a Series."""


def read_records(
    records: Any, options: ReadOptions, report: Reporter, labels_as_ids: bool = False
) -> Iterator[Batch]:
    """The documents of a DataFrame or table, of texts, of mappings, or of mappings keyed by id.

    With `labels_as_ids`, a row with no id or URL takes its label or position as its id. That suits
    a build, but not `add`, where it would replace another row that was numbered alike.
    """
    name, is_table = "The source", False
    if hasattr(records, "itertuples"):  # pandas
        name, is_table = "DataFrame", True
        records = _frame_rows(records, options, labels_as_ids)
    elif hasattr(records, "schema") and type(records).__module__.startswith("pyarrow"):
        name, is_table = "The table", True
        records = _format_module("parquet").rows(records)
    elif isinstance(records, LabelledTexts):
        if labels_as_ids and len(dict(records)) == len(records):
            records = [{"doc_id": str(label), "text": text} for label, text in records]
        else:
            records = [{"text": text} for _, text in records]
    elif isinstance(records, Mapping):
        records = records_in(records, options.columns.values())
    elif hasattr(records, "iter_rows"):  # polars
        records = records.iter_rows(named=True)
    elif not isinstance(records, Iterable):
        kind = type(records).__name__
        raise SourceError(f"Cannot index a value of type {kind}. Give paths, a DataFrame or dicts.")
    assigner = IdAssigner(table=is_table)
    documents = _documents(records, ReadContext(name, options, report), assigner)
    return batched(documents, 0, assigner)


def read_upload(name: str, data: bytes, report: Reporter = lambda _: None) -> Document:
    """The one document of a file that exists only in memory."""
    with decoding.errors_naming(name):
        kind = sniffing.format_of(name, data[: sniffing.HEAD_BYTES])
        if kind not in MAX_PAGE_BYTES:
            raise UnreadableError("only a page, a document or a workbook can be uploaded")
        if len(data) > MAX_PAGE_BYTES[kind]:
            raise UnreadableError(f"it is past the limit of {MAX_PAGE_BYTES[kind] >> 20} MiB")
        name = plain(name)
        fields = pages.parse(kind, name, data, ReadContext(name, ReadOptions(), report))
        return {"doc_id": content_id(data), **fields}


def format_of(file: SourceFile) -> str | None:
    with decoding.open_bytes(file.path) as stream:
        return sniffing.format_of(file.path.name, stream.read(sniffing.HEAD_BYTES))


def is_page(file: SourceFile) -> bool:
    """Whether the whole file is one document. For one that cannot be read, its name decides."""
    kind = sniffing.format_by_name(file.path.name)
    with suppress(*decoding.READ_ERRORS):
        kind = format_of(file) if kind in (None, "text") else kind
    return kind in sniffing.PAGES


def _format_module(kind: str) -> ModuleType:
    """A format's reader, imported on first use: a search imports this package but reads no file."""
    return import_module(f"indexer.ingest.formats.{kind}")


def _batches(
    file: SourceFile, context: ReadContext, start: int, parsing: Future[pages.Parsed] | None
) -> Iterator[Batch]:
    if parsing is not None:
        yield from _as_page(file, pages.fields_when_parsed(parsing, context))
        return
    match kind := format_of(file):
        case "jsonl":
            yield from _format_module(kind).read(file, context, start)
        case "json" | "table" | "workbook":
            yield from _format_module(kind).read(file, context)
        case "parquet":
            assigner = IdAssigner(file.id_prefix, table=True)
            rows = _format_module(kind).read(file)
            yield from batched(_documents(rows, context, assigner), file.size, assigner)
        case "trec" | "smart":
            assigner = IdAssigner(file.id_prefix, table=True)
            yield from batched(
                _collection_documents(kind, file, context, assigner), file.size, assigner
            )
        case None:
            target = sniffing.CONVERT_TO.get(suffix_of(file.path.name), "JSONL, CSV or text")
            raise UnreadableError(f"this format is not read. Save it as {target}")
        case _:
            data = decoding.read_bytes(file.path, MAX_PAGE_BYTES[kind])
            yield from _as_page(file, pages.parse(kind, file.url, data, context))


def _as_page(file: SourceFile, fields: Document) -> Iterator[Batch]:
    return batched([pages.document_of(file, fields)], file.size, IdAssigner())


def _collection_documents(
    kind: str, file: SourceFile, context: ReadContext, assigner: IdAssigner
) -> Iterator[Document]:
    """The documents of a TREC or SMART file."""
    normaliser = Normaliser({})
    ids: IdKind = "local" if kind == "smart" else "own"  # each SMART collection counts from 1
    with decoding.open_bytes(file.path) as stream:
        encoding = decoding.encoding_for(stream.read(_ENCODING_SAMPLE), context)
        stream.seek(0)
        lines = map(decoding.tidy, decoding.text_stream(stream, encoding))
        for line, record in _format_module(kind).records(lines, context):
            try:
                yield from assigner.assign(normaliser.document(record), ids, f"line {line}")
            except InvalidRecordError as error:
                context.reject(line, error)


def _frame_rows(
    frame: "DataFrame", options: ReadOptions, labels_as_ids: bool
) -> Iterator[dict[str, Any]]:
    """A DataFrame's rows. A named index is a column like any other, and an unnamed one the ids."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    names = [str(name) for name in frame.columns]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise SourceError(f"The DataFrame has two columns named {repeated[0]!r}. Rename one.")
    fields = {*names, *renames(names, options.columns).values()}
    labels = frame.index
    if (
        fields.isdisjoint(("doc_id", "url", "deleted"))
        and not levels
        and labels.nlevels == 1
        and labels.is_unique
        and (labels_as_ids or labels.dtype.kind not in "iu")
    ):
        for label, *cells in frame.itertuples(name=None):
            yield dict(zip(names, cells, strict=True), doc_id=str(label))
        return
    for row in frame.itertuples(index=False, name=None):
        yield dict(zip(names, row, strict=True))


def _documents(
    records: Iterable[Any], context: ReadContext, assigner: IdAssigner
) -> Iterator[Document]:
    normaliser = Normaliser(context.options.columns)
    names: set[str] = set()
    for number, record in enumerate(records, 1):
        try:
            record = plain(record)
            document = normaliser.document(record)
            names.update(record)
            kind = normaliser.id_kind(record, document)
            yield from assigner.assign(document, kind, f"record {number}")
        except InvalidRecordError as error:
            context.reject(f"record {number}", error)
    if names:
        require_chosen_columns(names, context)
