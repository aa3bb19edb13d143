"""Run the first stage of many searches on workers, each over some of the segments.

Every worker opens the whole commit, so it scores with the statistics of the whole collection.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import islice, pairwise
from math import ceil
from pathlib import Path

import numpy as np

from indexer.cluster.connection import connect
from indexer.errors import IndexerError, NoIndexError, OptionError
from indexer.index import commit as commits
from indexer.index.snapshot import Snapshot
from indexer.query.tree import Query
from indexer.rank import Ranker
from indexer.results.results import Results
from indexer.search.plan import Plan
from indexer.search.searcher import Searcher
from indexer.storage.folder import Folder

MAX_BATCH = 500  # queries in a task


# A query as it is to be run, whether its repeats count once, the hits wanted, and the sort order.
Job = tuple[Query, bool, int, str | None]


def search_on(
    address: str, folder: Folder | None, searcher: Searcher, plans: Sequence[Plan]
) -> list[Results]:
    """The results of some plans, all with one ranker, whose first stage is run by workers."""
    if folder is None:
        raise OptionError("Workers cannot open an index that is in memory. Build it at a path.")
    if not plans:
        return []
    snapshot, engine = searcher.snapshot, searcher.engine
    results = []
    jobs = [
        (plan.interpretation.query, plan.interpretation.once, plan.depth, plan.request.sort)
        for plan in plans
    ]
    rank = partial(rank_shard, folder.location, snapshot.commit.identity, plans[0].ranker.ranker)
    with connect(address) as cluster:
        shards = shard(snapshot, cluster.threads)
        size = min(MAX_BATCH, ceil(len(plans) * len(shards) / cluster.threads))
        batches = [slice(at, at + size) for at in range(0, len(plans), size)]
        answers = cluster.run(
            # A shard keeps to its own workers, which then have its postings in memory.
            (partial(rank, segments, jobs[batch]), cluster.workers[number :: len(shards)])
            for batch in batches
            for number, segments in enumerate(shards)
        )
        for batch in batches:
            by_plan = zip(*islice(answers, len(shards)), strict=True)
            for plan, found in zip(plans[batch], by_plan, strict=True):
                scores, doc_nums = (bytearray().join(each) for each in zip(*found, strict=True))
                hits = np.frombuffer(scores), np.frombuffer(doc_nums, np.int64)
                total = engine.collect(plan.program, *plan.collectors) if plan.facets else None
                best = engine.runner.select(*hits, plan.depth, plan.sort_keys)
                results.append(searcher.finish(plan, (*best, total)))
    return results


def shard(snapshot: Snapshot, count: int) -> list[range]:
    """At most `count` runs of segments, of about equal size."""
    edges = np.array([*snapshot.bases, snapshot.num_rows])
    ideal = np.linspace(0, snapshot.num_rows, count + 1)
    cuts = sorted({int(abs(edges - each).argmin()) for each in ideal})
    return [range(start, end) for start, end in pairwise(cuts)] or [range(0)]


def rank_shard(
    location: Path, identity: str, ranker: Ranker, segments: range, jobs: list[Job]
) -> list[tuple[bytes, bytes]]:
    """Each job's best scores and doc_nums in some segments. Runs on a worker.

    They go back as bytes, which Dask sends faster than many small arrays.
    """
    searcher = _open(location, identity)
    found = []
    engine, columns = searcher.engine, searcher.bound(ranker).columns
    for query, once, depth, sort in jobs:
        program = engine.compile(query, ranker, columns, once)
        keys = None if sort is None else engine.columns.sort_keys(sort)
        scores, doc_nums, _ = engine.runner.top(program, depth, keys, segments=segments)
        found.append((scores.tobytes(), doc_nums.tobytes()))
    return found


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
