"""The types that a format's reader takes and gives."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path, PurePath

from indexer.errors import OptionError, SourceError
from indexer.ingest.files.remote import RemotePath
from indexer.schema import Document, address_of

Reporter = Callable[[str], None]
AnyPath = Path | RemotePath

BATCH_BYTES = 2**18
JSONL_SUFFIXES = (".jsonl", ".ndjson", ".jl", ".jsonlines")
FILE_FIELDS = ("filename", "filetype", "folder", "modified")
_CRAWL_FILE = re.compile(r"\d{8}T\d{12}Z-[0-9a-f]{6}\.jsonl")  # as bookcrawler.run names one


@dataclass(frozen=True)
class ReadOptions:
    """What a file cannot say about itself. None means: work it out, or stop if it is ambiguous."""

    columns: Mapping[str, str] = field(default_factory=dict)  # our name -> theirs
    skip_invalid: bool = False
    encoding: str | None = None
    date_order: str | None = None  # "dmy" or "mdy", for 01/02/2024 in a table
    decimal: str | None = None  # "." or ",", for 1,234 in a table

    def __post_init__(self) -> None:
        columns = {"doc_id" if ours == "id" else ours: name for ours, name in self.columns.items()}
        object.__setattr__(self, "columns", columns)
        if self.date_order not in (None, "dmy", "mdy"):
            raise OptionError(f"The date order is dmy or mdy, not {self.date_order!r}.")
        if self.decimal not in (None, ".", ","):
            raise OptionError(f"The decimal mark is '.' or ',', not {self.decimal!r}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise OptionError(
                f"{self.encoding!r} is not an encoding. Try a name such as utf-8 or cp1252."
            ) from None


@dataclass(frozen=True)
class SourceFile:
    """A file to be read, as it was when it was found."""

    path: AnyPath  # absolute
    size: int
    mtime_ns: int
    in_folder: bool = False  # found in a folder, not named; skipped if it cannot be read
    inode: int = 0  # tells a file that has grown from one that was replaced; 0 if unknown
    first_url: str = ""  # the path at which the index first saw it, if it has moved since
    id_prefix: str = ""  # put before its loose ids (see Batch), if another file has the same
    folder: str = ""  # its folder within the one that was named, as in "taxes/2023"
    stray: bool = False  # records that may be there by chance, so a fault is only reported

    @classmethod
    def at(cls, path: AnyPath, in_folder: bool = False, folder: str = "") -> "SourceFile":
        if isinstance(path, RemotePath):
            return cls(path, path.size, 0, in_folder, folder=folder)
        status = path.stat()
        return cls(
            path, status.st_size, status.st_mtime_ns, in_folder, status.st_ino, folder=folder
        )

    def fields(self) -> Document:
        """Its `filename`, `filetype` and `folder`.

        `folder` lists every level, as in ["taxes", "taxes/2023"], so that a filter on a folder
        takes in its subfolders.
        """
        parts = _as_text(self.folder).split("/") if self.folder else []
        folders = ["/".join(parts[: depth + 1]) for depth in range(len(parts))]
        return name_fields(_as_text(self.path.name)) | ({"folder": folders} if folders else {})

    @property
    def address(self) -> str:
        """The address by which other pages link to it, if the named folder is a site's root."""
        return address_of(self.fields())

    @property
    def appendable(self) -> bool:
        """Whether reading can resume at a batch's `end` once the file has grown."""
        return self.path.suffix.lower() in JSONL_SUFFIXES

    @property
    def from_crawl(self) -> bool:
        """Whether it has the name of a file that our crawler writes."""
        return _CRAWL_FILE.fullmatch(self.path.name.removesuffix(".gz")) is not None

    @property
    def local(self) -> Path:
        """The path of a file that is known to be on this machine."""
        assert isinstance(self.path, Path)
        return self.path

    @property
    def url(self) -> str:
        return _as_text(str(self.path))

    @property
    def known_as(self) -> str:
        """Its name in the index, which a move does not change. A page's doc_id is made from it."""
        return self.first_url or self.url


def name_fields(name: str) -> Document:
    suffix = suffix_of(name).removeprefix(".")
    return {"filename": name, "filetype": suffix if suffix.isidentifier() else "none"}


def suffix_of(name: str) -> str:
    """In lower case, and ignoring a last ".gz"."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def day_of(mtime_ns: int) -> str | None:
    """The date of a modification time, in this machine's zone, as a file manager shows it."""
    known = 0 < mtime_ns < 2**63
    return date.fromtimestamp(mtime_ns // 10**9).isoformat() if known else None


def without_file_fields(document: Document) -> Document:
    """A document without the FILE_FIELDS, which change when its file is moved or touched."""
    if "filetype" not in document:  # Then any `folder` or `modified` is the record's own.
        return document
    return {name: value for name, value in document.items() if name not in FILE_FIELDS}


def _as_text(path: str) -> str:
    # By way of bytes, so that a URL, and with it the doc_id, is the same in every locale.
    return os.fsencode(path).decode("utf-8", "backslashreplace")


@dataclass
class Batch:
    """Some documents of one source, in their order."""

    documents: list[Document]
    lines: list[bytes]  # each document's JSON, without a newline
    end: int  # bytes of the file consumed so far
    # Whether some ids are loose: from a column such as `id`, or from the URL of a record with no
    # `fetched_at`. Another file may give such an id to an unrelated record.
    loose_ids: bool = False


class UnreadableError(Exception):
    """A whole file cannot be read. The reader's caller adds the file's name to the message."""


class InvalidRecordError(Exception):
    """One record cannot be a document. The reader adds its line or number to the message."""


@dataclass(frozen=True)
class ReadContext:
    """What a reader needs besides the data: the source's name, the options, and whom to tell."""

    name: str
    options: ReadOptions
    report: Reporter
    stray: bool = False  # see SourceFile
    address: str = ""  # of a page in a folder, for its links to be resolved against

    def reject(self, place: int | str, reason: object) -> None:
        """Stop at the bad record at `place` (a line, or "record 7"), or report it and go on."""
        where = f"{self.name}:{place}" if isinstance(place, int) else f"{self.name}, {place}"
        if not (self.options.skip_invalid or self.stray):
            raise SourceError(f"{where}: {reason}. Fix it, or pass --skip-invalid.") from None
        self.report(f"{where}: {reason}. Skipped.")
