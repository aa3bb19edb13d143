"""Keep each visitor's uploads private, bounded and in memory."""

import secrets
import threading
import time
from dataclasses import dataclass, field

import orjson
from fastapi import HTTPException

import indexer
from indexer.ingest import Document
from indexer.web.common.uploads import find_copy

MAX_DOCUMENTS = 20  # of one visitor
MAX_BYTES = 2 * 2**20  # of text, in all of them
MAX_VISITORS = 100
MAX_OVERLAYS = 8  # Each has word tables as large as the shared index's.
IDLE_SECONDS = 3600


@dataclass(eq=False)
class Visitor:
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    documents: dict[str, Document] = field(default_factory=dict)
    last_seen: float = field(default_factory=time.monotonic)
    # The shared commit's identity, and that commit with the documents added in memory.
    overlay: tuple[str, indexer.Index] | None = None
    lock: threading.RLock = field(default_factory=threading.RLock)

    def index(self, shared: indexer.Index) -> indexer.Index:
        """One index of the shared documents and the visitor's own, so that scores compare."""
        identity = shared.commit_id
        with self.lock:
            if not self.documents:
                return shared
            overlay = self.overlay
            if overlay is None or overlay[0] != identity:
                overlay = identity, shared.copy()
                overlay[1].add(list(self.documents.values()))
                self.overlay = overlay
            return overlay[1]

    def add(self, document: Document, shared: indexer.Index) -> str | None:
        """Returns the doc_id of a copy that is already there, or else adds the document."""
        with self.lock:
            if copy := find_copy(self.index(shared), document):
                return copy
            documents = self.documents | {document["doc_id"]: document}
            if len(documents) > MAX_DOCUMENTS or len(orjson.dumps(documents)) > MAX_BYTES:
                raise HTTPException(
                    413,
                    f"The playground holds {MAX_DOCUMENTS} documents and {MAX_BYTES >> 20} MB of "
                    "text for each visitor. Delete one, or upload a shorter file.",
                )
            self.documents, self.overlay = documents, None
            return None

    def delete(self, doc_id: str) -> None:
        with self.lock:
            self.documents = {key: each for key, each in self.documents.items() if key != doc_id}
            self.overlay = None


class Playground:
    def __init__(self) -> None:
        self._visitors: dict[str, Visitor] = {}  # the least recently seen first
        self._lock = threading.Lock()

    def find(self, key: str) -> Visitor | None:
        with self._lock:
            self._forget()
            visitor = self._visitors.get(key)
        if visitor:
            self.keep(visitor)
        return visitor

    def keep(self, visitor: Visitor) -> None:
        with self._lock:
            visitor.last_seen = time.monotonic()
            self._visitors.pop(visitor.key, None)
            self._visitors[visitor.key] = visitor
            self._forget()

    def _forget(self) -> None:
        oldest = time.monotonic() - IDLE_SECONDS
        kept = [each for each in self._visitors.values() if each.last_seen > oldest][-MAX_VISITORS:]
        self._visitors = {visitor.key: visitor for visitor in kept}
        for visitor in kept[:-MAX_OVERLAYS]:
            visitor.overlay = None
