"""What a server must know of an index's commit, beyond what the Python API tells."""

import indexer
from indexer.index.commit import Settings
from indexer.index.sources import RECORDS

LONG_DOCUMENT = 20_000  # terms


def has_records(index: indexer.Index) -> bool:
    """Whether it was built from dicts or a DataFrame, which a build from files would drop."""
    return any(RECORDS in segment.arrays["origins"] for segment in index._snapshot.segments)


def settings(index: indexer.Index) -> Settings:
    return index._snapshot.commit.settings


def is_quick(index: indexer.Index) -> bool:
    """Whether no search has a query to embed, or a long document to take a snippet from."""
    snapshot = index._snapshot
    longest = int(snapshot.lengths(None)[snapshot.live].max(initial=0))
    return snapshot.commit.settings.model is None and longest <= LONG_DOCUMENT
