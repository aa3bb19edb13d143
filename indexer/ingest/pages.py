"""Make a document of a file that is one page. All but plain text are parsed in worker processes."""

import operator
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from importlib import import_module
from pathlib import PurePath
from typing import Any

from bookcrawler.extraction import BINARY, FORMATS, doc_id_of, extract_file
from indexer.ingest.files import decoding, sniffing
from indexer.ingest.source import (
    Document,
    ReadContext,
    ReadOptions,
    SourceFile,
    UnreadableError,
    day_of,
)

MAX_PAGE_BYTES = {
    **dict.fromkeys(("markdown", *FORMATS.values()), 16 * 2**20),
    **dict.fromkeys(("html", "mail", "notebook", "workbook"), 64 * 2**20),
    **dict.fromkeys(("office", "pdf"), 512 * 2**20),
    "text": 256 * 2**20,
}
# A small file of these kinds can take a parser any amount of time or memory, or crash it.
COSTLY = {*MAX_PAGE_BYTES} - {"text", "code"}

Parsed = tuple[Document, list[str]]  # the fields, and what to tell the user


def parse(kind: str, name: str, data: bytes, context: ReadContext) -> Document:
    arguments = kind, name, data, context.options.encoding, context.address
    if kind not in COSTLY:
        return _told(_fields(*arguments), context)
    from bookcrawler.extraction.pool import submit

    return outcome(submit(_fields, *arguments), context)


def parse_ahead(files: Iterable[SourceFile], encoding: str | None) -> Iterator[Future[Parsed]]:
    """For files whose names say that they are COSTLY: in order, and on every core."""
    from bookcrawler.extraction.pool import starmap

    def call(file: SourceFile) -> tuple[Any, ...]:
        kind = str(sniffing.format_by_name(file.path.name))
        try:
            data = decoding.read_bytes(file.path, MAX_PAGE_BYTES[kind])
        except decoding.READ_ERRORS as error:
            return _refuse, decoding.reason_of(error)  # to be told in its turn
        return _fields, kind, file.url, data, encoding, file.address

    yield from starmap(operator.call, map(call, files))


def outcome(parsing: Future[Parsed], context: ReadContext) -> Document:
    return _told(parsing.result(), context)


def document_of(file: SourceFile, fields: Document) -> Document:
    dated = {"modified": day} if (day := day_of(file.mtime_ns)) else {}
    return {"doc_id": doc_id_of(file.known_as), "url": file.url, **file.fields(), **dated, **fields}


def _told(parsed: Parsed, context: ReadContext) -> Document:
    fields, notes = parsed
    for note in notes:
        context.report(note)
    return fields


def _refuse(reason: str) -> Parsed:
    raise UnreadableError(reason)


def _fields(kind: str, name: str, data: bytes, encoding: str | None, address: str) -> Parsed:
    if not data:
        raise UnreadableError("it is empty. Save or export it again")
    if kind not in ("pdf", *BINARY) and sniffing.is_binary(data[: sniffing.HEAD_BYTES]):
        raise UnreadableError("it holds binary data, not text")
    notes: list[str] = []
    context = ReadContext(name, ReadOptions(encoding=encoding), notes.append, address=address)
    if kind in BINARY:
        fields = extract_file(kind, data).fields()
    elif kind in FORMATS.values():
        text = decoding.decode(data, decoding.encoding_for(data, context))
        fields = extract_file(kind, text).fields()
    else:
        fields = import_module(f"indexer.ingest.formats.{kind}").fields(data, context)
    if not (fields["title"] or fields["text"]):
        raise UnreadableError("it has no text")
    return fields | {"title": fields["title"] or PurePath(name).stem}, notes
