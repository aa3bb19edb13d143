"""Read JSON Lines."""

import fcntl
import gzip
import io
import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import orjson

from bookcrawler.versions import is_tombstone
from indexer.errors import SourceError
from indexer.ingest.files.decoding import READ_ERRORS, open_bytes, read_bytes
from indexer.ingest.formats import json
from indexer.ingest.reader_types import (
    BATCH_BYTES,
    Batch,
    InvalidRecordError,
    ReadContext,
    Reporter,
    SourceFile,
    UnreadableError,
)
from indexer.ingest.records.batching import json_line
from indexer.ingest.records.column_roles import require_chosen_columns
from indexer.ingest.records.documents import Normaliser
from indexer.ingest.records.ids import IdAssigner
from indexer.ingest.records.plain import MAX_DEPTH, plain

MAX_LINE_BYTES = 256 * 2**20
_HEAD_BYTES = 4096
_RUN = 128  # lines checked together: an odd one slows only its own run
_BOM = b"\xef\xbb\xbf"


def read(file: SourceFile, context: ReadContext, start: int = 0) -> Iterator[Batch]:
    """The documents from byte `start` on, which is the start of a line."""
    with open_bytes(file.path) as stream:
        if file.inode and file.inode != os.fstat(stream.fileno()).st_ino:
            raise SourceError(f"{file.path} was replaced while being read. Run the command again.")
        if not _has_utf8_lines(stream.read(_HEAD_BYTES), context.options.encoding):
            # Read from the top whatever `start` is: the same versions win a second time.
            yield from json.parse(read_bytes(file.path), file, context)
            return
        stream.seek(start)
        parser = _Parser(file, context, start, IdAssigner(file.id_prefix))
        for lines, end in _blocks(stream, file, context.report):
            yield parser.batch(lines, end)


def next_line(file: SourceFile, offset: int, encoding: str | None) -> int:
    """The offset of the first line that starts past `offset`, or else the file's size."""
    try:
        with file.path.open("rb") as stream:
            if file.appendable and _has_utf8_lines(stream.read(_HEAD_BYTES), encoding):
                stream.seek(offset)
                if stream.readline(MAX_LINE_BYTES).endswith(b"\n"):
                    return min(stream.tell(), file.size)
    except READ_ERRORS:
        pass  # `read` will say what is wrong with the file.
    return file.size


def _has_utf8_lines(head: bytes, encoding: str | None) -> bool:
    """False for files that are JSONL only in name: UTF-16, old Mac line ends, or one JSON value."""
    first_line = head.removeprefix(_BOM).lstrip().partition(b"\n")[0].strip()
    return not (
        b"\0" in head[:4]
        or b"}\r{" in first_line
        or first_line == b"{"
        or first_line.replace(b" ", b"")[:2] in (b"[", b"[{", b"[]")
        or "é".encode(encoding or "utf-8").removeprefix(_BOM) != "é".encode()
    )


def _blocks(
    stream: io.BufferedIOBase, file: SourceFile, report: Reporter
) -> Iterator[tuple[list[bytes], int]]:
    """Blocks of whole lines, stripped, each with the offset at which reading would resume."""
    gzipped = isinstance(stream, gzip.GzipFile)
    on_disk: Any = getattr(stream, "fileobj", stream)

    def within_size(count: int) -> int:
        return count if gzipped else max(0, min(count, file.size - stream.tell()))

    while block := stream.read(within_size(BATCH_BYTES)):
        lines = io.BytesIO(block).readlines()
        if not block.endswith(b"\n"):
            lines[-1] += stream.readline(within_size(MAX_LINE_BYTES))
        if len(lines[-1]) >= MAX_LINE_BYTES:
            raise UnreadableError(
                f"a line is past the limit of {MAX_LINE_BYTES >> 20} MiB. Split it"
            )
        end = on_disk.tell()
        if not (gzipped or lines[-1].endswith(b"\n")):
            if _being_written(stream, file):
                end -= len(lines.pop())
            elif _is_cut_short(lines[-1]):
                end -= len(lines[-1])  # If the rest of it comes, it is read again from its start.
                if file.from_crawl:
                    lines.pop()
                    report(
                        f"{file.path}: a crawl was killed while writing the last line. Skipped: "
                        "run the crawl again to fetch that page."
                    )
        yield list(map(bytes.strip, lines)), end


