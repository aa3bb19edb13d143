"""Make a segment again from its stored documents, when its arrays or terms are out of date.

Each row keeps its place, so the segment's deletes and vectors still fit. Only the stored lines
and their origins are read, which are the same in every format version.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import orjson

from indexer.analysis import Analyzer
from indexer.schema import Kind
from indexer.segment import SegmentBuilder
from indexer.segment.stored import StoredReader
from indexer.storage.arrays import ArrayFile, NamedArrays

Contents = tuple[NamedArrays, dict[str, Any]]  # a segment's arrays and metadata


def from_segment(file: ArrayFile, analyzer: Analyzer, kinds: Mapping[str, Kind]) -> Contents:
    arrays, meta = _index(StoredReader(file).lines(), file["origins"].tolist(), analyzer, kinds)
    return arrays, meta | {"full": meta["full"] or file.meta["full"]}


def from_json(data: Mapping[str, Any], analyzer: Analyzer, kinds: Mapping[str, Kind]) -> Contents:
    return _index(map(orjson.dumps, data["documents"]), data["origins"], analyzer, kinds)


def _index(
    lines: Iterator[bytes], origins: list[int], analyzer: Analyzer, kinds: Mapping[str, Kind]
) -> Contents:
    builder = SegmentBuilder(analyzer, kinds)
    for start in range(0, len(origins), 100):
        batch = list(islice(lines, 100))
        builder.add(list(map(orjson.loads, batch)), batch, origins[start : start + 100])
    return builder.finish()
