"""The sections of a segment's documents: where they lie, and what they are called."""

from bisect import bisect_left
from functools import cached_property
from itertools import groupby
from operator import attrgetter

import numpy as np
import orjson

from indexer.analysis.names import exact_key, name_key, section_names
from indexer.schema import Document, address_of
from indexer.segment.links import link_key
from indexer.segment.passages import heading_size, headings_among, is_list_of_links, is_listing
from indexer.segment.stored import StoredPassage
from indexer.storage.arrays import (
    ArrayFile,
    Ints,
    Mask,
    NamedArrays,
    frozen,
    narrow,
    starts_of,
)


class SectionWriter:
    """The text is indexed in pieces, so that the inverter tells the position of each cut."""

    def __init__(self) -> None:
        self.lines: list[bytes] = []  # of the passages, until they are taken
        self._num_cuts = 0
        self._passages: list[tuple[int, int]] = []  # doc_num, cut (from 1; 0 is the text's start)
        self._sections: list[tuple[int, int, int, bool]] = []  # see `arrays`
        self._names: list[tuple[int, int, int, bool]] = []  # key, exact key, section, is full

    def add(self, doc_num: int, document: Document, passages: list[StoredPassage]) -> list[str]:
        """Returns the pieces of the text."""
        pieces: list[str] = []
        url, all_links = address_of(document), is_list_of_links(document)

        def next_cut() -> int:
            return self._num_cuts + len(pieces) if pieces else 0

        for _, group in groupby(passages, attrgetter("section_start")):
            first, *rest = own = list(group)
            size, start = heading_size(first), len(self._passages)
            self._passages.append((doc_num, next_cut()))
            pieces += [first.text[:size]] if size else []
            self._add_section(own, start, next_cut(), url, all_links)
            pieces.append(first.text[size:])
            for passage in rest:
                self._passages.append((doc_num, next_cut()))
                pieces.append(passage.text)
        self.lines += [orjson.dumps(tuple(passage)) for passage in passages]
        self._num_cuts += len(pieces) - 1
        return pieces

    def _add_section(
        self, passages: list[StoredPassage], start: int, body_cut: int, url: str, listing: bool
    ) -> None:
        _, _, heading, anchor, _ = passages[0]
        names = section_names(heading, anchor)
        if anchor.startswith("page="):  # A PDF's page has its headings among its lines.
            lines = "".join(passage.text for passage in passages).splitlines()
            listing = is_listing(lines)
            names = ({} if listing else dict(sorted(headings_among(lines)))) | names
        for name, is_full in names.items():
            if key := name_key(name):
                self._names.append((key, exact_key(name), len(self._sections), is_full))
        self._sections.append((start, body_cut, link_key(f"{url}#{anchor}"), listing))

    def arrays(self) -> NamedArrays:
        tables = {
            "passage": (self._passages, ("doc_nums", "cuts")),
            "section": (self._sections, ("passages", "body_cuts", "links", "is_listing")),
            "name": (sorted(self._names), ("keys", "exact_keys", "sections", "is_full")),
        }
        arrays = {
            f"{table}.{column}": narrow(values)
            for table, (rows, columns) in tables.items()
            for column, values in zip(
                columns, np.array(rows, np.int64).reshape(-1, len(columns)).T, strict=True
            )
        }
        return arrays | {"outline.doc_nums": np.unique(arrays["passage.doc_nums"])}


class Sections:
    """Only a document that was cut into passages has any. Its first starts where its text does."""

    def __init__(self, file: ArrayFile) -> None:
        self._file = file
        cuts = np.concatenate([[0], file["cuts"]])
        self.passage_positions = frozen(cuts[file["passage.cuts"]], np.int64)
        owners = file["passage.doc_nums"]
        self.first_passages = np.append(file["section.passages"], len(owners)).astype(np.int64)
        self.doc_nums = frozen(owners[self.first_passages[:-1]], np.int64)
        # These three end with a section that stands for the whole of a text that has none.
        self.positions = np.append(self.passage_positions[self.first_passages[:-1]], 0)
        self.body_positions = np.append(cuts[file["section.body_cuts"]], 0)
        self.is_listing = np.append(file["section.is_listing"], 0).astype(bool)

    @property
    def divided(self) -> Ints:
        """The rows with more than one section; they may repeat."""
        return self.doc_nums[np.flatnonzero(self.doc_nums[1:] == self.doc_nums[:-1])]

    def of(self, doc_num: int) -> range:
        doc_nums = self.doc_nums.data
        return range(bisect_left(doc_nums, doc_num), bisect_left(doc_nums, doc_num + 1))

    def of_rows(self, rows: Ints) -> tuple[Ints, Ints]:
        """Where each row's sections begin and the last row's end, and their numbers end to end."""
        firsts = self.doc_nums.searchsorted(rows)
        counts = self.doc_nums.searchsorted(rows, "right") - firsts
        firsts[counts == 0], counts = len(self.doc_nums), np.maximum(counts, 1)
        edges = starts_of(counts)
        return edges, np.arange(edges[-1]) + (firsts - edges[:-1]).repeat(counts)

    @cached_property
    def link_keys(self) -> Ints:
        return np.append(self._file["section.links"].astype(np.int64), -1)

    @cached_property
    def _names(self) -> list[Ints]:
        columns = "keys", "exact_keys", "sections", "is_full"
        return [self._file[f"name.{column}"].astype(np.int64) for column in columns]

    def by_name(self) -> Ints:
        """As `Segment.titles`, for the names of sections."""
        keys, _, sections, _ = self._names
        return keys << 31 | self.doc_nums[sections] << 1

    def named(self, name: str) -> tuple[Ints, Ints, Mask]:
        """The sections that are called so; whether in full; and whether exactly as it is typed."""
        keys, exact_keys, sections, is_full = self._names
        key = name_key(name)
        found = slice(bisect_left(keys.data, key), bisect_left(keys.data, key + 1))
        return sections[found], is_full[found], exact_keys[found] == exact_key(name)
