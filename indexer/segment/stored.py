"""Stored documents.

A hit shows a few lines of a document that may be a whole book. So a text that is long, or has
sections, is stored apart as passages, and the lists that grow with it as its outline. What is left
is the document's head, where all of those are null.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import orjson

from indexer.schema import MAIN_FIELD, Document
from indexer.segment.blocks import BlockReader
from indexer.storage.arrays import ArrayFile

OUTLINE_FIELDS = ("headings", "sections", "outlinks")


class StoredPassage(NamedTuple):
    """A stretch of a text that lies within one section."""

    start: int  # in characters
    section_start: int
    heading: str
    anchor: str  # empty before the first section
    text: str


def take_apart(document: Document) -> tuple[Document, Document]:
    """The head and the outline."""
    outline = {name: document[name] for name in OUTLINE_FIELDS if name in document}
    return document | dict.fromkeys((MAIN_FIELD, *outline)), outline


def is_head(document: Document) -> bool:
    return document.get(MAIN_FIELD, "") is None


class StoredReader:
    def __init__(self, file: ArrayFile) -> None:
        self._file = file
        self._heads = BlockReader(file, "stored")

    @cached_property
    def _passages(self) -> BlockReader:
        return BlockReader(self._file, "passages")

    @cached_property
    def _outlines(self) -> BlockReader:
        return BlockReader(self._file, "outlines")

    @cached_property
    def _owners(self) -> tuple[memoryview, memoryview]:
        """The row of each passage, and that of each outline."""
        return self._file["passage.doc_nums"].data, self._file["outline.doc_nums"].data

    def head(self, doc_num: int) -> Document:
        """The whole document, unless it was taken apart."""
        head: Document = orjson.loads(self._heads.line(doc_num))
        return head

    def heads(self, doc_nums: Iterable[int]) -> Iterator[Document]:
        return map(orjson.loads, self._heads.lines_at(doc_nums))

    def passage(self, number: int) -> StoredPassage:
        return StoredPassage(*orjson.loads(self._passages.line(number)))

    def without_text(self, doc_num: int) -> Document:
        """The head with its outline."""
        head = self.head(doc_num)
        if not is_head(head):
            return head
        outline: Document = orjson.loads(self._outlines.line(bisect_left(self._owners[1], doc_num)))
        return head | outline

    def document(self, doc_num: int) -> Document:
        document = self.without_text(doc_num)
        if is_head(document):
            first, end = (bisect_left(self._owners[0], at) for at in (doc_num, doc_num + 1))
            lines = islice(self._passages.lines(first), end - first)
            document[MAIN_FIELD] = "".join([orjson.loads(line)[-1] for line in lines])
        return document

    def line(self, doc_num: int) -> bytes:
        """The whole document's JSON."""
        line = self._heads.line(doc_num)
        return orjson.dumps(self.document(doc_num)) if is_head(orjson.loads(line)) else line

    def lines(self) -> Iterator[bytes]:
        apart = set(self._owners[1]) if "outlines" in self._file else ()
        for doc_num, line in enumerate(self._heads.lines()):
            yield self.line(doc_num) if doc_num in apart else line
