"""Make a document of a file that is one page, parsing all but plain text in worker processes."""

import operator
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from importlib import import_module
from pathlib import PurePath
from typing import Any

from bookcrawler.extraction import BINARY, FORMATS, doc_id_of, extract_file
from indexer.ingest.files import decoding, sniffing
from indexer.ingest.reader_types import (
    ReadContext,
    ReadOptions,
    SourceFile,
    UnreadableError,
    day_of,
)
from indexer.schema import Document

MAX_PAGE_BYTES = {
    **dict.fromkeys(("markdown", *FORMATS.values()), 16 * 2**20),
    **dict.fromkeys(("html", "mail", "notebook", "workbook"), 64 * 2**20),
    **dict.fromkeys(("office", "pdf"), 512 * 2**20),
    "text": 256 * 2**20,
}
# A small file in these formats can take a parser any amount of time or memory, or crash it.
PARSED_IN_WORKERS = {*MAX_PAGE_BYTES} - {"text", "code"}

Parsed = tuple[Document, list[str]]  # the fields, and what to tell the user


def parse(format: str, name: str, data: bytes, context: ReadContext) -> Document:
    """The fields of one page. `name` gives it a title if it has none."""
    arguments = format, name, data, context.options.encoding, context.address
    if format not in PARSED_IN_WORKERS:
        return _report_notes(_parse(*arguments), context)
    from bookcrawler.extraction.pool import submit

    return fields_when_parsed(submit(_parse, *arguments), context)


def parse_ahead(files: Iterable[SourceFile], encoding: str | None) -> Iterator[Future[Parsed]]:
    """Parse files whose formats are PARSED_IN_WORKERS, on every core, and yield them in order."""
    from bookcrawler.extraction.pool import starmap

    def call(file: SourceFile) -> tuple[Any, ...]:
        format = str(sniffing.format_by_name(file.path.name))
        try:
            data = decoding.read_bytes(file.path, MAX_PAGE_BYTES[format])
        except decoding.READ_ERRORS as error:
            return _raise_unreadable, decoding.reason_of(
                error
            )  # raised when this file's turn comes
        return _parse, format, file.url, data, encoding, file.address

    yield from starmap(operator.call, map(call, files))


def fields_when_parsed(parsing: Future[Parsed], context: ReadContext) -> Document:
    return _report_notes(parsing.result(), context)


def document_of(file: SourceFile, fields: Document) -> Document:
    """A page's parsed fields, with the id, URL and FILE_FIELDS that its file gives it."""
    document = {"doc_id": doc_id_of(file.known_as), "url": file.url, **file.fields()}
    if day := day_of(file.mtime_ns):
        document["modified"] = day
    return document | fields


def _report_notes(parsed: Parsed, context: ReadContext) -> Document:
    fields, notes = parsed
    for note in notes:
        context.report(note)
    return fields


def _raise_unreadable(reason: str) -> Parsed:
    raise UnreadableError(reason)


def _parse(format: str, name: str, data: bytes, encoding: str | None, address: str) -> Parsed:
    """May run in a worker, so it returns its messages instead of reporting them."""
    if not data:
        raise UnreadableError("it is empty. Save or export it again")
    if format not in ("pdf", *BINARY) and sniffing.is_binary(data[: sniffing.HEAD_BYTES]):
        raise UnreadableError("it holds binary data, not text")
    notes: list[str] = []
    context = ReadContext(name, ReadOptions(encoding=encoding), notes.append, address=address)
    if format in BINARY:
        fields = extract_file(format, data).fields()
    elif format in FORMATS.values():
        text = decoding.decode(data, decoding.encoding_for(data, context))
        fields = extract_file(format, text).fields()
    else:
        fields = import_module(f"indexer.ingest.formats.{format}").fields(data, context)
    if not (fields["title"] or fields["text"]):
        raise UnreadableError("it has no text")
    return fields | {"title": fields["title"] or PurePath(name).stem}, notes
