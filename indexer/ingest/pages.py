"""Make a document of a file that is one page. Markup and PDF are parsed in worker processes."""

import operator
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from importlib import import_module
from pathlib import PurePath
from typing import Any

from bookcrawler.extraction import ExtractionError
from indexer.ingest.files import decoding, sniffing
from indexer.ingest.source import Document, SourceFile, UnreadableError

MAX_PAGE_BYTES = {
    "html": 64 * 2**20,
    "markdown": 16 * 2**20,
    "pdf": 512 * 2**20,
    "text": 256 * 2**20,
}
# A small file of these kinds can take a parser any amount of time or memory, or crash it.
COSTLY = ("html", "markdown", "pdf")


def parse(kind: str, name: str, data: bytes, encoding: str | None) -> Document:
    if kind not in COSTLY:
        return _fields(kind, name, data, encoding)
    from bookcrawler.extraction.pool import submit

    return outcome(submit(_fields, kind, name, data, encoding))


def parse_ahead(files: Iterable[SourceFile], encoding: str | None) -> Iterator[Future[Document]]:
    """For files whose names say that they are COSTLY: in order, and on every core."""
    from bookcrawler.extraction.pool import starmap

    def call(file: SourceFile) -> tuple[Any, ...]:
        kind = str(sniffing.format_by_name(file.path.name))
        try:
            data = decoding.read_bytes(file.path, MAX_PAGE_BYTES[kind])
        except decoding.READ_ERRORS as error:
            return _refuse, decoding.reason_of(error)  # to be told in its turn
        return _fields, kind, file.url, data, encoding

    yield from starmap(operator.call, map(call, files))


def outcome(parsing: Future[Document]) -> Document:
    try:
        return parsing.result()
    except ExtractionError as error:
        raise UnreadableError(error) from None


def _refuse(reason: str) -> Document:
    raise UnreadableError(reason)


def _fields(kind: str, name: str, data: bytes, encoding: str | None) -> Document:
    if not data:
        raise UnreadableError("it is empty. Save or export it again")
    if kind != "pdf" and sniffing.is_binary(data[: sniffing.HEAD_BYTES]):
        raise UnreadableError("it holds binary data, not text")
    fields: Document = import_module(f"indexer.ingest.formats.{kind}").fields(data, encoding)
    if not (fields["title"] or fields["text"]):
        raise UnreadableError("it has no text")
    return fields | {"title": fields["title"] or PurePath(name).stem}
