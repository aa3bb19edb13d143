"""The error that a crawl shows to its user."""


class CrawlError(Exception):
    """The crawl cannot start or go on; the message says why, and what to do."""
