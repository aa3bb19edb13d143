"""Build one segment from batches of documents."""

from collections import defaultdict, deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from indexer.analysis import Analyzer
from indexer.schema import Document, Kind
from indexer.segment.blocks import BlockWriter, cut_blocks
from indexer.segment.chunks import ChunkStream, analyze_chunks
from indexer.segment.doc_values import DocValuesWriter
from indexer.segment.inverter import Inverted, Spans, invert, pack
from indexer.storage.arrays import Ints, NamedArrays
from indexer.storage.strings import encode_all

# Documents are gone over several times, so a batch is to fit the processor's cache. Each job waits
# its turn for the interpreter, so it is of many batches.
BATCH_BYTES = 100_000
JOB_BYTES = 3_000_000
JOBS_AHEAD = 8

# A segment is closed at the first of these, which keeps a build under 1 GB of memory.
MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_CHUNKS = 24_000_000
MAX_DISTINCT_CHUNK_BYTES = 12_000_000


class SegmentBuilder:
    """While this thread reads a batch, two others scan and compress those before it.

    `inverted` gives the postings where they are known already.
    """

    def __init__(
        self, analyzer: Analyzer, kinds: Mapping[str, Kind], inverted: Inverted | None = None
    ) -> None:
        self._analyzer = analyzer
        self._inverted = inverted
        self._table = DocValuesWriter(kinds)
        self._stored = {"stored": BlockWriter("stored")}
        self._chunks = ChunkStream()
        self._fields: dict[str, int] = {}
        self._spans: list[Ints] = [np.zeros((3, 0), np.int32)]
        self._scanner, self._compressor = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._jobs: deque[Future[None]] = deque()
        self._documents: list[Document] = []
        self._lines: list[bytes] = []
        self._origins: list[int] = []
        self._texts: list[tuple[bytes, Ints]] = []
        self._blocks: dict[str, list[tuple[list[bytes], Ints]]] = defaultdict(list)
        self._bytes = self._bytes_taken = self._bytes_handed_on = 0

    @property
    def empty(self) -> bool:
        return not self._bytes

    @property
    def full(self) -> bool:
        return (
            self._bytes >= MAX_BYTES
            or len(self._table) >= MAX_ROWS
            or self._chunks.size >= MAX_CHUNKS
            or self._chunks.pool_size >= MAX_DISTINCT_CHUNK_BYTES
        )

    def add(self, documents: list[Document], lines: list[bytes], origins: list[int]) -> None:
        """`lines` holds each document's JSON, and `origins` the number of its source."""
        self._documents += documents
        self._lines += lines
        self._origins += origins
        self._bytes += sum(map(len, lines))
        if self._bytes - self._bytes_taken >= BATCH_BYTES:
            self._take_batch()
        if self._bytes_taken - self._bytes_handed_on >= JOB_BYTES:
            self._hand_on()

    def _take_batch(self) -> None:
        texts = self._table.add(self._documents, self._origins)
        for field, doc_nums, values, flags in texts if self._inverted is None else ():
            number = self._fields.setdefault(field, len(self._fields))
            self._spans.append(np.array([doc_nums, np.full(len(values), number), flags], np.int32))
            self._texts.append(encode_all(values))
        for name, lines in self._table.take_lines(self._lines).items():
            if lines:
                self._blocks[name].append(cut_blocks(lines))
        self._documents, self._lines, self._origins = [], [], []
        self._bytes_taken = self._bytes

    def _hand_on(self) -> None:
        if self._texts:
            texts, sizes = zip(*self._texts, strict=True)
            text, ends = np.frombuffer(b"".join(texts), np.uint8), np.concatenate(sizes).cumsum()
            self._jobs.append(self._scanner.submit(self._chunks.add, text, ends))
        while self._blocks:
            name, waiting = self._blocks.popitem()
            blocks = [block for some, _ in waiting for block in some]
            counts = np.concatenate([counts for _, counts in waiting])
            writer = self._stored.setdefault(name, BlockWriter(name))
            self._jobs.append(self._compressor.submit(writer.add, blocks, counts))
        self._texts, self._bytes_handed_on = [], self._bytes_taken
        while len(self._jobs) > JOBS_AHEAD:
            self._jobs.popleft().result()

    def finish(self) -> tuple[NamedArrays, dict[str, Any]]:
        """The segment's arrays and metadata. The builder is of no use afterwards."""
        if self._documents:
            self._take_batch()
        self._hand_on()
        num_rows = len(self._table)
        with self._scanner, self._compressor:
            arrays, meta = self._table.pack()
            while self._jobs:
                self._jobs.popleft().result()
        for writer in self._stored.values():
            arrays = {**arrays, **writer.arrays()}
        meta |= {"source_bytes": self._bytes, "full": self.full}
        del self._table, self._stored  # Inverting is when memory peaks.
        lists, list_meta = pack(self._inverted or self._invert(num_rows), num_rows)
        return {**arrays, **lists}, meta | list_meta

    def _invert(self, num_rows: int) -> Inverted:
        chunks, stream, bounds = self._chunks.finish()
        del self._chunks
        doc_nums, fields, flags = np.concatenate(self._spans, axis=1)
        order = np.argsort(doc_nums, kind="stable")
        bounds = bounds.astype(np.uint32)
        spans = Spans(
            doc_nums[order], fields[order], flags[order], (bounds[order], bounds[order + 1])
        )
        del doc_nums, fields, flags, bounds, order, self._spans
        analysis = analyze_chunks(chunks, self._analyzer)
        del chunks
        return invert(stream, spans, list(self._fields), analysis, num_rows)
