"""Run the first stage of many searches on workers, each over some of the segments.

Every worker opens the whole commit, so it scores with the statistics of the whole collection.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice, pairwise
from math import ceil
from pathlib import Path

import numpy as np

from indexer.cluster.connection import connect
from indexer.errors import IndexerError, NoIndexError, OptionError
from indexer.index import commit as commits
from indexer.index.snapshot import Snapshot
from indexer.scoring import Ranker
from indexer.search import ordering
from indexer.search.conditions import Rows
from indexer.search.ranking import Ranked
from indexer.search.request import Request
from indexer.search.searcher import Searcher, Stages
from indexer.storage.folder import Folder

MAX_BATCH = 500  # queries in a task


def run_on(address: str, folder: Folder | None, stages: Stages, searches: Sequence[Ranked]) -> None:
    """Do for each of `searches` what its `run` would."""
    if folder is None:
        raise OptionError("Workers cannot open an index that is in memory. Build it at a path.")
    if not searches:
        return
    snapshot, columns = stages.searcher.snapshot, stages.searcher.matcher.columns
    depths = [search.prepare() for search in searches]
    rank = partial(rank_shard, folder.location, snapshot.commit.identity, stages.scorer.ranker)
    with connect(address) as cluster:
        shards = shard(snapshot, cluster.threads)
        size = min(MAX_BATCH, ceil(len(searches) * len(shards) / cluster.threads))
        batches = [slice(at, at + size) for at in range(0, len(searches), size)]
        answers = cluster.run(
            # A shard keeps to its own workers, which then have its postings in memory.
            (partial(rank, rows, requests), cluster.workers[number :: len(shards)])
            for requests in (list(map(_as_corrected, searches[batch])) for batch in batches)
            for number, rows in enumerate(shards)
        )
        for batch in batches:
            by_search = zip(*islice(answers, len(shards)), strict=True)
            for search, depth, found in zip(searches[batch], depths[batch], by_search, strict=True):
                hits = np.frombuffer(b"".join(found))
                doc_nums, places = np.unique(hits[1::2].astype(np.int64), return_index=True)
                sort = search.request.sort
                key = None if sort is None else columns.sort_key(sort)
                search.finish(ordering.best(snapshot, doc_nums, hits[::2][places], depth, key))


def shard(snapshot: Snapshot, count: int) -> list[Rows]:
    """At most `count` runs of whole segments, of about equal size."""
    edges = np.array([*snapshot.bases, snapshot.num_rows])
    ideal = np.linspace(0, snapshot.num_rows, count + 1)
    cuts = sorted({int(edges[abs(edges - each).argmin()]) for each in ideal})
    return [Rows(start, end) for start, end in pairwise(cuts)] or [Rows(0, 0)]


def _as_corrected(search: Ranked) -> Request:
    request = search.request
    return replace(request, query=search.corrected or request.query, correct=False, facets=None)


def rank_shard(
    location: Path, identity: str, ranker: Ranker, rows: Rows, requests: list[Request]
) -> list[bytes]:
    """On a worker. Rankings go back as bytes, which Dask sends faster than many small arrays."""
    stages = _open(location, identity).stages[ranker]
    searches = (Ranked(stages, request) for request in requests)
    # With no rows to leave out, a plain query can take the short path.
    within = None if rows == Rows(0, stages.searcher.snapshot.num_rows) else rows
    return [search.first_stage(search.prepare(), within).tobytes() for search in searches]


@lru_cache(maxsize=1)
def _open(location: Path, identity: str) -> Searcher:
    try:
        commit = commits.load(Folder(location))
    except (NoIndexError, OSError):
        raise IndexerError(
            f"A worker cannot open the index at {location}. "
            "Keep it in a folder that all machines share, at the same path."
        ) from None
    if commit.identity != identity:
        raise IndexerError(
            f"A worker finds another commit at {location}. If the index has just changed, call "
            "refresh() and search again. If not, that folder is not shared with the worker."
        )
    return Searcher(Snapshot(commit))
