"""List the files to read in the paths that the user gave."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from indexer.errors import SourceError
from indexer.ingest.files import sniffing
from indexer.ingest.files.decoding import head_of, reason_of
from indexer.ingest.files.remote import RemotePath
from indexer.ingest.files.secrets import is_secret
from indexer.ingest.reader_types import AnyPath, Reporter, SourceFile, suffix_of
from indexer.storage.folder import DATA_FILE_NAME

_TOOL_FOLDERS = {"node_modules", "__pycache__", "__MACOSX", "site-packages", "dist-packages"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
# Beside its pages, Sphinx writes their sources, its theme, and pages that only list names.
_SPHINX_EXTRAS = re.compile(
    r"_(sources|static|images|downloads|modules)|(genindex.*|\w+-modindex|search)\.html"
)
_QUERY_FILE = re.compile(r"qry|quer(y|ies)|topics", re.IGNORECASE)
_MOST_LISTED = 12  # kinds or names, in a summary


@dataclass
class PassedOver:
    """The files in a build's folders that were not read."""

    kinds: Counter[str] = field(default_factory=Counter)  # such as ".png" or "hidden"
    secrets: list[str] = field(default_factory=list)  # by their paths within a source

    def lines(self) -> Iterator[str]:
        """The summary that a build prints."""
        ranked = self.kinds.most_common()
        counts = [f"{count:,} {kind}" for kind, count in ranked[:_MOST_LISTED]]
        if others := sum(count for _, count in ranked[_MOST_LISTED:]):
            counts.append(f"{others:,} of other kinds")
        if counts:
            yield f"Passed over: {', '.join(counts)}."
        if self.secrets:
            names = ", ".join(self.secrets)
            yield f"Passed over as likely secrets: {names}. To index one, name it as a source."


def find_files(
    paths: Iterable[str | Path], report: Reporter, passed_over: PassedOver | None = None
) -> list[SourceFile]:
    """The files at and under `paths`, each once, in name order. The others go in `passed_over`."""
    found: dict[AnyPath, SourceFile] = {}
    roots = {given: _locate(str(given)) for given in paths}
    bounds = {Path(os.path.realpath(path)) for path in roots.values() if isinstance(path, Path)}
    walk = _Walk(bounds, report, passed_over or PassedOver())
    for given, path in roots.items():
        try:
            if not str(given) or not path.exists():
                raise SourceError(
                    f"There is no file or folder {str(given)!r}. "
                    "Check the path, or crawl first: `make crawl`."
                )
            if path.is_dir():
                files = _with_strays_marked(list(walk.files_in(path.resolve())))
                found = {file.path: file for file in files} | found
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


@dataclass
class _Walk:
    """A walk through the folders that the user named."""

    bounds: set[Path]  # the real paths of what the user named; no link is followed out of them
    report: Reporter
    passed_over: PassedOver
    visited: set[AnyPath] = field(default_factory=set)

    def files_in(self, folder: AnyPath, parents: tuple[str, ...] = ()) -> Iterator[SourceFile]:
        """The source files under `folder`. `parents` leads to it from the folder that was named."""
        if (real := folder.resolve()) in self.visited:  # symbolic links can form a loop
            return
        self.visited.add(real)
        entries: dict[str, AnyPath] = {path.name: path for path in folder.iterdir()}
        if real not in self.bounds and _ENVIRONMENT_MARKS & entries.keys():
            self.passed_over.kinds["generated"] += 1
            return
        wanted = _content_names(entries)
        for name in sorted(entries.keys() - _index_files(entries)):
            try:
                yield from self._entry(entries[name], parents, name in wanted)
            except OSError as error:
                self.report(f"{entries[name]}: {reason_of(error)}. Skipped.")

    def _entry(self, path: AnyPath, parents: tuple[str, ...], wanted: bool) -> Iterator[SourceFile]:
        """The source files at or under one entry of a folder. Anything else is counted."""
        name = path.name
        kinds = self.passed_over.kinds
        if wanted and _leads_out(path, self.bounds):
            if path.is_dir() or sniffing.format_by_name(name):
                self.report(
                    f"{path}: this link leads out of the folder. Skipped: to index it, "
                    "name it as a source too."
                )
        elif wanted and path.is_dir():
            yield from self.files_in(path, (*parents, name))
        elif path.is_file() and is_secret(path):
            if path not in self.bounds:
                self.passed_over.secrets.append("/".join((*parents, name)))
        elif not wanted:
            kinds["hidden" if name.startswith(".") else "generated"] += 1
        elif _is_source(path):
            yield SourceFile.at(path, in_folder=True, folder="/".join(parents))
        elif path not in self.bounds:
            suffix = suffix_of(name) + (".gz" if name.lower().endswith(".gz") else "")
            kinds[suffix or "without a suffix"] += 1


