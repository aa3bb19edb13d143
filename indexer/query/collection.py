"""What a rewrite may ask about the documents that are to be searched."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from indexer.analysis import Analyzer
from indexer.query.tree import Query
from indexer.schema import Kind


class Lexicon(Protocol):
    """The words as they are written: folded, but not stemmed."""

    def count(self, word: str) -> int: ...
    def starting_with(self, prefix: str, most: int | None = None) -> list[str]: ...
    def neighbours(self, word: str, edits: int) -> dict[str, int]: ...


class Collection(Protocol):
    """Of the live documents."""

    @property
    def analyzer(self) -> Analyzer: ...
    @property
    def num_docs(self) -> int: ...
    @property
    def lexicon(self) -> Lexicon: ...
    def fields(self) -> Mapping[str, Kind]: ...
    def doc_freqs(self, terms: Sequence[str], field: str | None = None) -> Sequence[int]: ...
    def count(self, query: Query) -> int: ...
