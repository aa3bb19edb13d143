"""The default ranker."""

from dataclasses import dataclass

from indexer.scoring.bm25 import BM25


@dataclass(frozen=True)
class Auto(BM25):
    name = "auto"
