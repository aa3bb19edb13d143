"""Which version of a document is the live one: the rule of `-O`, of builds and of compaction.

Versions are met in the order of their files' names, and then of their lines.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

Timestamp = str | float | None  # ISO 8601, or seconds since 1970


def supersedes(later: Timestamp, earlier: Timestamp) -> bool:
    """Whether the version that is met later replaces the earlier, given the `fetched_at` of each.

    It does, unless both have a time and the later version's is the older.
    """
    return not later or not earlier or instant(later) >= instant(earlier)


def is_tombstone(record: Mapping[str, Any]) -> bool:
    return record.get("deleted") is True


def instant(timestamp: str | float) -> datetime:
    """The moment in UTC, which is also what a time without a zone is taken to be."""
    if not isinstance(timestamp, str):
        return datetime.fromtimestamp(timestamp, UTC)
    moment = datetime.fromisoformat(timestamp.strip())
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
