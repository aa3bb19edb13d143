"""Gather several rankers' best hits into one sheet, to be judged."""

import os
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from indexer.api.index import Index
from indexer.evaluation import retrieval
from indexer.evaluation.alignment import align
from indexer.evaluation.input_table import NEEDS_GUARD, TableLike
from indexer.evaluation.retrieval import Systems
from indexer.evaluation.runs import Run
from indexer.evaluation.topics import read_topics

EXCERPT_LENGTH = 400
COLUMNS = ["query_id", "query", "doc_id", "relevance", "title", "url", "excerpt"]


def pool(
    index: Index,
    queries: TableLike,
    rankers: Systems = None,
    *,
    qrels: TableLike | None = None,
    depth: int = 10,
    **options: Any,
) -> pd.DataFrame:
    """A row for each query and document in any ranker's top `depth`, with `relevance` empty.

    Filled in, it serves as qrels. Rows go by doc_id, so that they give away no ranker's order.
    Judgments that `qrels` already holds are carried over.
    """
    topics = read_topics(queries)
    pooled: dict[str, dict[str, int | None]] = {query_id: {} for query_id in topics}
    if qrels is not None:
        judged = align(index, topics, qrels)
        by_text = {text: judged.grades[query_id] for query_id, text in judged.queries.items()}
        pooled = {query_id: dict(by_text.get(text, {})) for query_id, text in topics.items()}
    for system in retrieval.name_systems(index, rankers).values():
        if not isinstance(system, Run):
            system = Run("", retrieval.retrieve(index, topics, system, depth, **options))
        for query_id, grades in pooled.items():
            for doc_id in islice(system.rankings.get(query_id, ()), depth):
                grades.setdefault(doc_id, None)
    rows = [
        (query_id, topics[query_id], doc_id, grades[doc_id], *_title_url_excerpt(index, doc_id))
        for query_id, grades in pooled.items()
        for doc_id in sorted(grades)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"relevance": "Int64"})


def _title_url_excerpt(index: Index, doc_id: str) -> tuple[str, str, str]:
    document = index.document(doc_id) if doc_id in index else {}
    title, url, text = (document.get(field) or "" for field in ("title", "url", "text"))
    return title, url, " ".join(text.removeprefix(title)[:EXCERPT_LENGTH].split())


def write_pool(sheet: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a pool as CSV that is safe to open in a spreadsheet.

    The file must be new, since an old one may hold hours of judging.
    """

    def guarded(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and NEEDS_GUARD.match(cell) else cell

    separator = "\t" if Path(path).suffix.lower() == ".tsv" else ","
    cells = sheet.astype(object).map(guarded).astype({"relevance": "Int64"})
    cells.to_csv(path, sep=separator, index=False, mode="x", encoding="utf-8-sig")
