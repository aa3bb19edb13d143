"""Build an index, or open one."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from xxhash import xxh32_hexdigest

from indexer.analysis import Analyzer
from indexer.analysis.stopwords import stop_list
from indexer.api.index import Index
from indexer.api.sources import Paths, Source, log_skipped, paths_or_records
from indexer.embedding import Embedding, Encode
from indexer.errors import DamagedIndexError, NoIndexError, OptionError
from indexer.index import commit as commits
from indexer.index.check import CheckReport
from indexer.index.check import check as check_folder
from indexer.index.columns import Columns
from indexer.index.commit import FORMATS, Commit, Settings
from indexer.index.snapshot import Snapshot
from indexer.index.transaction import Transaction, open_commit, transaction
from indexer.index.updating.language import declared_analyzer
from indexer.index.updating.mirroring import Feeder, feed_locally, mirror_files, mirror_records
from indexer.ingest import ReadOptions, Reporter, read_records
from indexer.query import synonyms as thesaurus
from indexer.schema import Declaration, Field, declare
from indexer.storage.folder import Folder

DEFAULT_PATH = "data/index"
# Hashes of the default stop lists of format 1, which differ from today's. An index that still has
# one was not given its list by the user, so a change of analyzer replaces it.
_USUAL_IN_FORMAT_1 = """
06a55592 1708c571 220369f2 2228f9d5 2aaf4896 3d242c5d 3e31fcbf 46d89e99 6e521e5c 72764b50 981ac9cd
9959017c aa8900b9 be76ea5b c2c0cdb3 e117df63 e132a5c0 e35453aa e3abc4f8 e7088fc5 f0a96e7c fa1b9fe6
""".split()

PathLike = str | os.PathLike[str]


def build(
    source: Source,
    path: PathLike | None = None,
    *,
    analyzer: str | Analyzer | None = None,
    stop_words: bool | Iterable[str] | None = None,
    fields: Mapping[str, Declaration] | None = None,
    semantic: bool | PathLike | Encode | Embedding | None = None,
    synonyms: thesaurus.SynonymSource | None = None,
    popularity: str | bool | None = None,
    format: str | None = None,
    rebuild: bool = False,
    confirm: bool = False,
    cluster: str | None = None,
    report: Reporter = log_skipped,
    **reading: Any,
) -> Index:
    """Make the index at `path`, or one in memory, hold the documents of `source`.

    `source` is paths, texts, a table or dicts; None stands for the index's own files,
    read with the same options. Of files, only what has changed since the last build is read,
    unless `rebuild`. What `add` and `delete` did is kept either way, and so are `analyzer`,
    `stop_words`, `fields`, `semantic`, `synonyms` and `popularity` where they are None. A build
    that would lose much of a source raises RemovalError, unless `confirm`.

    `reading` takes the options of `ReadOptions`, such as `columns` and `skip_invalid`, and
    `report` is told of each record or file that is passed over. `cluster` is the address of a
    Dask scheduler, whose workers then build the segments.
    """
    folder = None if path is None else Folder(path)
    if source is None:
        settings = _settings_at(folder)
        if not (source := Paths(settings.roots)):
            raise OptionError("There is no index here that was built from files. Name a source.")
        reading = settings.reading | {name: value for name, value in reading.items() if value}
    roots, records = paths_or_records(source)
    if cluster is not None and not roots:
        raise OptionError(
            "A cluster builds from files that its workers can read, not from records."
        )
    options = ReadOptions(**reading)
    if isinstance(stop_words, Iterator):
        stop_words = list(stop_words)
    changes: dict[str, Any] = {"roots": roots, "format": _format(format, folder)}
    if analyzer is not None or stop_words is not None:
        changes["analyzer"] = _analyzer(analyzer, stop_words, folder).settings()
    if fields is not None:
        changes["fields"] = declare(fields)
    if semantic is not None:
        changes["model"] = _model_name(semantic, folder)
    if semantic or fields is not None:
        old = _settings_at(folder)
        if column := Embedding.parse(changes.get("model", old.model) or "").column:
            changes["fields"] = {**changes.get("fields", old.fields), column: Field("stored")}
    if synonyms is not None:
        changes["synonyms"] = thesaurus.read_synonyms(synonyms)
    afresh = rebuild or not roots
    with transaction(folder, Commit(), create=True, rebuild=afresh, **changes) as ongoing:
        if roots:
            feed = _feeder(cluster)
            mirror_files(ongoing, options, report, rebuild=rebuild, confirm=confirm, feed=feed)
        else:
            ongoing.configure(reading={"date_order": options.date_order})
            mirror_records(
                ongoing, read_records(records, options, report, labels_as_ids=True), confirm
            )
        if analyzer is None and not ongoing.base.generation:
            _use_declared_language(ongoing, stop_words, report)
        commit = replace(ongoing.commit(), changes=ongoing.changes)
    if commit.changes.added or commit.changes.changed:
        _report_doubtful_dates(commit, report)
    index = Index(commit, folder)
    if popularity is not None:  # Only now is it known which fields hold numbers.
        index.configure(popularity=popularity)
    return index


def open(path: PathLike = DEFAULT_PATH, *, semantic: Encode | None = None) -> Index:
    """Open the index in a folder, or in a JSON file.

    `semantic` is the embedding function that it was built with, if there was one.
    """
    folder = Folder(path)
    if semantic is not None:
        if not callable(semantic):
            raise OptionError("open takes semantic= only for a function. A model is remembered.")
        _model_name(semantic, folder)
    return Index(open_commit(folder), folder)


def check(path: PathLike = DEFAULT_PATH) -> CheckReport:
    """Verify every checksum and invariant. The report names what is damaged."""
    return check_folder(Folder(path))


def exists(path: PathLike) -> bool:
    return Folder(path).stamp() is not None


def _feeder(cluster: str | None) -> Feeder:
    if cluster is None:
        return feed_locally
    from indexer.cluster import feeder_on

    return feeder_on(cluster)


def _analyzer(
    analyzer: str | Analyzer | None, stop_words: bool | Iterable[str] | None, folder: Folder | None
) -> Analyzer:
    """The analyzer to build with.

    What is None stays as the index has it, except that default stop words change with the language.
    """
    if isinstance(analyzer, Analyzer):
        if type(analyzer) is not Analyzer:
            raise OptionError(
                f"An index stores no code, so it cannot analyse with {type(analyzer).__name__}. "
                "Change the texts and queries first, and pass Analyzer('plain', stop_words=False)."
            )
        return analyzer if stop_words is None else Analyzer(analyzer.name, stop_words)
    old = _settings_at(folder).analyzer
    if stop_words is None:
        is_default = set(old["stop_words"]) == stop_list(old["name"], True)
        if analyzer not in (None, old["name"]):
            listed = " ".join(sorted(old["stop_words"])).encode()
            is_default |= xxh32_hexdigest(listed) in _USUAL_IN_FORMAT_1
        stop_words = is_default or old["stop_words"]
    return Analyzer(analyzer or old["name"], stop_words)


def _use_declared_language(
    ongoing: Transaction, stop_words: bool | Iterable[str] | None, report: Reporter
) -> None:
    if (name := declared_analyzer(ongoing.writer)) and name != ongoing.settings.analyzer["name"]:
        ongoing.change_analyzer(
            Analyzer(name, True if stop_words is None else stop_words).settings()
        )
        report(
            f"The documents declare their language, so the analyzer is {name}. "
            "To choose another, pass --analyzer."
        )


def _report_doubtful_dates(commit: Commit, report: Reporter) -> None:
    for field in Columns(Snapshot(commit)).doubtful_dates():
        report(
            f"The field {field} has dates that can be read in two ways, and the day is taken to "
            "come first. To say which does, pass --date-order dmy or --date-order mdy."
        )


def _settings_at(folder: Folder | None) -> Settings:
    """The settings of the index in the folder, or the defaults if it cannot be opened."""
    with suppress(NoIndexError, DamagedIndexError, OSError):  # The transaction deals with these.
        if folder is not None:
            return commits.settings_at(folder, folder.read_manifest())
    return Settings()


def _format(format: str | None, folder: Folder | None) -> str:
    single_file = folder is not None and folder.single_file
    if format not in (None, *FORMATS) or (single_file and format == "segments"):
        raise OptionError(f"format is 'segments' (in a folder) or 'json', not {format!r}.")
    return format or ("json" if single_file else "segments")


def _model_name(
    semantic: bool | PathLike | Encode | Embedding, folder: Folder | None
) -> str | None:
    """The name under which the index records its embedding model; None for no vectors."""
    if not (callable(semantic) or semantic):
        return None
    from indexer.semantic import model_name

    if isinstance(semantic, bool):
        semantic = Embedding()
    elif not isinstance(semantic, Embedding):
        semantic = Embedding.parse(semantic) if isinstance(semantic, str) else Embedding(semantic)
    return model_name(semantic, _settings_at(folder).model)
