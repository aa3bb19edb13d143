"""Decide which version of a document is the live one."""

from datetime import UTC, datetime

from indexer.ingest.source import Document


def supersedes(later: Document, earlier: Document) -> bool:
    """The later line wins, unless both have a `fetched_at` and its is the older."""
    new, old = later.get("fetched_at"), earlier.get("fetched_at")
    return not (new and old) or instant(new) >= instant(old)


def instant(timestamp: str) -> datetime:
    """An ISO 8601 timestamp in UTC, which is also what one without a zone is taken to be."""
    moment = datetime.fromisoformat(timestamp)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
