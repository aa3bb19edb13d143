"""List the files to read in the paths that the user gave."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from indexer.errors import SourceError
from indexer.ingest.files import sniffing
from indexer.ingest.files.decoding import READ_ERRORS, open_bytes, reason_of
from indexer.ingest.files.remote import RemotePath
from indexer.ingest.source import AnyPath, Report, SourceFile

_TOOL_FOLDERS = {"node_modules", "__pycache__", "__MACOSX", "site-packages", "dist-packages"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
# Beside its pages, Sphinx writes their sources, its theme, and pages that only list names.
_SPHINX_EXTRAS = re.compile(
    r"_(sources|static|images|downloads|modules)|(genindex.*|\w+-modindex|search)\.html"
)
_SEGMENT_FILE = re.compile(r"[0-9a-f]{16}\.(segment|deletes|vectors|sources)")
_QUERY_FILE = re.compile(r"qry|quer(y|ies)|topics", re.IGNORECASE)


def find_files(paths: Iterable[str | Path], report: Report) -> list[SourceFile]:
    """The files at and under `paths`, each once, in name order."""
    found: dict[AnyPath, SourceFile] = {}
    visited: set[AnyPath] = set()
    roots = {given: _locate(str(given)) for given in paths}
    bounds = {Path(os.path.realpath(path)) for path in roots.values() if isinstance(path, Path)}
    for given, path in roots.items():
        try:
            if not str(given) or not path.exists():
                raise SourceError(
                    f"There is no file or folder {str(given)!r}. "
                    "Check the path, or crawl first: `make crawl`."
                )
            if path.is_dir():
                walk = _walk(path.resolve(), bounds, visited, report)
                found = {file.path: file for file in walk} | found
            elif path.is_file():
                if isinstance(path, Path):
                    # A link keeps its own name, which may be all that tells the format.
                    path = path.parent.resolve() / path.name
                found[path] = SourceFile.at(path)
            else:
                raise SourceError(f"{given} is a pipe or a device. Save its content to a file.")
        except OSError as error:
            raise SourceError(f"{given}: {reason_of(error)}.") from None
    return [found[path] for path in sorted(found, key=lambda path: str(path).split("/"))]


def _locate(given: str) -> AnyPath:
    given = given.removeprefix("file://")
    return RemotePath.at(given) if "://" in given else Path(given).expanduser()


def _walk(
    folder: AnyPath, bounds: set[Path], visited: set[AnyPath], report: Report
) -> Iterator[SourceFile]:
    """No link is followed out of `bounds`, the real paths of what the user named."""
    if (real := folder.resolve()) in visited:  # symbolic links can form a loop
        return
    visited.add(real)
    entries: dict[str, AnyPath] = {path.name: path for path in folder.iterdir()}
    if real not in bounds and _ENVIRONMENT_MARKS & entries.keys():
        return
    for name in _wanted(entries):
        path = entries[name]
        try:
            if _leads_out(path, bounds):
                if path.is_dir() or sniffing.format_by_name(name):
                    report(
                        f"{path}: this link leads out of the folder. Skipped: to index it, "
                        "name it as a source too."
                    )
            elif path.is_dir():
                yield from _walk(path, bounds, visited, report)
            elif target := sniffing.CONVERT_TO.get(sniffing.suffix_of(name)):
                report(f"{path}: this format is not read. Save it as {target}. Skipped.")
            elif _is_source(path):
                yield SourceFile.at(path, in_folder=True)
        except OSError as error:
            report(f"{path}: {reason_of(error)}. Skipped.")


def _leads_out(path: AnyPath, bounds: set[Path]) -> bool:
    if not (isinstance(path, Path) and path.is_symlink() and path.exists()):
        return False
    target = path.resolve()
    return bounds.isdisjoint((target, *target.parents))


def _wanted(entries: Mapping[str, AnyPath]) -> list[str]:
    """The names in a folder, less those that only accompany its content."""
    names = {name for name in entries if not name.startswith((".", "~$"))}
    corpus = names & {"corpus.jsonl", "corpus.jsonl.gz"}
    if corpus and names & {"qrels", "queries.jsonl", "queries.jsonl.gz"}:  # the BEIR layout
        return [min(corpus)]
    unwanted = _TOOL_FOLDERS | set(filter(_SEGMENT_FILE.fullmatch, names))
    if "_static" in names and names & {"objects.inv", "searchindex.js", "genindex.html"}:
        unwanted.update(filter(_SPHINX_EXTRAS.fullmatch, names))
    for name in names:
        stem, _, suffix = name.rpartition(".")
        if suffix == "lock" and entries[name].is_file() and not SourceFile.at(entries[name]).size:
            of_an_index = re.compile(rf"{re.escape(stem)}\.(json|draft|\d+\.edits)")
            unwanted.update(filter(of_an_index.fullmatch, names))
        elif suffix in ("html", "htm"):
            unwanted.add(f"{stem}_files")  # what a browser saves beside a page
    return sorted(names - unwanted)


def _is_source(path: AnyPath) -> bool:
    if path.exists() and not path.is_file():
        return False
    named = sniffing.format_by_name(path.name)
    if named in (None, "text") and _QUERY_FILE.search(path.name) and _is_collection(path):
        return False  # SMART queries look just like documents, and would replace them
    if named in sniffing.PAGES and path.suffix.lower() == ".gz":
        named = None  # a link to it would not open
    return named is not None or _is_collection(path)


def _is_collection(path: AnyPath) -> bool:
    try:
        with open_bytes(path) as stream:
            return sniffing.collection_format(stream.read(sniffing.HEAD_BYTES)) is not None
    except READ_ERRORS:
        return False
