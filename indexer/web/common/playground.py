"""Keep each visitor's uploads private, bounded and in memory."""

import re
import secrets
import threading
import time
from dataclasses import dataclass, field

import orjson
from fastapi import HTTPException

import indexer
from indexer.ingest import Document
from indexer.web.common.uploads import Outcome, earlier_versions, find_copy

MAX_DOCUMENTS = 20  # of one visitor
MAX_BYTES = 2 * 2**20  # of text, in all of them
MAX_VISITORS = 100
MAX_OVERLAYS = 8  # Each has word tables as large as the shared index's.
IDLE_SECONDS = 3600


def key_from(cookie: str) -> str:
    """The key that a visitor was given, or else a new one."""
    return cookie if re.fullmatch(r"[\w-]{32}", cookie, re.ASCII) else secrets.token_urlsafe(24)


@dataclass(eq=False)
class Visitor:
    key: str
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

    def add(self, document: Document, shared: indexer.Index) -> Outcome:
        with self.lock:
            if copy := find_copy(self.index(shared), document):
                return Outcome("skipped", copy)
            earlier = earlier_versions(self.documents.values(), document)
            documents = {key: each for key, each in self.documents.items() if key not in earlier}
            documents[document["doc_id"]] = document
            if len(documents) > MAX_DOCUMENTS or len(orjson.dumps(documents)) > MAX_BYTES:
                raise HTTPException(
                    413,
                    f"The playground holds {MAX_DOCUMENTS} documents and {MAX_BYTES >> 20} MB of "
                    "text for each visitor. Delete one, or upload a shorter file.",
                )
            self.documents = documents
            self.overlay = None
            return Outcome("replaced" if earlier else "added", document["doc_id"])

    def delete(self, doc_id: str) -> None:
        with self.lock:
            self.documents = {key: each for key, each in self.documents.items() if key != doc_id}
            self.overlay = None


class Playground:
    def __init__(self) -> None:
        self._visitors: dict[str, Visitor] = {}  # the least recently seen first
        self._lock = threading.RLock()

    def find(self, key: str) -> Visitor | None:
        with self._lock:
            self._forget()
            return self.admit(key) if key in self._visitors else None

    def admit(self, key: str) -> Visitor:
        """The visitor with this key, who is created if need be, and marked as just seen."""
        with self._lock:
            visitor = self._visitors.pop(key, Visitor(key))
            self._visitors[key] = visitor
            visitor.last_seen = time.monotonic()
            self._forget()
            return visitor

    def _forget(self) -> None:
        """Drop idle visitors, and the overlays of all but the latest few."""
        oldest = time.monotonic() - IDLE_SECONDS
        kept = [each for each in self._visitors.values() if each.last_seen > oldest][-MAX_VISITORS:]
        self._visitors = {visitor.key: visitor for visitor in kept}
        for visitor in kept[:-MAX_OVERLAYS]:
            visitor.overlay = None
