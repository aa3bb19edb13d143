"""Embed a segment's documents, passage by passage."""

from collections.abc import Iterator
from itertools import compress, islice, pairwise
from typing import Any

import numpy as np
import orjson
from xxhash import xxh3_64_intdigest

from indexer.errors import SourceError
from indexer.progress import progress
from indexer.results.passage import whole_text
from indexer.segment import Segment
from indexer.segment.passages import passages_of
from indexer.segment.stored import Document
from indexer.semantic.encoder import load_encoder, unit
from indexer.semantic.neighbours import graph_arrays
from indexer.storage.arrays import Array, ArrayFile

BYTES_PER_TOKEN = 1400 / 384  # few enough to leave room for the title
TITLE_CHARACTERS = 200
BATCH = 64
LEAST_AGREEMENT = 0.99  # a cosine; processors differ a little on a quantised model


def _windows(text: str, max_tokens: int | None) -> list[str]:
    """A passage that is more than the model reads at once, in parts of equal size."""
    count = -(-len(text.encode()) // round(max_tokens * BYTES_PER_TOKEN)) if max_tokens else 1
    ideal = (number * len(text) // count for number in range(1, count))
    cuts = [0, *(max(at, text.find(" ", at, at + 40)) for at in ideal), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


class Embedder:
    """A text that is in one of the `known` files is not embedded again."""

    def __init__(self, model: str, known: list[ArrayFile]) -> None:
        self._encoder = load_encoder(model)
        self._known = [
            (file["hashes"], file["hashes"].argsort(), file["vectors"]) for file in known
        ]
        self._dimensions: int | None = None

    def embed(self, segment: Segment, live: Array) -> tuple[dict[str, Array], dict[str, Any]]:
        """Each vector has its row, its passage's place in the document, and its text's hash."""
        rows = compress(enumerate(segment.stored.lines()), live.tolist())
        owners: list[tuple[int, int]] = []
        hashes: list[int] = []
        vectors: list[Array] = []
        with progress("Embedding", int(np.count_nonzero(live)), " documents") as advance:
            while batch := list(islice(rows, BATCH)):
                new: dict[int, str] = {}
                for doc_num, line in batch:
                    document = orjson.loads(line)
                    given = self._given(document)
                    for place, text in (
                        self._texts(document, segment) if given is None else [(0, "")]
                    ):
                        key = xxh3_64_intdigest(text.encode())
                        if (vector := self._find(key) if given is None else given) is None:
                            vector, new[len(vectors)] = np.zeros(0), text
                        owners.append((doc_num, place))
                        hashes.append(key)
                        vectors.append(vector)
                encoded = self._encoder.encode(list(new.values())) if new else np.zeros(0)
                for at, vector in zip(new, encoded.astype(np.float16), strict=True):
                    vectors[at] = vector
                advance(len(batch))
        doc_nums, places = np.array(owners, np.uint32).reshape(-1, 2).T.copy()
        arrays: dict[str, Array] = {
            "vectors": np.vstack(vectors or [np.zeros((0, 1))], dtype=np.float16),
            "doc_nums": doc_nums,
            "passages": places,
            "hashes": np.array(hashes, np.uint64),
        }
        return arrays | graph_arrays(arrays["vectors"]), {}

    def made(self, file: ArrayFile, segment: Segment) -> bool:
        """Whether these are this model's vectors. The first is made again and compared, as a
        model's name says nothing of its revision."""
        for doc_num in file["doc_nums"][:1].tolist():
            if self._encoder.column in (document := segment.document(doc_num)):
                return True
            _, text = next(self._texts(document, segment), (0, ""))
            if xxh3_64_intdigest(text.encode()) != file["hashes"][0]:
                return False
            stored, [vector] = file.unverified("vectors")[0], self._encoder.encode([text])
            file.verify("vectors", 0, stored.nbytes)
            if len(stored) != len(vector):
                return False
            return float(np.square(vector - stored).sum()) <= 2 * (1 - LEAST_AGREEMENT)
        return True

    def _texts(self, document: Document, segment: Segment) -> Iterator[tuple[int, str]]:
        """Each begins with the title, and comes with its passage's place in the document."""
        title, encoder = (document.get("title") or "")[:TITLE_CHARACTERS], self._encoder
        passages = [passage.text for passage in passages_of(document)]
        for place, passage in enumerate(
            passages or [whole_text(document, segment.searched_fields)]
        ):
            body = " ".join(passage.removeprefix(title).split())
            for window in (
                _windows(body, encoder.max_tokens) if body or (title and not place) else ()
            ):
                yield place, encoder.document_prefix + f"{title} {window}".strip()

    def _given(self, document: Document) -> Array | None:
        column = self._encoder.column
        if column is None or (value := document.get(column)) is None:
            return None
        size = self._dimensions = self._dimensions or len(self._encoder.query("size"))
        if not (
            isinstance(value, list) and len(value) == size and set(map(type, value)) <= {int, float}
        ):
            raise SourceError(
                f"The {column} of document {document['doc_id']} is not a list of {size} numbers, "
                "as a query's vector is. Name the model or function that made these vectors."
            )
        vector: Array = unit(np.array([value], float))[0]
        return vector.astype(np.float16)

    def _find(self, key: int) -> Array | None:
        for hashes, order, vectors in self._known:
            at = hashes.searchsorted(np.uint64(key), sorter=order)
            if at < len(hashes) and hashes[order[at]] == key:
                return np.asarray(vectors[order[at]])
        return None
