"""Everything a segment keeps of its documents, apart from postings and stored text."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import repeat
from operator import itemgetter
from typing import Any

import numpy as np

from indexer.analysis.titles import title_keys
from indexer.errors import SourceError
from indexer.schema import MAIN_FIELD, MAX_FIELDS, Kind
from indexer.segment.columns import ColumnWriter, leaves
from indexer.storage.arrays import Array, narrow
from indexer.storage.strings import hashes, pack_strings, sort_order

Document = dict[str, Any]
Texts = dict[str, tuple[Any, list[str]]]  # by field: the doc_num and text of each searched value


class DocumentTable:
    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self._kinds = kinds
        self._ids: list[str] = []
        self._origins: list[int] = []
        self._title_keys: list[Array] = [np.zeros((2, 0), np.uint32)]
        self._tombstones: list[int] = []
        self._columns: dict[str, ColumnWriter] = {}

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, documents: list[Document], origins: list[int]) -> Texts:
        """Take documents in, and return what is to be searched in them, the main field first."""
        first = len(self._ids)
        self._ids += map(itemgetter("doc_id"), documents)
        self._origins += origins
        names: set[str] = set().union(*documents)
        if "deleted" in names:
            deleted = [document.get("deleted") is True for document in documents]
            self._tombstones += (first + np.flatnonzero(deleted)).tolist()
            documents = [{} if gone else d for d, gone in zip(documents, deleted, strict=True)]
        if len(names) > MAX_FIELDS:
            raise _too_many_fields(max(names))

        titles = [document.get("title") or "" for document in documents]
        self._title_keys.append(np.array(title_keys(titles), np.uint32))
        texts: Texts = defaultdict(lambda: ([], []))
        for name in sorted(names, key=lambda name: (name != MAIN_FIELD, name)):
            kind = self._kinds.get(name)
            if kind == "stored":
                continue
            values = list(map(dict.get, documents, repeat(name)))
            if kind == "prose" and "." not in name and set(map(type, values)) == {str}:
                texts[name] = np.arange(first, len(self._ids)), values  # type: ignore[assignment]
            else:
                self._add_values(name, values, first, texts)
        return texts

    def _add_values(self, name: str, values: list[Any], first: int, texts: Texts) -> None:
        for doc_num, value in enumerate(values, first):
            if value is None:
                continue
            nested = isinstance(value, list | dict)
            for field, leaf in leaves(name, value) if nested else ((name, value),):
                column = self._columns.get(field) or self._new_column(field)
                if column and (text := column.add(doc_num, leaf)):
                    texts[field][0].append(doc_num)
                    texts[field][1].append(text)

    def _new_column(self, field: str) -> ColumnWriter | None:
        if self._kinds.get(field) == "stored":
            return None
        if len(self._columns) >= MAX_FIELDS:
            raise _too_many_fields(field)
        return self._columns.setdefault(field, ColumnWriter(self._kinds.get(field)))

    def pack(self) -> tuple[dict[str, Array], dict[str, Any]]:
        encoded = list(map(str.encode, self._ids))
        id_ranks = np.empty(len(self), np.uint32)
        id_ranks[sort_order(encoded)] = np.arange(len(self))
        titles, leads = np.concatenate(self._title_keys, axis=1)
        arrays = {
            "title_keys": titles,
            "lead_doc_nums": np.flatnonzero(leads != titles).astype(np.uint32),
            "lead_keys": leads[leads != titles],
            **pack_strings("ids", self._ids),
            "id_ranks": id_ranks,
            "id_hashes": hashes(encoded),
            "origins": narrow(np.array(self._origins, np.int64)),
            "tombstones": np.array(self._tombstones, np.uint32),
        }
        columns = []
        for field, column in self._columns.items():
            if column_arrays := column.arrays(field):
                arrays |= column_arrays
                columns.append(field)
        return arrays, {"num_rows": len(self), "columns": columns}


def _too_many_fields(field: str) -> SourceError:
    return SourceError(
        f"The documents have more than {MAX_FIELDS} different fields, {field!r} among them. "
        "If an object's keys are data, put it under one field and declare that as `stored`."
    )
