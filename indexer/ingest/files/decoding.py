"""Get from a file to its bytes, and from bytes to text."""

import codecs
import gzip
import io
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bookcrawler.extraction import ExtractionError
from indexer.errors import SourceError
from indexer.ingest.files.sniffing import HEAD_BYTES
from indexer.ingest.reader_types import AnyPath, ReadContext, SourceFile, UnreadableError

# For the formats that are read whole. JSONL, TREC and SMART files stream, and may be of any size.
MAX_FILE_BYTES = 2**30

# Only one legacy code page for each script: a few accented letters could not decide among more.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030", "big5"),
)
READ_ERRORS = (UnreadableError, ExtractionError, UnicodeError, OSError, EOFError, zlib.error)


@contextmanager
def open_bytes(path: AnyPath) -> Iterator[io.BufferedIOBase]:
    """Open a file, unpacking it on the way if it is gzipped."""
    with path.open("rb") as stream:
        yield gzip.GzipFile(fileobj=stream) if path.suffix.lower() == ".gz" else stream


def head_of(path: AnyPath) -> bytes:
    """A file's first bytes. Empty if it cannot be read, which its reader will then explain."""
    with suppress(*READ_ERRORS), open_bytes(path) as stream:
        return stream.read(HEAD_BYTES)
    return b""


def read_bytes(path: AnyPath, limit: int = MAX_FILE_BYTES) -> bytes:
    """A whole file, unpacked if it is gzipped. One of over `limit` bytes is refused."""
    if SourceFile.at(path).size <= limit:
        with open_bytes(path) as stream:
            data = stream.read(limit + 1) if isinstance(stream, gzip.GzipFile) else stream.read()
        if len(data) <= limit:
            return data
    raise UnreadableError(f"it is past the limit of {limit >> 20:,} MiB. Split it")


def encoding_of(data: bytes) -> str:
    import chardet

    guess = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return guess["encoding"] or "utf-8"


def encoding_for(data: bytes, context: ReadContext) -> str:
    """The encoding that the user named, or else the likeliest. A guessed code page is reported."""
    if context.options.encoding:
        return context.options.encoding
    name = codecs.lookup(encoding_of(data)).name
    if not (name.startswith("utf") or data.isascii()):
        context.report(
            f"{context.name}: it is not Unicode, and was read as {name}. If its letters come out "
            "wrong, save it as UTF-8, or build with --encoding."
        )
    return name


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text with "\\n" for line ends, no byte-order mark, and accents composed."""
    return tidy(text_stream(io.BytesIO(data), encoding or encoding_of(data)).read())


def text_stream(stream: io.BufferedIOBase, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(stream, encoding)  # type: ignore[arg-type]


def tidy(text: str) -> str:
    """Drop a byte-order mark and NUL characters, and compose accents."""
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\0", ""))


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file, gzipped or not, in whatever encoding it was saved."""
    with errors_naming(path):
        return decode(read_bytes(path), encoding)


@contextmanager
def errors_naming(path: Path | str) -> Iterator[None]:
    """Turn a failure to read into a SourceError that names the file."""
    try:
        yield
    except READ_ERRORS as error:
        raise SourceError(f"{path}: {reason_of(error)}.") from None


def reason_of(error: BaseException) -> str:
    """One of READ_ERRORS in the user's terms, with the next step."""
    match error:
        case UnicodeError():
            return "its encoding is not recognised. Save it as UTF-8, or pass --encoding"
        case gzip.BadGzipFile() | EOFError() | zlib.error():
            return "it is not a whole gzip file. Download or compress it again"
        case OSError():
            return f"it cannot be read ({error.strerror}). Check the path and its permissions"
    return str(error)