def _being_written(stream: io.BufferedIOBase, file: SourceFile) -> bool:
    """Whether a writer holds the file's lock, or has added to it since it was found."""
    if not isinstance(file.path, Path):
        return False
    try:
        fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    fcntl.flock(stream, fcntl.LOCK_UN)
    return os.fstat(stream.fileno()).st_size > file.size


def _is_cut_short(last_line: bytes) -> bool:
    try:
        _parse(last_line.removeprefix(_BOM).strip() or b"{}")
    except InvalidRecordError:
        return True
    return False


class _Parser:
    """Parses a file's blocks in turn: a run of lines at once if it is clean, else one by one."""

    def __init__(
        self, file: SourceFile, context: ReadContext, start: int, assigner: IdAssigner
    ) -> None:
        self._assigner = assigner
        self._file = file
        self._context = context
        self._normaliser = Normaliser(context.options.columns)
        # The bytes before `start` are read only on demand: for their ids if a URL may be shared,
        # and for their line count if a message needs it. Each of these is 0 once that is done.
        self._skipped_for_ids = start
        self._skipped_for_lines = start
        self._lines_before = 0

    def batch(self, lines: list[bytes], end: int) -> Batch:
        batch = Batch([], [], end)
        for at in range(0, len(lines), _RUN):
            run = lines[at : at + _RUN]
            try:
                records = list(map(orjson.loads, run))
            except orjson.JSONDecodeError:
                records = []
            if self._normaliser.all_documents(records) and _within_depth_limit(records, run):
                batch.documents += records
                batch.lines += run
            else:
                records = self._line_by_line(run, records, batch)
            if records and not (self._lines_before or self._skipped_for_lines):
                require_chosen_columns(set().union(*records), self._context)
            self._lines_before += len(run)
        batch.loose_ids = self._assigner.loose_ids
        return batch

    def _line_by_line(self, lines: list[bytes], parsed: list[Any], batch: Batch) -> list[Any]:
        """Add the documents of `lines` to `batch`, and return the records that they came from."""
        records = []
        for index, line in enumerate(map(bytes.removeprefix, lines, repeat(_BOM))):
            if not line:
                continue
            try:
                record, strict = (parsed[index], True) if parsed else _parse(line)
                _refuse_deep_nesting(record, line)
                document = self._normaliser.document(record)
            except InvalidRecordError as error:
                self._context.reject(self._line_number(index), error)
                continue
            records.append(record)
            kind = self._normaliser.id_kind(record, document)
            if (
                kind == "url"
                and self._skipped_for_ids
                and (is_tombstone(record) or "fetched_at" not in document)
            ):
                self._replay_skipped_ids()
            for each in self._assigner.assign(document, kind):
                batch.documents.append(each)
                batch.lines.append(line if strict and each == record else json_line(each))
        return records

    def _replay_skipped_ids(self) -> None:
        """Show the assigner the earlier records, as a reading from the top would have."""
        head = replace(self._file, size=self._skipped_for_ids)
        self._skipped_for_ids = 0
        options = replace(self._context.options, skip_invalid=True)
        silent = ReadContext(self._context.name, options, lambda _: None)
        parser = _Parser(head, silent, 0, self._assigner)
        with open_bytes(head.path) as stream:
            for lines, end in _blocks(stream, head, silent.report):
                parser.batch(lines, end)

    def _line_number(self, index: int) -> int:
        if self._skipped_for_lines:
            with self._file.path.open("rb") as stream:
                while block := stream.read(
                    min(BATCH_BYTES, self._skipped_for_lines - stream.tell())
                ):
                    self._lines_before += block.count(b"\n")
            self._skipped_for_lines = 0
        return self._lines_before + index + 1


def _parse(line: bytes) -> tuple[Any, bool]:
    """The value on a line, and whether the line is strict JSON."""
    try:
        return orjson.loads(line), True
    except orjson.JSONDecodeError:
        return json.lenient_loads(line), False


def _within_depth_limit(records: list[Any], lines: list[bytes]) -> bool:
    if {dict, list}.isdisjoint(map(type, chain.from_iterable(map(dict.values, records)))):
        return True
    try:
        for record, line in zip(records, lines, strict=True):
            _refuse_deep_nesting(record, line)
    except InvalidRecordError:
        return False
    return True


def _refuse_deep_nesting(record: object, line: bytes) -> None:
    if line.count(b"{") + line.count(b"[") > MAX_DEPTH:  # which spares most records the walk
        plain(record)
