"""Build segments and rank queries on the workers of a Dask scheduler."""

from indexer.cluster.building import reader_on
from indexer.cluster.searching import run_on

__all__ = ["reader_on", "run_on"]
