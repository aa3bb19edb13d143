"""Everything a segment keeps of its documents, apart from postings and stored text."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import orjson

from indexer.analysis.names import title_keys
from indexer.errors import SourceError
from indexer.schema import MAIN_FIELD, MAX_FIELDS, UNARCHIVED_FIELDS, Document, Kind
from indexer.segment.column import PROSE_FROM, ColumnWriter, leaves
from indexer.segment.inverter import COPY, GOES_ON, HIDDEN
from indexer.segment.links import LinkWriter
from indexer.segment.passages import LONG_TEXT, passages_of
from indexer.segment.sections import SectionWriter
from indexer.segment.stored import OUTLINE_FIELDS, take_apart
from indexer.storage.arrays import Ints, Mask, NamedArrays, narrow
from indexer.storage.strings import hashes, pack_strings

_OPENING = 40  # characters; a value whose first so many are in the text may be a copy
_SENTENCE = re.compile(r".*?[.!?]\s+|.+", re.DOTALL)


class FieldTexts(NamedTuple):
    """What is to be searched in one field of some documents."""

    field: str
    doc_nums: Ints
    values: list[str]
    flags: Ints  # see `inverter`


class DocValuesWriter:
    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self._kinds = kinds
        self._ids, self._id_sizes, self._id_hashes = bytearray(), array("I"), array("I")
        self._origins = array("q")
        self._title_keys: list[Ints] = [np.zeros((2, 0), np.uint32)]
        self._tombstones: list[int] = []
        self._unarchived: list[int] = []
        self._columns: dict[str, ColumnWriter] = {}
        self._links = LinkWriter()
        self._sections = SectionWriter()
        self._heads: dict[int, bytes] = {}
        self._outlines: list[bytes] = []

    def __len__(self) -> int:
        return len(self._origins)

    def add(self, documents: list[Document], origins: list[int]) -> list[FieldTexts]:
        """Take documents in, and return what is to be searched in them, the main field first."""
        first, ids = len(self), list(map(str.encode, map(itemgetter("doc_id"), documents)))
        self._ids += b"".join(ids)
        self._id_sizes.extend(map(len, ids))
        self._id_hashes.frombytes(hashes(ids).tobytes())
        self._origins.extend(origins)
        names: set[str] = set().union(*documents)
        if "deleted" in names:
            deleted = [document.get("deleted") is True for document in documents]
            self._tombstones += (first + np.flatnonzero(deleted)).tolist()
            documents = [{} if gone else d for d, gone in zip(documents, deleted, strict=True)]
        if len(names) > MAX_FIELDS:
            raise _too_many_fields(max(names))

        titles = [document.get("title") or "" for document in documents]
        self._title_keys.append(np.array(title_keys(titles), np.uint32))
        for doc_num, document in enumerate(documents if names & set(OUTLINE_FIELDS) else (), first):
            self._links.add(doc_num, document)
        hidden = np.zeros(len(documents), bool)
        if "noarchive" in names:
            hidden[:] = [bool(document.get("noarchive")) for document in documents]
            self._unarchived += (first + np.flatnonzero(hidden)).tolist()
        found = []
        for name in sorted(names, key=lambda name: (name != MAIN_FIELD, name)):
            concealed = hidden if name in UNARCHIVED_FIELDS else np.zeros_like(hidden)
            for texts in self._add_field(name, documents, first, concealed):
                if name == MAIN_FIELD:
                    texts = self._in_pieces(texts, documents, first, "sections" in names)
                elif name != "title":
                    texts = _with_copies_apart(texts, documents, first)
                found.append(texts)
        return found

    def take_lines(self, lines: list[bytes]) -> dict[str, list[bytes]]:
        """What to store of the documents added last, given each one's JSON."""
        for doc_num, head in self._heads.items():
            lines[doc_num - len(self)] = head
        taken = {"stored": lines, "passages": self._sections.lines, "outlines": self._outlines}
        self._heads, self._sections.lines, self._outlines = {}, [], []
        return taken

    def _add_field(
        self, name: str, documents: list[Document], first: int, hidden: Mask
    ) -> Iterator[FieldTexts]:
        if self._kinds.get(name) == "stored":
            return
        for field, (places, values) in _flatten(name, documents).items():
            kind, flags = self._kinds.get(field), HIDDEN * hidden[places]
            if kind == "stored":
                continue
            if kind == "prose":
                yield FieldTexts(field, first + places, list(map(str, values)), flags)
                continue
            if flags.any():  # A column's values come out as facets.
                concealed = [str(values[at]) for at in np.flatnonzero(flags)]
                yield FieldTexts(field, first + places[flags > 0], concealed, flags[flags > 0])
                places, values = (
                    places[flags == 0],
                    [values[at] for at in np.flatnonzero(flags == 0)],
                )
            doc_nums, texts = self._column(field).add(first + places, values)
            if texts:
                yield FieldTexts(field, doc_nums, texts, np.zeros(len(texts), np.int64))

    def _column(self, field: str) -> ColumnWriter:
        if field not in self._columns:
            if len(self._columns) >= MAX_FIELDS:
                raise _too_many_fields(field)
            self._columns[field] = ColumnWriter(field, self._kinds.get(field))
        return self._columns[field]

    def _in_pieces(
        self, texts: FieldTexts, documents: list[Document], first: int, have_sections: bool
    ) -> FieldTexts:
        """Cut up the texts that are stored as passages."""
        sizes = np.fromiter(map(len, texts.values), np.int64, len(texts.values))
        candidates = range(len(sizes)) if have_sections else np.flatnonzero(sizes > LONG_TEXT)
        pieces, counts, done = list[str](), np.ones(len(sizes), np.int64), 0
        for at in candidates:
            doc_num = int(texts.doc_nums[at])
            if passages := passages_of(document := documents[doc_num - first]):
                own = self._sections.add(doc_num, document, passages)
                head, outline = map(orjson.dumps, take_apart(document))
                self._heads[doc_num] = head
                self._outlines.append(outline)
                pieces += texts.values[done:at] + own
                counts[at], done = len(own), int(at) + 1
        return _cut_up(texts, pieces + texts.values[done:], counts) if done else texts

    def pack(self) -> tuple[NamedArrays, dict[str, Any]]:
        titles, leads = np.concatenate(self._title_keys, axis=1).astype(np.int64) << 31
        rows = np.arange(len(self)) << 1
        arrays = {  # `Segment.titles` tells their form.
            "titles": np.sort(np.append(titles | rows | 1, (leads | rows)[leads != titles])),
            **pack_strings("ids", self._ids, np.array(self._id_sizes)),
            "id_hashes": np.array(self._id_hashes, np.uint32),
            "origins": narrow(np.array(self._origins, np.int64)),
            "tombstones": np.array(self._tombstones, np.uint32),
            "unarchived": np.array(self._unarchived, np.uint32),
            **self._sections.arrays(),
            **self._links.arrays(),
        }
        columns = []
        for field, column in self._columns.items():
            if column_arrays := column.arrays(field, len(self)):
                arrays |= column_arrays
                columns.append(field)
        return arrays, {"num_rows": len(self), "columns": columns}


