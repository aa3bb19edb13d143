"""Read JSON Lines."""

import fcntl
import gzip
import io
import os
from collections.abc import Iterator
from itertools import compress, repeat
from typing import Any

import orjson

from indexer.errors import SourceError
from indexer.ingest.columns import require_chosen
from indexer.ingest.decoding import open_bytes, read_bytes
from indexer.ingest.documents import Normaliser, json_line
from indexer.ingest.formats import json
from indexer.ingest.plain import MAX_DEPTH, plain
from indexer.ingest.source import (
    BATCH_BYTES,
    Batch,
    InvalidRecordError,
    Reading,
    SourceFile,
    UnreadableError,
)

MAX_LINE_BYTES = 256 * 2**20
_BOM = b"\xef\xbb\xbf"
_TEXT_FIELDS = frozenset(("doc_id", "url", "title", "text", "fetched_at"))


def read(file: SourceFile, reading: Reading, start: int = 0) -> Iterator[Batch]:
    with open_bytes(file.path) as stream:
        if file.inode not in (0, os.fstat(stream.fileno()).st_ino):
            raise SourceError(f"{file.path} was replaced while being read. Run the command again.")
        if not _has_utf8_lines(stream.read(4096), reading.options.encoding):
            # Read from the top whatever `start` is: the same versions win a second time.
            yield from json.parse(read_bytes(file.path), file, reading)
            return
        stream.seek(start)
        parser = _Parser(file, reading, start)
        for lines, end in _blocks(stream, file):
            yield parser.batch(lines, end)


def _has_utf8_lines(head: bytes, encoding: str | None) -> bool:
    """False for what only goes by the name: UTF-16, old Mac line ends, one indented value."""
    first_line = head.removeprefix(_BOM).lstrip().partition(b"\n")[0].strip()
    return not (
        b"\0" in head[:4]
        or b"}\r{" in first_line
        or first_line == b"{"
        or first_line.replace(b" ", b"")[:2] in (b"[", b"[{", b"[]")
        or "é".encode(encoding or "utf-8").removeprefix(_BOM) != "é".encode()
    )


def _blocks(stream: io.BufferedIOBase, file: SourceFile) -> Iterator[tuple[list[bytes], int]]:
    """Runs of whole lines, stripped, each with the offset in the file that it ends at."""
    packed = isinstance(stream, gzip.GzipFile)

    def within_size(count: int) -> int:
        return count if packed else max(0, min(count, file.size - stream.tell()))

    while block := stream.read(within_size(BATCH_BYTES)):
        lines = io.BytesIO(block).readlines()
        if not block.endswith(b"\n"):
            lines[-1] += stream.readline(within_size(MAX_LINE_BYTES))
        if len(lines[-1]) >= MAX_LINE_BYTES:
            raise UnreadableError(
                f"a line is past the limit of {MAX_LINE_BYTES >> 20} MiB. Split it"
            )
        end = os.lseek(stream.fileno(), 0, os.SEEK_CUR) if packed else stream.tell()
        if not (packed or lines[-1].endswith(b"\n")) and _being_written(stream, file):
            end -= len(lines.pop())
        yield list(map(bytes.strip, lines)), end


def _being_written(stream: io.BufferedIOBase, file: SourceFile) -> bool:
    try:
        fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    fcntl.flock(stream, fcntl.LOCK_UN)
    return os.fstat(stream.fileno()).st_size > file.size


class _Parser:
    """Parses a file's blocks in turn: all lines at once if they are clean, else one by one."""

    def __init__(self, file: SourceFile, reading: Reading, start: int) -> None:
        self._file = file
        self._reading = reading
        self._normaliser = Normaliser(reading.options.columns)
        self._uncounted = start  # bytes whose lines are counted only if a message needs them
        self._lines_before = 0

    def batch(self, lines: list[bytes], end: int) -> Batch:
        try:
            records = list(map(orjson.loads, lines))
        except orjson.JSONDecodeError:
            records = []
        if self._normaliser.all_documents(records) and _shallow(records, lines):
            batch = Batch(records, lines, end)
        else:
            batch = self._line_by_line(lines, records, end)
        self._lines_before += len(lines)
        return batch

    def _line_by_line(self, lines: list[bytes], records: list[Any], end: int) -> Batch:
        batch = Batch([], [], end)
        names: set[str] = set()
        for index, line in enumerate(lines):
            line = line.removeprefix(_BOM)
            if not line:
                continue
            try:
                try:
                    record, exact = records[index] if records else orjson.loads(line), True
                except orjson.JSONDecodeError:
                    record, exact = json.lenient_loads(line), False
                if _brackets(line) > MAX_DEPTH:
                    plain(record)  # refuses deep nesting
                document = self._normaliser.document(record)
            except InvalidRecordError as error:
                self._reading.reject(self._line_number(index), error)
                continue
            names.update(record)
            batch.documents.append(document)
            batch.lines.append(line if exact and document == record else json_line(document))
        if names and not (self._lines_before or self._uncounted):
            require_chosen(names, self._reading)
        return batch

    def _line_number(self, index: int) -> int:
        if self._uncounted:
            with self._file.path.open("rb") as stream:
                while block := stream.read(min(BATCH_BYTES, self._uncounted - stream.tell())):
                    self._lines_before += block.count(b"\n")
            self._uncounted = 0
        return self._lines_before + index + 1


def _shallow(records: list[Any], lines: list[bytes]) -> bool:
    """Whether no record can be nested too deeply; only those with other fields are looked at."""
    only_text = map(_TEXT_FIELDS.issuperset, records)
    suspects = compress(
        zip(records, lines, strict=True), map(bool.__xor__, only_text, repeat(True))
    )
    try:
        for record, line in suspects:
            if _brackets(line) > MAX_DEPTH:
                plain(record)
    except InvalidRecordError:
        return False
    return True


def _brackets(line: bytes) -> int:
    return line.count(b"{") + line.count(b"[")
