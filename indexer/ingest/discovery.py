"""List the files to read in the paths that the user gave."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from indexer.errors import SourceError
from indexer.ingest import sniffing
from indexer.ingest.decoding import READ_ERRORS, open_bytes, reason_of
from indexer.ingest.source import Report, SourceFile

_TOOL_FOLDERS = {"node_modules", "__pycache__", "__MACOSX"}
# Beside its pages, Sphinx writes their sources, its theme, and pages that only list names.
_SPHINX_EXTRAS = re.compile(
    r"_(sources|static|images|downloads|modules)|(genindex.*|\w+-modindex|search)\.html"
)
_QUERY_FILE = re.compile(r"qry|quer(y|ies)|topics", re.IGNORECASE)


def find_files(paths: Iterable[str | Path], report: Report) -> list[SourceFile]:
    """The files at and under `paths`, each once, in name order."""
    found: dict[Path, SourceFile] = {}
    visited: set[Path] = set()
    for given in paths:
        path = Path(given).expanduser()
        try:
            if not str(given) or not path.exists():
                raise SourceError(_missing(str(given)))
            if path.is_dir():
                found = {file.path: file for file in _walk(path.resolve(), visited, report)} | found
            elif path.is_file():
                # A link keeps its own name, which may be all that tells the format.
                path = path.parent.resolve() / path.name
                found[path] = SourceFile.at(path)
            else:
                raise SourceError(f"{given} is a pipe or a device. Save its content to a file.")
        except OSError as error:
            raise SourceError(f"{given}: {reason_of(error)}.") from None
    return [found[path] for path in sorted(found)]


def _missing(given: str) -> str:
    if given.startswith(("http://", "https://")):
        return f"{given} is a web address. Fetch it first, with `make crawl URL=…`."
    return f"There is no file or folder {given!r}. Check the path, or crawl first: `make crawl`."


def _walk(folder: Path, visited: set[Path], report: Report) -> Iterator[SourceFile]:
    if (real := folder.resolve()) in visited:  # symbolic links can form a loop
        return
    visited.add(real)
    for name in _wanted(folder):
        path = folder / name
        try:
            if path.is_dir():
                yield from _walk(path, visited, report)
            elif target := sniffing.CONVERT_TO.get(sniffing.suffix_of(name)):
                report(f"{path}: this format is not read. Save it as {target}. Skipped.")
            elif _is_source(path):
                yield SourceFile.at(path, in_folder=True)
        except OSError as error:
            report(f"{path}: {reason_of(error)}. Skipped.")


def _wanted(folder: Path) -> list[str]:
    """The names in a folder, less those that only accompany its content."""
    names = {name for name in os.listdir(folder) if not name.startswith((".", "~$"))}  # noqa: PTH208
    if "index.lock" in names:
        return []
    corpus = names & {"corpus.jsonl", "corpus.jsonl.gz"}
    if corpus and names & {"qrels", "queries.jsonl", "queries.jsonl.gz"}:  # the BEIR layout
        return [min(corpus)]
    unwanted = set(_TOOL_FOLDERS)
    if "_static" in names and names & {"objects.inv", "searchindex.js", "genindex.html"}:
        unwanted.update(filter(_SPHINX_EXTRAS.fullmatch, names))
    for name in names:
        stem, _, suffix = name.rpartition(".")
        if suffix == "lock" and (folder / name).is_file() and not (folder / name).stat().st_size:
            unwanted.update((f"{stem}.json", f"{stem}.edits.jsonl"))  # an index in one file
        elif suffix in ("html", "htm"):
            unwanted.add(f"{stem}_files")  # what a browser saves beside a page
    return sorted(names - unwanted)


def _is_source(path: Path) -> bool:
    if path.exists() and not path.is_file():
        return False
    named = sniffing.format_by_name(path.name)
    if named in (None, "text") and _QUERY_FILE.search(path.name) and _is_collection(path):
        return False  # SMART queries look just like documents, and would replace them
    if named in sniffing.PAGES and path.suffix.lower() == ".gz":
        named = None  # a link to it would not open
    return named is not None or _is_collection(path)


def _is_collection(path: Path) -> bool:
    try:
        with open_bytes(path) as stream:
            return sniffing.collection_format(stream.read(sniffing.HEAD_BYTES)) is not None
    except READ_ERRORS:
        return False
