"""The search page and the JSON API: a thin shell over `indexer.Index`."""

from indexer.web.app import create_app
from indexer.web.common.access import Access
from indexer.web.common.brand import Brand

__all__ = ["Access", "Brand", "create_app"]
