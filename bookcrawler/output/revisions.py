"""Bring the stored documents of a page up to date, writing only what has changed."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from bookcrawler.extraction import doc_id_of
from bookcrawler.frontier import Entry
from bookcrawler.frontier.pages import hash64
from bookcrawler.output.documents import LineWriter, timestamp
from bookcrawler.urls import without_secrets

Record = Mapping[str, Any]


def revise(writer: LineWriter, entry: Entry, documents: Sequence[Record]) -> dict[str, int]:
    """Replace a page's documents, on disk and then in `entry`. Return the count of each outcome."""
    old_urls = entry.documents.split()
    old = dict(zip(old_urls, entry.digests.split(), strict=False))
    new = {document["url"]: _digest(document) for document in documents}
    changed = [one for one in documents if old.get(one["url"]) != new[one["url"]]]
    withdrawn = [_tombstone(url) for url in old_urls if url not in new]
    for record in (*changed, *withdrawn):
        writer.append(record)
    if changed or withdrawn:
        writer.sync()
    entry.documents = " ".join(new)
    entry.digests = " ".join(new.values())
    entry.size = size_of(documents)
    entry.successors = None
    if not documents:
        entry.empty_fields = ""
    return {"stored": len(changed), "unchanged": len(new) - len(changed), "deleted": len(withdrawn)}


def size_of(documents: Sequence[Record]) -> int:
    return sum(len(document["text"]) for document in documents)


def _digest(document: Record) -> str:
    lasting = {name: value for name, value in document.items() if name != "fetched_at"}
    return f"{hash64(orjson.dumps(lasting, option=orjson.OPT_SORT_KEYS).decode()):x}"


def _tombstone(url: str) -> Record:
    shown = without_secrets(url)
    return {"doc_id": doc_id_of(url), "url": shown, "deleted": True, "fetched_at": timestamp()}
