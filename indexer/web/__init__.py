"""The search page and the JSON API: a thin shell over `indexer.Index`."""

from indexer.web.app import create_app
from indexer.web.common.access import Access

__all__ = ["Access", "create_app"]
