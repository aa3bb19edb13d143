"""An open index: search it, and change it."""

import os
import pickle
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from indexer.api.inspection import Inspection
from indexer.api.runs import run_table, topics_of
from indexer.api.sources import Source, log_skipped, paths_or_records
from indexer.errors import OptionError
from indexer.index import commit as commits
from indexer.index.changes import Changes
from indexer.index.commit import Commit
from indexer.index.edits import Edit
from indexer.index.moves import present_place
from indexer.index.saving import save_copy
from indexer.index.snapshot import Snapshot
from indexer.index.transaction import Transaction, edits_of, open_commit, transaction
from indexer.index.updating import editing
from indexer.index.updating.mirroring import mirror_files
from indexer.ingest import PassedOver, ReadOptions, Reporter, find_files, read_records
from indexer.query import synonyms as thesaurus
from indexer.query.filters import Filter
from indexer.query.pins import Pins, read_pins
from indexer.query.tree import Query
from indexer.rank import Ranker, saved_settings
from indexer.results.explanation import Explanation
from indexer.results.hit import Hit
from indexer.results.passage import Passage
from indexer.results.results import Results
from indexer.schema import check_count, popularity_field
from indexer.search.passages import best_passages
from indexer.search.request import Facets, Request, Rewrite
from indexer.search.searcher import Searcher
from indexer.search.similar import similar_query
from indexer.search.suggest import suggest
from indexer.search.warming import warm_up
from indexer.storage.folder import Folder

if TYPE_CHECKING:
    from pandas import DataFrame

DocIds = str | Hit | Edit | Iterable[str | Hit | Edit]
T = TypeVar("T")
RUN_BATCH = 500  # queries whose results are held at once


