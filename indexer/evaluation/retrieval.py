"""Put a set of queries to an index, ranker by ranker."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from indexer.api.index import Index
from indexer.errors import OptionError
from indexer.evaluation.runs import Ranking, Run
from indexer.rank import Ranker, Stage, make_ranker
from indexer.rank.pipeline import Pipeline
from indexer.results.results import Results

System = str | Ranker | Run
Systems = System | Iterable[System] | Mapping[str, System] | None

DEPTH = 1000  # TREC's custom
BASELINES = ("bm25", "tfidf", "bm25f")
# Topics are natural language, and it is the ranking that is measured.
AS_WRITTEN: dict[str, Any] = {"syntax": False, "correct": False}
# Below this many documents, loading the compiled kernels takes longer than the whole job.
WORTH_COMPILING = 1000


def label(ranker: Ranker) -> str:
    """A ranker's name, with the parameters that are not at their defaults, as in bm25:k1=2."""
    usual = _defaults(ranker)
    changed: dict[str, Any] = {}
    for name, value in ranker.settings().items():
        if name != "name" and value != usual.get(name) and not callable(value):
            changed |= value if isinstance(value, Mapping) else {name: value}
    shown = (f"{k}={v:g}" if isinstance(v, float) else f"{k}={v}" for k, v in changed.items())
    return f"{ranker.name}:{','.join(shown)}" if changed else ranker.name


def _defaults(part: Ranker | Stage) -> dict[str, Any]:
    if isinstance(part, Pipeline):
        return _defaults(part.ranker) | _defaults(part.stage)
    return {each.name: each.default for each in fields(part)}


def name_systems(index: Index, rankers: Systems) -> dict[str, Ranker | Run]:
    """The rankers and runs by their labels. By default, BASELINES and the index's own ranker."""
    if isinstance(rankers, Mapping):
        systems = {str(name): _system(each) for name, each in rankers.items()}
    else:
        given: Iterable[System] | None = [rankers] if isinstance(rankers, System) else rankers
        given = [*BASELINES, index.ranker] if given is None else given
        systems = {}
        for each in map(_system, given):
            name = each.name if isinstance(each, Run) else label(each)
            if systems.setdefault(name, each) != each:
                raise OptionError(f"Two rankers or runs are called {name!r}. Rename one.")
    if not systems:
        raise OptionError("There is no ranker to evaluate. Name one, such as bm25.")
    return systems


def _system(given: System) -> Ranker | Run:
    return given if isinstance(given, Run) else make_ranker(given)


def check_depth(depth: int | None) -> None:
    if depth is not None and (not hasattr(depth, "__index__") or depth < 1):
        raise OptionError(f"depth must be a whole number, 1 or more, not {depth!r}.")


def retrieve(
    index: Index, queries: Mapping[str, str], ranker: Ranker, depth: int, **options: Any
) -> dict[str, Ranking]:
    check_depth(depth)
    answers = index.search_many(queries.values(), depth, ranker=ranker, **AS_WRITTEN | options)
    return dict(zip(queries, map(_ranking, answers), strict=True))


def warm_up(index: Index, queries: Mapping[str, str], **options: Any) -> None:
    """Do the work that all rankers share, which would otherwise be charged to the first."""
    if len(index) >= WORTH_COMPILING:
        index.warm_up()
    retrieve(index, queries, make_ranker("boolean"), 1, **options)


def timed_run(
    index: Index, queries: Mapping[str, str], name: str, ranker: Ranker, depth: int, **options: Any
) -> Run:
    """Search one query at a time, timing `search` but not the reading of its hits."""
    run = Run(name, {})
    options = {**AS_WRITTEN, **options, "ranker": ranker}
    index.search(next(iter(queries.values())), depth, **options)  # sets up the ranker's norms
    for query_id, text in queries.items():
        start = time.perf_counter()
        results = index.search(text, depth, **options)
        run.seconds[query_id] = time.perf_counter() - start
        run.rankings[query_id] = _ranking(results)
    return run


def _ranking(results: Results) -> Ranking:
    return {hit.doc_id: hit.score for hit in results}
