"""Embed a segment's documents, passage by passage."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import compress, islice
from typing import Any

import numpy as np
import orjson
from xxhash import xxh3_64_intdigest

from indexer.progress import progress
from indexer.segment import Segment
from indexer.segment.columns import PROSE_FROM
from indexer.segment.stored import Document
from indexer.semantic.encoder import load_encoder
from indexer.semantic.neighbours import graph_arrays
from indexer.storage.arrays import Array, ArrayFile

PASSAGE_BYTES = 1400  # about 300 tokens
TITLE_CHARACTERS = 200
BATCH = 64
LEAST_AGREEMENT = 0.99  # a cosine; processors differ a little on a quantised model


def passages(document: Document, searched: Iterable[str]) -> list[str]:
    """The text, or else the other prose, in parts of equal size that each begin with the title."""
    title = (document.get("title") or "")[:TITLE_CHARACTERS]
    others = (document.get(field) for field in searched if field != "title")
    text = document.get("text") or " ".join(
        other for other in others if isinstance(other, str) and len(other) >= PROSE_FROM
    )
    text = " ".join(text.removeprefix(title).split())
    count = -(-len(text.encode()) // PASSAGE_BYTES)
    cuts = [0]
    for number in range(1, count):
        at = number * len(text) // count
        cuts.append(max(at, text.find(" ", at, at + 40)))
    parts = (f"{title} {text[a:b]}".strip() for a, b in zip(cuts, [*cuts[1:], None], strict=True))
    return [part for part in parts if part]


class Embedder:
    """A passage that is in one of the `known` files is not embedded again."""

    def __init__(self, model: str, known: list[ArrayFile]) -> None:
        self._encoder = load_encoder(model)
        self._known = [
            (file["hashes"], file["hashes"].argsort(), file["vectors"]) for file in known
        ]

    def embed(self, segment: Segment, live: Array) -> tuple[dict[str, Array], dict[str, Any]]:
        rows = compress(enumerate(segment.stored.lines()), live.tolist())
        doc_nums: list[int] = []
        hashes: list[int] = []
        vectors = [np.zeros((0, self._encoder.dimensions), np.float16)]
        total = int(np.count_nonzero(live))
        with (
            ThreadPoolExecutor(os.cpu_count()) as pool,
            progress("Embedding", total, " documents") as advance,
        ):
            while batch := list(islice(rows, BATCH)):
                texts = []
                for doc_num, line in batch:
                    own = passages(orjson.loads(line), sorted(segment.searched_fields))
                    doc_nums += [doc_num] * len(own)
                    texts += own
                keys = [xxh3_64_intdigest(text.encode()) for text in texts]
                hashes += keys
                vectors += pool.map(self._vector, texts, keys)
                advance(len(batch))
        arrays: dict[str, Array] = {
            "vectors": np.vstack(vectors, dtype=np.float16),
            "doc_nums": np.array(doc_nums, np.uint32),
            "hashes": np.array(hashes, np.uint64),
        }
        return arrays | graph_arrays(arrays["vectors"]), {}

    def made(self, file: ArrayFile, segment: Segment) -> bool:
        """Whether these are this model's vectors. The first is made again and compared, as a
        model's name says nothing of its revision."""
        for doc_num in file["doc_nums"][:1].tolist():
            [text, *_] = passages(segment.document(doc_num), sorted(segment.searched_fields)) or [
                ""
            ]
            stored, vector = file.unverified("vectors")[0], self._encoder.encode(text)
            file.verify("vectors", 0, stored.nbytes)
            return len(stored) == len(vector) and float(vector @ stored) >= LEAST_AGREEMENT
        return True

    def _vector(self, text: str, key: int) -> Array:
        for hashes, order, vectors in self._known:
            at = hashes.searchsorted(np.uint64(key), sorter=order)
            if at < len(hashes) and hashes[order[at]] == key:
                return np.asarray(vectors[order[at]])
        return self._encoder.encode(text).astype(np.float16)
