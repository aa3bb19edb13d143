"""Reach files and folders in object storage, or wherever else fsspec can.

universal-pathlib cannot stand in for `RemotePath`. It takes the "::" in a name such as
File::Find.html for a chain of URLs, and fails to list that folder. And its `is_file` answers False
when the store is down, which a build would take for a deletion.
"""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any, Literal, Self

from indexer.errors import IndexerError, SourceError, require_extra

_BLOCK_BYTES = 4 * 2**20  # fetched at a time
_CREDENTIALS = re.compile(r"://[^/@]*:(?!\d+/).*@|\?.*=")
_WEB = re.compile(r"(^|::)https?://", re.IGNORECASE)


@dataclass(frozen=True)
class RemotePath:
    """The part of `Path` that the readers use. Its type, size and version come from one listing.

    A failure is a SourceError, never an OSError. An outage must stop the build, whereas an
    unreadable local file is passed over and its documents dropped.
    """

    filesystem: Any  # fsspec's
    root: str  # the URL that the user gave
    parts: tuple[str, ...]  # below the root
    details: Mapping[str, Any]  # its entry in the listing

    @classmethod
    def at(cls, url: str) -> Self:
        if _CREDENTIALS.search(url):
            raise SourceError(
                "A source's URL holds a password or a query, which the index would keep. Leave it "
                "out, and give credentials in the environment or in fsspec's configuration."
            )
        if _WEB.search(url):
            raise SourceError(f"{url} is a web address. Fetch it first, with `make crawl URL=…`.")
        require_extra("cluster", "fsspec")
        from fsspec import url_to_fs  # type: ignore[import-untyped]

        with _as_source_error(url):
            filesystem, path = url_to_fs(url)
            filesystem.invalidate_cache()  # A server outlives many builds.
            return cls(filesystem, url, (), filesystem.info(path))

    def __str__(self) -> str:
        inner, link, outer = self.root.partition("::")  # as in zip://::s3://bucket/books.zip
        return "/".join([inner.removesuffix("/"), *self.parts]) + link + outer

    def __hash__(self) -> int:
        return hash(str(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RemotePath) and str(self) == str(other)

    @property
    def name(self) -> str:
        return _name(self.details)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @property
    def size(self) -> int:
        return int(self.details["size"])

    @property
    def version(self) -> str:
        """A string that changes when the content does."""
        return _etag(self.details) or str(self.details.get("mtime") or dict(self.details))

    def exists(self) -> bool:
        return True

    def is_dir(self) -> bool:
        return bool(self.details["type"] == "directory")

    def is_file(self) -> bool:
        return not self.is_dir()

    def resolve(self) -> Self:
        return self

    def iterdir(self) -> Iterator[Self]:
        own = self.details["name"].rstrip("/")
        with _as_source_error(self):
            listing = self.filesystem.ls(own, detail=True)
        for details in listing:
            if details["name"].rstrip("/") != own:  # Some tools mark a folder with an object.
                yield replace(self, parts=(*self.parts, _name(details)), details=details)

    def open(self, mode: Literal["rb"]) -> io.BufferedReader:
        with _as_source_error(self):
            self.filesystem.invalidate_cache()
            file = self.filesystem.open(self.details["name"], mode, block_size=_BLOCK_BYTES)
            now, listed = _etag(getattr(file, "details", {})), _etag(self.details)
        if now and listed and now != listed:
            raise SourceError(f"{self} was replaced while being read. Run the command again.")
        return io.BufferedReader(_Stream(file, self))


class _Stream(io.RawIOBase):
    """An open fsspec file whose failures are SourceErrors."""

    def __init__(self, file: Any, path: RemotePath) -> None:
        self._file, self._path = file, path

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _as_source_error(self._path):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with _as_source_error(self._path):
            self._file.seek(offset, whence)
            return int(self._file.tell())

    def close(self) -> None:
        self._file.close()
        super().close()


def _name(details: Mapping[str, Any]) -> str:
    return PurePosixPath(details["name"]).name


def _etag(details: Mapping[str, Any]) -> str:
    return str(details.get("ETag") or details.get("etag") or "")


@contextmanager
def _as_source_error(path: object) -> Iterator[None]:
    try:
        yield
    except IndexerError:
        raise
    except FileNotFoundError:
        raise SourceError(f"There is no file or folder at {path}. Check the URL.") from None
    except ImportError as error:  # fsspec's message names the package
        raise SourceError(f"{path} needs another package: {error}.") from None
    except Exception as error:  # Each store's client has exceptions of its own.
        raise SourceError(
            f"{path} cannot be read ({error}). Check the URL, the connection and the credentials."
        ) from error
