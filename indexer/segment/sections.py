"""The sections of a segment's documents: where they lie, and what they are called."""

from bisect import bisect_left
from functools import cached_property

import numpy as np
import orjson

from indexer.analysis.names import exact_key, name_key, section_names
from indexer.segment.links import link_key
from indexer.segment.passages import heading_size
from indexer.segment.stored import StoredPassage
from indexer.storage.arrays import Array, ArrayFile, frozen, narrow


class SectionWriter:
    """The text is indexed in pieces, so that the inverter tells the position of each cut."""

    def __init__(self) -> None:
        self.lines: list[bytes] = []  # of the passages, until they are taken
        self._num_cuts = 0
        self._passages: list[tuple[int, int]] = []  # doc_num, cut (from 1; 0 is the text's start)
        self._sections: list[tuple[int, int, int]] = []  # first passage, cut past heading, link key
        self._names: list[tuple[int, int, int, bool]] = []  # key, exact key, section, is full

    def add(self, doc_num: int, url: str, passages: list[StoredPassage]) -> list[str]:
        """Returns the pieces of the text."""
        pieces: list[str] = []

        def next_cut() -> int:
            return self._num_cuts + len(pieces) if pieces else 0

        for passage in passages:
            self._passages.append((doc_num, next_cut()))
            self.lines.append(orjson.dumps(tuple(passage)))
            size = 0
            if passage.start == passage.section_start:
                size = heading_size(passage)
                pieces += [passage.text[:size]] if size else []
                self._add_section(passage, next_cut(), url)
            pieces.append(passage.text[size:])
        self._num_cuts += len(pieces) - 1
        return pieces

    def _add_section(self, first: StoredPassage, body_cut: int, url: str) -> None:
        for name, is_full in section_names(first.heading, first.anchor).items():
            if key := name_key(name):
                self._names.append((key, exact_key(name), len(self._sections), is_full))
        link = link_key(f"{url}#{first.anchor}")
        self._sections.append((len(self._passages) - 1, body_cut, link))

    def arrays(self) -> dict[str, Array]:
        tables = {
            "passage": (self._passages, ("doc_nums", "cuts")),
            "section": (self._sections, ("passages", "body_cuts", "links")),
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
        self.positions = frozen(self.passage_positions[self.first_passages[:-1]], np.int64)
        self.body_positions = frozen(cuts[file["section.body_cuts"]], np.int64)

    def __len__(self) -> int:
        return len(self.doc_nums)

    def of(self, doc_num: int) -> range:
        doc_nums = self.doc_nums.data
        return range(bisect_left(doc_nums, doc_num), bisect_left(doc_nums, doc_num + 1))

    @cached_property
    def link_keys(self) -> Array:
        return self._file["section.links"].astype(np.int64)

    @cached_property
    def _names(self) -> list[Array]:
        columns = "keys", "exact_keys", "sections", "is_full"
        return [self._file[f"name.{column}"].astype(np.int64) for column in columns]

    def named(self, name: str) -> tuple[Array, Array, Array]:
        """The sections that are called so; whether in full; and whether exactly as it is typed."""
        keys, exact_keys, sections, is_full = self._names
        key = name_key(name)
        found = slice(bisect_left(keys.data, key), bisect_left(keys.data, key + 1))
        return sections[found], is_full[found], exact_keys[found] == exact_key(name)
