"""What grades are kept under: a search as one query, and a document's identity."""

import re
from collections.abc import Mapping
from typing import Any

from xxhash import xxh3_64_hexdigest

from indexer.display import is_link
from indexer.ingest import Document
from indexer.query.lexer import QUOTES

_QUOTE = re.compile(f"[{QUOTES}]")


def topic(query: str, wanted: Mapping[str, Any]) -> str:
    """The query with its filters, for `indexer eval` to run as the page did.

    The filters go first, since only the last word of a query is completed.
    """
    if wanted and "OR" in query.split():  # It would part the filters from what follows it.
        query = f"({query})"
    conditions = [_condition(field.replace(" ", "_"), value) for field, value in wanted.items()]
    return " ".join([*conditions, *query.split()])


def _condition(field: str, value: Any) -> str:
    if isinstance(value, tuple):
        return f"{field}:[{value[0] or '*'} TO {value[1] or '*'}]"
    either = " OR ".join(f'{field}:"{_QUOTE.sub(" ", each)}"' for each in value)
    return f"({either})" if len(value) > 1 else either


def mark(document: Document) -> str:
    """Tells a document from one that has its doc_id, such as "1", in another collection."""
    url = document.get("url") or ""
    known_by = url if is_link(url) else document.get("title") or ""
    return xxh3_64_hexdigest(known_by.encode(errors="replace"))
