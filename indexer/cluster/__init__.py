"""Build segments and rank queries on the workers of a Dask scheduler."""

from indexer.cluster.building import feeder_on
from indexer.cluster.searching import search_on

__all__ = ["feeder_on", "search_on"]
