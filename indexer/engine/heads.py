"""The heads of one search's hits: their stored fields, less what grows with a long text."""

from collections.abc import Iterable

from indexer.index.snapshot import Snapshot
from indexer.results.details import shown
from indexer.schema import Document


class Heads(dict[int, Document]):
    """By doc_num. Each is read once, since a ranker's stages and the hits ask for the same ones."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __missing__(self, doc_num: int) -> Document:
        self.read([doc_num])
        return self[doc_num]

    def read(self, doc_nums: Iterable[int]) -> None:
        snapshot = self._snapshot
        for number, own, rows in snapshot.by_segment([n for n in doc_nums if n not in self]):
            heads = snapshot.segments[number].stored.heads(rows)
            self.update(zip(own, map(shown, heads), strict=True))
