"""The search page and the JSON API: a thin shell over `indexer.Index`."""

from indexer.web.access import Access
from indexer.web.app import create_app

__all__ = ["Access", "create_app"]
