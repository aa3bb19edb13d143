"""An open index: search it, and change it."""

import gc
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from indexer.analysis.dictionary import dictionary
from indexer.api.inspection import Inspection
from indexer.api.sources import Source, batches, log_skipped
from indexer.errors import OptionError
from indexer.index import commit as commits
from indexer.index.commit import Commit
from indexer.index.snapshot import Snapshot
from indexer.index.transaction import Transaction, transaction
from indexer.ingest import Batch, ReadOptions, Report, read_records
from indexer.kernels.runtime import use_compiled
from indexer.scoring import Ranker, make_ranker
from indexer.search import synonyms as thesaurus
from indexer.search.explanation import Explanation
from indexer.search.request import Facets, Filter, Request, check_count
from indexer.search.results import Hit, Results
from indexer.search.searcher import Searcher
from indexer.search.similar import similar_plan
from indexer.storage.folder import Folder

WORTH_COMPILING = 100_000  # tokens
MOST_RETIRED_ROWS = 6_000_000  # about 150 MB

_retired: list[int] = []

Rewrite = bool | Callable[[str], str]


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
        query: str,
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
        rewrite: Rewrite = False,
    ) -> Results:
        """The `k` best hits after the first `offset`.

        ranker: a name or a `Ranker`; by default the index's own, which is at first "auto".
        correct: put misspelt words right. syntax: False reads the query as plain words.
        strict: raise on broken syntax instead of reading it as words.
        filter: a query, or a mapping such as {"category": "Poetry", "price": (None, 10)}.
        sort: a number, date or label field; "-price" descends.
        facets: fields to count values of, or a mapping from each to the most values wanted.
        rewrite: let a language model reword the query; True uses the one in the environment.
        """
        searcher = self._searcher
        request = Request(query, k, correct, syntax, strict, offset, filter, sort, facets)
        results = Results(searcher.stages[ranker], request)
        if rewrite:
            from indexer.search.rewriting import try_rewriting

            results.rewritten, results.notice = try_rewriting(request, rewrite, self.fields)
        results.run()
        return results

    def search_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        *,
        threads: int = 1,
        cluster: str | None = None,
        **options: Any,
    ) -> list[Results]:
        """`search` for each query. `cluster` is the address of a Dask scheduler to rank on."""
        if isinstance(queries, Mapping) or hasattr(queries, "columns"):
            raise OptionError("search_many takes the queries' texts: give the values, or a column.")
        search, queries = self.search, [queries] if isinstance(queries, str) else queries
        if cluster is not None:
            from indexer.cluster import run_on

            if options.pop("rewrite", False):
                raise OptionError("Queries are not rewritten on a cluster. Drop rewrite=.")
            stages = self._searcher.stages[options.pop("ranker", None)]
            searches = [Results(stages, Request(query, k, **options)) for query in queries]
            run_on(cluster, self._folder, stages, searches)
            return searches
        if check_count("threads", threads) <= 1:
            return [search(query, k, **options) for query in queries]
        from concurrent.futures import ThreadPoolExecutor

        queries = list(queries)
        size = len(queries) // (4 * threads) + 1
        shares = (queries[at : at + size] for at in range(0, len(queries), size))
        with ThreadPoolExecutor(threads) as pool:
            done = pool.map(lambda share: self.search_many(share, k, **options), shares)
            return [results for share in done for results in share]

    def similar(
        self, doc_id: str, k: int = 10, *, ranker: str | Ranker | None = "bm25", **options: Any
    ) -> Results:
        """More like this document. Takes `offset`, `filter`, `sort` and `facets`."""
        searcher, snapshot = self._searcher, self._searcher.snapshot
        request = Request(f"like:{doc_id}", k, correct=False, **options)
        plan = similar_plan(snapshot, snapshot.doc_num(doc_id))
        results = Results(searcher.stages[ranker], request, plan)
        results.run()
        return results

    def explain(self, query: str, doc_id: str, **options: Any) -> Explanation:
        """Why the document scores as it does in `search(query, **options)`."""
        results = self.search(query, **options)
        return results.explain(results.snapshot.doc_num(doc_id))

    def suggest(self, text: str, k: int = 8) -> list[str]:
        """Completions of what has been typed so far: words, then titles."""
        return self._searcher.suggester.suggest(text, check_count("k", k))

    def warm_up(self) -> None:
        """Load now what a search would otherwise load when first needed, as a server should.

        A small index never needs the compiled kernels, so it does not wait for them.
        """
        if len(self) * self._snapshot.mean_length(None) > WORTH_COMPILING:
            use_compiled(True)
        dictionary(self.analyzer.name)
        words = " ".join(self.suggest("s", 2)[:2]).split()[:2]
        for query in (" ".join(words), f'"{" ".join(words * 2)}"', f'"{" ".join(words)}"~1 sszzq'):
            self.search(query).to_dict()

    def add(self, source: Source, *, report: Report = log_skipped, **reading: Any) -> int:
        """Add or replace documents, and return how many. They outlast any later build."""
        added = 0

        def counted(batch: Batch) -> Batch:
            nonlocal added
            added += len(batch.lines)
            return batch

        read = batches(source, ReadOptions(**reading), report)
        self._change(lambda change: change.edit(map(counted, read)))
        return added

    def delete(self, doc_ids: str | Hit | Iterable[str | Hit]) -> int:
        """Delete documents, and return how many there were. No later build brings them back."""
        if isinstance(doc_ids, str | bytes) or not isinstance(doc_ids, Iterable):
            doc_ids = [doc_ids]
        given = dict.fromkeys(x.doc_id if isinstance(x, Hit) else str(x) for x in doc_ids)
        self.refresh()
        tombstones = [{"doc_id": doc_id, "deleted": True} for doc_id in given if doc_id in self]
        read = read_records(tombstones, ReadOptions(), log_skipped)
        self._change(lambda change: change.edit(read))
        return len(tombstones)

    def update(self, *, rebuild: bool = False, report: Report = log_skipped) -> bool:
        """Catch up with the files that the index was built from. Returns whether it changed."""

        def catch_up(change: Transaction) -> None:
            if change.settings.roots:
                change.mirror(ReadOptions(**change.settings.reading), report, rebuild=rebuild)
            elif rebuild:
                change.merge_all()

        return self._change(catch_up)

    def merge(self) -> None:
        """Rewrite the index in as few segments as can be, with nothing deleted left in them."""
        self._change(Transaction.merge_all)

    def configure(
        self,
        *,
        ranker: str | Ranker | None = None,
        synonyms: thesaurus.Source | None = None,
    ) -> None:
        """Save the default ranker, or the synonyms: a file, groups of words, or "wordnet"."""
        changes: dict[str, Any] = {}
        if ranker is not None:
            changes["ranker"] = make_ranker(ranker).settings()
        if synonyms is not None:
            changes["synonyms"] = thesaurus.read_synonyms(synonyms)
        self._change(lambda change: None, **changes)

    def copy(self) -> "Index":
        """The same commit in memory, at no cost. A change to either leaves the other as it is."""
        return Index(self._snapshot.commit, None)

    def refresh(self) -> bool:
        """Switch to the latest commit, if there is a newer one. Otherwise costs one `stat`."""
        if self._folder is None or (stamp := self._folder.stamp()) == self._stamp:
            return False
        with self._switching:
            changed = self._switch(commits.load(self._folder, self._snapshot.commit))
            self._stamp = stamp
        return changed

    def _change(self, work: Callable[[Transaction], object], **settings: Any) -> bool:
        with self._writing, transaction(self._folder, self._snapshot.commit, **settings) as change:
            work(change)
            commit = change.commit()
            with self._switching:
                return self._switch(commit)

    def _switch(self, commit: Commit) -> bool:
        old = self._snapshot
        if commit.identity == old.commit.identity:
            return False
        same_analyzer = commit.settings.analyzer == old.commit.settings.analyzer
        self._searcher = Searcher(Snapshot(commit, old.analyzer if same_analyzer else None))
        _retire(old.num_rows)
        return True


def _retire(num_rows: int) -> None:
    """A snapshot's memos refer back to it, so only the collector frees it. That goes by the number
    of objects, and would let hundreds of snapshots with a few large arrays each pile up."""
    _retired.append(num_rows)
    if sum(_retired) > MOST_RETIRED_ROWS or len(_retired) > 1000:
        _retired.clear()
        gc.collect()
