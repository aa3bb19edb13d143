"""Measure rankers against relevance judgments, compare them, and fit their settings."""

from indexer.evaluation.experiment import evaluate, evaluate_runs
from indexer.evaluation.outcome import Evaluation
from indexer.evaluation.pooling import pool, write_pool
from indexer.evaluation.proxy import overlap_qrels
from indexer.evaluation.qrels import Qrels, read_qrels
from indexer.evaluation.runs import Run, read_run
from indexer.evaluation.topics import Topics, read_topics
from indexer.evaluation.tuning import Fit, Sweep, fit, sweep

__all__ = [
    "Evaluation",
    "Fit",
    "Qrels",
    "Run",
    "Sweep",
    "Topics",
    "evaluate",
    "evaluate_runs",
    "fit",
    "overlap_qrels",
    "pool",
    "read_qrels",
    "read_run",
    "read_topics",
    "sweep",
    "write_pool",
]