def _with_strays_marked(files: list[SourceFile]) -> list[SourceFile]:
    """Mark the files of records that may be in this folder by chance.

    A table may be anywhere. JSON and JSON Lines are stray only among pages, and a crawl's own
    files never are.
    """
    formats = [sniffing.format_by_name(file.path.name) for file in files]
    stray_formats = {"table", "workbook", "parquet"}
    if not sniffing.PAGES.isdisjoint(formats):
        stray_formats |= {"json", "jsonl"}
    return [
        replace(file, stray=True) if format in stray_formats and not file.from_crawl else file
        for file, format in zip(files, formats, strict=True)
    ]


def _leads_out(path: AnyPath, bounds: set[Path]) -> bool:
    """Whether the path is a symbolic link to somewhere outside the sources."""
    if not (isinstance(path, Path) and path.is_symlink() and path.exists()):
        return False
    target = path.resolve()
    return bounds.isdisjoint((target, *target.parents))


def _content_names(entries: Mapping[str, AnyPath]) -> set[str]:
    """The names in a folder, less hidden ones and those that a tool has put beside the content."""
    names = {name for name in entries if not name.startswith((".", "~$"))}
    corpus = names & {"corpus.jsonl", "corpus.jsonl.gz"}
    if corpus and names & {"qrels", "queries.jsonl", "queries.jsonl.gz"}:  # the BEIR layout
        return {min(corpus)}
    pages = (name.rpartition(".")[0] for name in names if name.endswith((".html", ".htm")))
    unwanted = _TOOL_FOLDERS | {f"{stem}_files" for stem in pages}  # as a browser saves a page
    if "_static" in names and names & {"objects.inv", "searchindex.js", "genindex.html"}:
        unwanted.update(filter(_SPHINX_EXTRAS.fullmatch, names))
    return names - unwanted


def _index_files(entries: Mapping[str, AnyPath]) -> set[str]:
    """The names of the files of any index in this folder, which is known by its empty lock file."""
    names = set(filter(DATA_FILE_NAME.fullmatch, entries))
    for name, path in entries.items():
        stem, _, suffix = name.rpartition(".")
        if suffix == "lock" and path.is_file() and not SourceFile.at(path).size:
            of_an_index = re.compile(rf"{re.escape(stem)}\.(lock|json|draft|held|\d+\.edits)")
            names.update(filter(of_an_index.fullmatch, entries))
    return names


def _is_source(path: AnyPath) -> bool:
    """Whether a file that was found in a folder is in a format that we read."""
    if path.exists() and not path.is_file():
        return False
    named = sniffing.format_by_name(path.name)
    if named in (None, "text") and _QUERY_FILE.search(path.name) and _is_collection(path):
        return False  # SMART queries look just like documents, and would replace them
    if named in sniffing.PAGES and path.suffix.lower() == ".gz":
        named = None  # a link to it would not open
    return named is not None or _is_collection(path)


def _is_collection(path: AnyPath) -> bool:
    return sniffing.collection_format(head_of(path)) is not None
