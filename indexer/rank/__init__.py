"""Rankers, and the stages that refine a similarity's best documents."""

from indexer.rank.auto import Auto
from indexer.rank.names import RANKERS, make_ranker, saved_settings
from indexer.rank.rerank import Rerank
from indexer.rank.rm3 import RM3
from indexer.rank.stage import Stage
from indexer.rank.vectors_only import Dense
from indexer.scoring.bm25 import BM25, BM25F
from indexer.scoring.boolean import Boolean
from indexer.scoring.dirichlet import QueryLikelihood
from indexer.scoring.dph import DPH
from indexer.scoring.pl2 import PL2
from indexer.scoring.ranker import Ranker
from indexer.scoring.similarity import Similarity
from indexer.scoring.tfidf import TfIdf, TfIdfFields, TfIdfLength

__all__ = [
    "BM25",
    "BM25F",
    "DPH",
    "PL2",
    "RANKERS",
    "RM3",
    "Auto",
    "Boolean",
    "Dense",
    "QueryLikelihood",
    "Ranker",
    "Rerank",
    "Similarity",
    "Stage",
    "TfIdf",
    "TfIdfFields",
    "TfIdfLength",
    "make_ranker",
    "saved_settings",
]