class Index(Inspection):
    """Sees one commit until it makes another or is refreshed. Threads may share it."""

    def __init__(self, commit: Commit, folder: Folder | None) -> None:
        self._folder = folder
        self._searcher = Searcher(Snapshot(commit))
        self._stamp: object = None
        self._writing = threading.Lock()
        self._switching = threading.Lock()

    def search(
        self,
        query: str | Query,
        k: int = 10,
        *,
        ranker: str | Ranker | None = None,
        correct: bool = True,
        syntax: bool = True,
        strict: bool = False,
        offset: int = 0,
        filter: Filter | None = None,
        sort: str | None = None,
        facets: Facets | None = None,
        match: str = "any",
        rewrite: Rewrite = False,
    ) -> Results:
        """The `k` best hits after the first `offset`.

        query: text, or a tree from `indexer.query`, which is not corrected or rewritten.
        ranker: a name or a `Ranker`; by default the index's own, which is at first "auto".
        correct: put misspelt words right. syntax: False reads the query as plain words.
        strict: raise on broken syntax instead of reading it as words.
        filter: a query, or a mapping such as {"category": "Poetry", "price": (None, 10)}.
        sort: a number, date or label field; "-price" descends.
        facets: fields to count values of, or a mapping from each to the most values wanted.
        match: of words side by side, "any"; "all"; or "best", which is all if that finds a hit.
        rewrite: let a language model reword the query; True uses the one in the environment.
        """
        request = Request(
            query, k, correct, syntax, strict, offset, filter, sort, facets, match, rewrite
        )
        return self._searcher.search(request, ranker)

    def search_many(
        self,
        queries: Iterable[str | Query],
        k: int = 10,
        *,
        threads: int = 1,
        cluster: str | None = None,
        **options: Any,
    ) -> list[Results]:
        """`search` for each query. `cluster` is the address of a Dask scheduler to rank on."""
        if isinstance(queries, Mapping) or hasattr(queries, "columns"):
            raise OptionError("search_many takes the queries' texts: give the values, or a column.")
        queries, searcher = [queries] if isinstance(queries, str) else queries, self._searcher
        if cluster is not None:
            from indexer.cluster import search_on

            if options.pop("rewrite", False):
                raise OptionError("Queries are not rewritten on a cluster. Drop rewrite=.")
            ranker = searcher.bound(options.pop("ranker", None))
            plans = [searcher.plan(Request(query, k, **options), ranker) for query in queries]
            return search_on(cluster, self._folder, searcher, plans)
        if check_count("threads", threads) <= 1:
            name = options.pop("ranker", None)
            request = Request("", k, **options)
            shared = [getattr(request, each.name) for each in fields(Request)[1:]]
            return [searcher.search(Request(query, *shared), name) for query in queries]
        from concurrent.futures import ThreadPoolExecutor

        queries = list(queries)
        size = len(queries) // (4 * threads) + 1
        shares = (queries[at : at + size] for at in range(0, len(queries), size))
        with ThreadPoolExecutor(threads) as pool:
            done = pool.map(lambda share: self.search_many(share, k, **options), shares)
            return [results for share in done for results in share]

    def run(
        self, queries: Any, k: int = 1000, *, ranker: str | Ranker | None = None, **options: Any
    ) -> "DataFrame":
        """The hits of many queries as one table of qid, docno, rank (from 0) and score.

        `queries` maps ids to queries, or is a DataFrame of qid and query. `options` are those of
        `search_many`, but `syntax` and `correct` are False unless given.
        """
        topics, options = topics_of(queries), {"syntax": False, "correct": False} | options
        fixed = object.__new__(Index)
        vars(fixed).update(vars(self))  # Another thread may switch this index to a later commit.
        texts = list(topics.values())
        batches = (texts[at : at + RUN_BATCH] for at in range(0, len(texts), RUN_BATCH))
        answers = (
            r for batch in batches for r in fixed.search_many(batch, k, ranker=ranker, **options)
        )
        return run_table(fixed._snapshot, list(topics), answers)

    def passages(self, query: str | Query, k: int = 5, **options: Any) -> list[Passage]:
        """The `k` best passages across documents, each a few hundred words with its heading and
        deep link. `options` are those of `search`; `offset` counts passages."""
        searcher, ranker = self._searcher, options.pop("ranker", None)
        return best_passages(searcher, Request(query, k, **options), ranker)

    def similar(
        self, doc_id: str, k: int = 10, *, ranker: str | Ranker | None = "bm25", **options: Any
    ) -> Results:
        """More like this document. Takes `offset`, `filter`, `sort` and `facets`."""
        searcher = self._searcher
        query = similar_query(searcher.engine, searcher.snapshot.doc_num(doc_id))
        return searcher.search(Request(f"like:{doc_id}", k, **options), ranker, query)

    def explain(self, query: str | Query, doc_id: str, **options: Any) -> Explanation:
        """Why the document scores as it does in `search(query, **options)`."""
        searcher, ranker = self._searcher, options.pop("ranker", None)
        return searcher.explain(
            Request(query, **options), ranker, searcher.snapshot.doc_num(doc_id)
        )

    def suggest(self, text: str, k: int = 8) -> list[str]:
        """Completions of what has been typed so far: words, then titles."""
        return suggest(self._searcher.engine, text, check_count("k", k))

    def warm_up(self) -> None:
        """Load now what a search would otherwise load when first needed, as a server should.

        A small index never needs the compiled kernels, so it does not wait for them.
        """
        warm_up(self._searcher)

    def __copy__(self) -> "Index":
        """Another handle on this commit, as warm. `__reduce__` would have it opened again."""
        twin = object.__new__(Index)
        vars(twin).update(vars(self), _writing=threading.Lock(), _switching=threading.Lock())
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """An index on disk is pickled as its path, and opens at its latest commit."""
        if self._folder is None:
            raise pickle.PicklingError("An index in memory cannot be pickled. Build it at a path.")
        return _reopen, (self._folder.location,)

    def add(self, source: Source, *, report: Reporter = log_skipped, **reading: Any) -> int:
        """Add or replace documents, and return how many. They stay until a source has newer."""
        options, (paths, records) = ReadOptions(**reading), paths_or_records(source)
        if paths:
            files = find_files(paths, report, passed_over := PassedOver())
            for line in PassedOver(secrets=passed_over.secrets).lines():
                report(line)
            return self._change(lambda change: editing.add_files(change, files, options, report))
        batches = read_records(records, options, report)
        return self._change(lambda change: editing.add_records(change, batches))

    def delete(self, doc_ids: DocIds | None = None, *, filter: Filter | None = None) -> int:
        """Delete these documents, or those that a filter matches, and return how many there were.

        No later build brings them back.
        """
        if (doc_ids is None) == (filter is None):
            raise OptionError("delete takes either doc_ids or filter=.")
        if isinstance(doc_ids, Mapping):
            raise OptionError("To delete by a filter, write delete(filter=…).")
        if doc_ids is not None:
            given = _listed(doc_ids)
            return self._change(lambda change: change.delete(given))
        if not (filter.strip() if isinstance(filter, str) else filter):
            raise OptionError("An empty filter would delete every document. Give a condition.")

        def delete_matches(change: Transaction) -> int:
            latest = Index(change.base, None)
            hits = latest.search("", len(latest), ranker="boolean", filter=filter)
            return change.delete(hit.doc_id for hit in hits)

        return self._change(delete_matches)

    def edits(self) -> list[Edit]:
        """What `add` and `delete` have done that still stands, the oldest first."""
        self.refresh()
        commit = self._snapshot.commit
        return [
            replace(edit, source=edit.source and present_place(edit.source, commit.settings.moves))
            for edit in edits_of(commit, self._folder).values()
        ]

    def undo(self, doc_ids: DocIds, *, report: Reporter = log_skipped) -> int:
        """Forget the edits of these documents, and return how many there were.

        Each is then as the sources have it, and the index has caught up with those.
        """
        given = set(_listed(doc_ids))
        return self._change(lambda change: editing.undo(change, given, report))

    def update(
        self, *, rebuild: bool = False, confirm: bool = False, report: Reporter = log_skipped
    ) -> bool:
        """Catch up with the files that the index was built from. Returns whether it changed."""

        def catch_up(change: Transaction) -> None:
            if change.settings.roots:
                options = ReadOptions(**change.settings.reading)
                mirror_files(change, options, report, rebuild=rebuild, confirm=confirm)
            elif rebuild:
                change.merge_all()

        before = self.commit_id
        self._change(catch_up)
        return self.commit_id != before

    @property
    def changes(self) -> Changes:
        """What the `build` or `update` that made this commit added, changed and removed."""
        return self._snapshot.commit.changes

    def merge(self) -> None:
        """Rewrite the index in as few segments as can be, with nothing deleted left in them."""
        self._change(Transaction.merge_all)

    def configure(
        self,
        *,
        ranker: str | Ranker | None = None,
        synonyms: thesaurus.SynonymSource | None = None,
        popularity: str | bool | None = None,
        pins: Pins | None = None,
    ) -> None:
        """Save the default ranker, the synonyms (a file, groups of words, or "wordnet"), or the
        number field that says how popular a document is (False for none).

        pins: for each query, the doc_ids to put first. They replace all earlier pins.
        """
        changes: dict[str, Any] = {}
        if ranker is not None:
            changes["ranker"] = saved_settings(ranker)
            self._searcher.bound(ranker)  # It may need what the index lacks.
        if synonyms is not None:
            changes["synonyms"] = thesaurus.read_synonyms(synonyms)
        if popularity is not None:
            changes["popularity"] = popularity_field(popularity, self.fields)
        if pins is not None:
            changes["pins"] = read_pins(pins)
        self._change(lambda change: None, **changes)

    def copy(self) -> "Index":
        """The same commit in memory, at no cost. A change to either leaves the other as it is."""
        return Index(self._snapshot.commit, None)

    def save(self, path: str | os.PathLike[str]) -> "Index":
        """Write this commit as a new index at `path`, and return that. This one stays as it is."""
        folder = Folder(path)
        return Index(save_copy(self._snapshot.commit, self._folder, folder), folder)

    def refresh(self) -> bool:
        """Switch to the latest commit, if there is a newer one. Otherwise costs one `stat`."""
        if self._folder is None or (stamp := self._folder.stamp()) == self._stamp:
            return False
        with self._switching:
            changed = self._switch(commits.load(self._folder, self._snapshot.commit))
            self._stamp = stamp
        return changed

    def _change(self, work: Callable[[Transaction], T], **settings: Any) -> T:
        with self._writing, transaction(self._folder, self._snapshot.commit, **settings) as change:
            outcome = work(change)
            commit = change.commit()
            with self._switching:
                self._switch(commit)
        return outcome

    def _switch(self, commit: Commit) -> bool:
        old = self._snapshot
        if commit.identity == old.commit.identity:
            return False
        same_analyzer = commit.settings.analyzer == old.commit.settings.analyzer
        self._searcher = Searcher(Snapshot(commit, old.analyzer if same_analyzer else None))
        return True


def _listed(doc_ids: DocIds) -> list[str]:
    several = isinstance(doc_ids, Iterable) and not isinstance(doc_ids, str | bytes)
    given: Any = doc_ids if several else [doc_ids]
    return [each.doc_id if isinstance(each, Hit | Edit) else str(each) for each in given]


def _reopen(path: Path) -> Index:
    folder = Folder(path)
    return Index(open_commit(folder), folder)