def _flatten(name: str, documents: list[Document]) -> dict[str, tuple[Ints, list[Any]]]:
    """For the field and each one inside it: its plain values, and the place of each's document."""
    values = list(map(dict.get, documents, repeat(name)))
    if {str, int, float, bool}.issuperset(map(type, values)):
        return {name: (np.arange(len(values)), values)}
    found: dict[str, tuple[list[int], list[Any]]] = defaultdict(lambda: ([], []))
    for place, value in enumerate(values):
        for field, leaf in leaves(name, value) if value is not None else ():
            found[field][0].append(place)
            found[field][1].append(leaf)
    return {field: (np.array(places), own) for field, (places, own) in found.items()}


def _cut_up(texts: FieldTexts, pieces: list[str], counts: Ints) -> FieldTexts:
    """The same values, each in so many pieces."""
    flags = texts.flags.repeat(counts) | GOES_ON
    flags[np.cumsum(counts, dtype=np.int64) - 1] ^= GOES_ON
    return FieldTexts(texts.field, texts.doc_nums.repeat(counts), pieces, flags)


def _with_copies_apart(texts: FieldTexts, documents: list[Document], first: int) -> FieldTexts:
    """The sentences of a description that `text` has too are not to count twice."""
    if texts.field == "headings" or max(map(len, texts.values), default=0) < PROSE_FROM:
        return texts
    pieces, counts, copies = list[str](), list[int](), list[bool]()
    for doc_num, value in zip(texts.doc_nums.tolist(), texts.values, strict=True):
        text = documents[doc_num - first].get(MAIN_FIELD) or ""
        repeated = len(value) >= PROSE_FROM and value[:_OPENING] in text
        own = _SENTENCE.findall(value) if repeated else [value]
        # With a space on each side, a sentence is not taken for the end of a longer word.
        spaced = f" {' '.join(text.split())} " if repeated else ""
        copies += [repeated and f" {' '.join(piece.split())} " in spaced for piece in own]
        pieces += own
        counts.append(len(own))
    texts = _cut_up(texts, pieces, np.array(counts))
    return texts._replace(flags=texts.flags | COPY * np.array(copies))


def _too_many_fields(field: str) -> SourceError:
    return SourceError(
        f"The documents have more than {MAX_FIELDS} different fields, {field!r} among them. "
        "If an object's keys are data, put it under one field and declare that as `stored`."
    )
