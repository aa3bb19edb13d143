"""Build an inverted index and rank documents against it.

index = indexer.build("data/documents", "data/index")
for hit in index.search("poetry AND children"):
    print(hit.score, hit.title, hit.snippet)
"""

from importlib import import_module
from typing import Any

from indexer.analysis import Analyzer
from indexer.api.building import build, check, open
from indexer.api.index import Index
from indexer.api.inspection import Stats
from indexer.embedding import Embedding
from indexer.errors import (
    DamagedIndexError,
    IndexBusyError,
    IndexerError,
    MissingExtraError,
    NoIndexError,
    OptionError,
    QueryError,
    RemovalError,
    SourceError,
    UnknownDocumentError,
)
from indexer.index.changes import Changes
from indexer.index.edits import Edit
from indexer.query import Query
from indexer.rank import (
    BM25,
    BM25F,
    DPH,
    PL2,
    RANKERS,
    RM3,
    Auto,
    Boolean,
    Dense,
    QueryLikelihood,
    Ranker,
    Rerank,
    Similarity,
    Stage,
    TfIdf,
    TfIdfFields,
    TfIdfLength,
    make_ranker,
)
from indexer.results.explanation import Explanation
from indexer.results.hit import Hit
from indexer.results.passage import Passage
from indexer.results.results import Results
from indexer.schema import Field

__all__ = [
    "BM25",
    "BM25F",
    "DPH",
    "PL2",
    "RANKERS",
    "RM3",
    "Analyzer",
    "Auto",
    "Boolean",
    "Changes",
    "DamagedIndexError",
    "Dense",
    "Edit",
    "Embedding",
    "Explanation",
    "Field",
    "Hit",
    "Index",
    "IndexBusyError",
    "IndexerError",
    "MissingExtraError",
    "NoIndexError",
    "OptionError",
    "Passage",
    "Query",
    "QueryError",
    "QueryLikelihood",
    "Ranker",
    "RemovalError",
    "Rerank",
    "Results",
    "Similarity",
    "SourceError",
    "Stage",
    "Stats",
    "TfIdf",
    "TfIdfFields",
    "TfIdfLength",
    "UnknownDocumentError",
    "build",
    "check",
    "make_ranker",
    "open",
]


def __getattr__(name: str) -> Any:
    # Evaluation needs pandas and SciPy, which a search should not wait for.
    if name == "evaluate":
        return import_module("indexer.evaluation").evaluate
    raise AttributeError(f"module 'indexer' has no attribute {name!r}")
