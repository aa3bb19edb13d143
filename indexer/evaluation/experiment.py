"""Evaluate rankers on an index, or runs that were made elsewhere."""

import os
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from indexer.api.index import Index
from indexer.errors import OptionError
from indexer.evaluation import retrieval
from indexer.evaluation.alignment import align, judged_ids, without_own_ids
from indexer.evaluation.input_table import TableLike
from indexer.evaluation.measures import Grades, parse_measures
from indexer.evaluation.outcome import Evaluation
from indexer.evaluation.qrels import read_qrels
from indexer.evaluation.retrieval import DEPTH, Systems
from indexer.evaluation.runs import Run, read_run
from indexer.evaluation.tabulated import count_note
from indexer.evaluation.topics import read_topics


def evaluate(
    index: Index,
    queries: TableLike,
    qrels: TableLike | None = None,
    rankers: Systems = None,
    *,
    measures: str | Iterable[str] | None = None,
    depth: int | None = None,
    level: int = 1,
    cluster: str | None = None,
    **options: Any,
) -> Evaluation:
    """Search for each judged query with each ranker, and score the hits.

    queries, qrels: what `read_topics` and `read_qrels` take. With no qrels, `overlap_qrels`.
    rankers: names, `Ranker`s and `Run`s, or a mapping from labels to them; the baseline first.
    depth: hits per query; 1,000, or the deepest cutoff among the measures.
    level: the lowest grade that counts as relevant. nDCG uses the grades themselves.
    cluster: search on this Dask scheduler's workers, and measure no latency.
    options: for `search`. `syntax` and `correct` are False unless given.
    """
    parsed_measures = parse_measures(measures)
    systems = retrieval.name_systems(index, rankers)
    retrieval.check_depth(depth)
    deepest = depth or max(DEPTH, *(measure.cutoff or 0 for measure in parsed_measures))
    topics = read_topics(queries)
    judged = align(index, topics, qrels)
    notes = judged.notes
    # With no judgments, the runs are what is wanted, and so they have every query.
    texts = topics if qrels is None else judged.queries
    wanted = deepest + 1 if judged.beir else deepest  # BEIR's rule may take one hit out.
    runs = []
    if cluster is None:
        retrieval.warm_up(index, texts, **options)
    for name, system in systems.items():
        if isinstance(system, Run):
            run = _with_qrels_ids(read_run(system, name), judged.grades, depth and wanted, notes)
        elif cluster is None:
            run = retrieval.timed_run(index, texts, name, system, wanted, **options)
        else:
            hits = retrieval.retrieve(index, texts, system, wanted, cluster=cluster, **options)
            run = Run(name, hits)
        if judged.beir:
            run = without_own_ids(
                run, judged.grades, depth if isinstance(system, Run) else deepest, notes
            )
        runs.append(run)
    notes += _notes_on_zeros(runs, judged.grades, level)
    return Evaluation(runs, judged.grades, parsed_measures, level=level, queries=texts, notes=notes)


def evaluate_runs(
    runs: TableLike,
    qrels: TableLike,
    *,
    measures: str | Iterable[str] | None = None,
    depth: int | None = None,
    level: int = 1,
) -> Evaluation:
    """Score a run, or a list of them, with no index.

    Every judged query counts, as under `trec_eval -c`; `depth` and `level` are its -M and -l.
    """
    parsed_measures = parse_measures(measures)
    qrels = read_qrels(qrels)
    retrieval.check_depth(depth)
    if qrels.key != "doc_id":
        raise OptionError(
            f"These qrels name documents by {qrels.key}, so an index is needed to match them "
            "with a run. Give the index and the queries too."
        )
    sources = list(runs) if isinstance(runs, list | tuple) else [runs]
    given = list(map(read_run, sources))
    notes = list(qrels.notes)
    names = [run.name for run in given]
    adopted = []
    for number, (run, source) in enumerate(zip(given, sources, strict=True), 1):
        if names.count(run.name) > 1:
            is_path = isinstance(source, str | os.PathLike)
            run = read_run(run, str(source) if is_path else f"{run.name} {number}")
        run = _with_qrels_ids(run, qrels, depth and depth + qrels.beir, notes)
        adopted.append(without_own_ids(run, qrels, depth, notes) if qrels.beir else run)
    if not adopted:
        raise OptionError("There is no run to evaluate. Name a file.")
    notes += _notes_on_zeros(adopted, qrels, level)
    return Evaluation(adopted, qrels, parsed_measures, level=level, queries={}, notes=notes)


def _with_qrels_ids(run: Run, grades: Grades, depth: int | None, notes: list[str]) -> Run:
    """A run from elsewhere, cut to `depth`, under the qrels' query ids. Adds to `notes`."""
    qrels_id_of = judged_ids(run.rankings, grades)
    if not qrels_id_of:
        raise OptionError(
            f"No query of {run.name} has judgments: it has ids like {_first(run.rankings)!r}, and "
            f"the qrels like {_first(grades)!r}. Check that the two belong together."
        )
    rankings = {
        qrels_id: dict(islice(run.rankings[query_id].items(), depth))
        for query_id, qrels_id in qrels_id_of.items()
    }
    unjudged = [query_id for query_id in run.rankings if query_id not in qrels_id_of]
    notes += count_note(f"Queries of {run.name} with no judgments, left out", unjudged)
    if all(ranking.keys().isdisjoint(grades[q]) for q, ranking in rankings.items()):
        query_id = _first(rankings)
        notes.append(
            f"No document of {run.name} is judged: it has ids like "
            f"{_first(rankings[query_id])!r}, and the qrels like {_first(grades[query_id])!r}."
        )
    return Run(run.name, rankings, run.seconds)


def _first(names: Collection[str]) -> str:
    return next(iter(names), "")


def _notes_on_zeros(runs: list[Run], grades: Grades, level: int) -> list[str]:
    """Notes on the queries that could score nothing."""
    hopeless = [q for q, each in grades.items() if max(each.values(), default=0) < level]
    notes = count_note("Queries with no relevant document, counted as 0", hopeless)
    by_misses: dict[tuple[str, ...], list[str]] = {}
    for run in runs:
        misses = tuple(query_id for query_id in grades if not run.rankings.get(query_id))
        by_misses.setdefault(misses, []).append(run.name)
    for misses, names in by_misses.items():
        notes += count_note(f"Queries with no hits from {', '.join(names)}, counted as 0", misses)
    return notes
