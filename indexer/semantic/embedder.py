"""Embed a segment's documents, passage by passage."""

from collections.abc import Iterator
from itertools import compress, islice, pairwise
from math import ceil
from typing import Any

import numpy as np
import orjson
from xxhash import xxh3_64_intdigest

from indexer.errors import SourceError
from indexer.progress import progress
from indexer.results.passage import whole_text
from indexer.schema import Document
from indexer.segment import Segment
from indexer.segment.passages import passages_of
from indexer.semantic.encoder import load_encoder, unit
from indexer.semantic.neighbours import graph_arrays
from indexer.storage.arrays import ArrayFile, Floats, Mask, NamedArrays

BYTES_PER_TOKEN = 1400 / 384  # few enough to leave room for the title
TITLE_CHARACTERS = 200
BATCH = 64
LEAST_AGREEMENT = 0.99  # the cosine of two runs of one model, which differ a little by processor


def _windows(text: str, max_tokens: int | None) -> list[str]:
    """Cut a text at spaces into equal parts, each short enough for the model to read whole."""
    count = ceil(len(text.encode()) / round(max_tokens * BYTES_PER_TOKEN)) if max_tokens else 1
    ideal = (number * len(text) // count for number in range(1, count))
    cuts = [0, *(max(at, text.find(" ", at, at + 40)) for at in ideal), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


class Embedder:
    """Makes the vectors of segments. A text that is in a `known` file is not embedded again."""

    def __init__(self, model: str, known: list[ArrayFile]) -> None:
        self._encoder = load_encoder(model)
        self._known = [
            (file["hashes"], file["hashes"].argsort(), file["vectors"]) for file in known
        ]
        self._dimensions: int | None = None

    def embed(self, segment: Segment, live: Mask) -> tuple[NamedArrays, dict[str, Any]]:
        """The arrays and metadata of the vectors file for a segment's live rows.

        With each vector go its doc_num, its passage's number in the document, and its text's hash.
        """
        rows = compress(enumerate(segment.stored.lines()), live.tolist())
        owners: list[tuple[int, int]] = []
        hashes: list[int] = []
        vectors: list[Floats] = []
        with progress("Embedding", int(np.count_nonzero(live)), " documents") as advance:
            while batch := list(islice(rows, BATCH)):
                to_encode: dict[int, str] = {}  # by position in `vectors`
                for doc_num, line in batch:
                    document = orjson.loads(line)
                    given = self._given_vector(document)
                    texts = self._texts(document, segment) if given is None else [(0, "")]
                    for passage_num, text in texts:
                        text_hash = xxh3_64_intdigest(text.encode())
                        vector = self._known_vector(text_hash) if given is None else given
                        if vector is None:
                            to_encode[len(vectors)] = text
                            vector = np.zeros(0)  # until the batch is encoded
                        owners.append((doc_num, passage_num))
                        hashes.append(text_hash)
                        vectors.append(vector)
                if to_encode:
                    encoded = self._encoder.encode(list(to_encode.values())).astype(np.float16)
                    for at, row in zip(to_encode, encoded, strict=True):
                        vectors[at] = row
                advance(len(batch))
        doc_nums, passage_nums = np.array(owners, np.uint32).reshape(-1, 2).T.copy()
        matrix = np.vstack(vectors or [np.zeros((0, 1))], dtype=np.float16)
        arrays: NamedArrays = {
            "vectors": matrix,
            "doc_nums": doc_nums,
            "passages": passage_nums,
            "hashes": np.array(hashes, np.uint64),
            **graph_arrays(matrix),
        }
        return arrays, {}

    def made(self, file: ArrayFile, segment: Segment) -> bool:
        """Whether this model made the vectors in `file`.

        A model's name says nothing of its revision, so the first vector is made again and compared.
        """
        for doc_num in file["doc_nums"][:1].tolist():
            if self._encoder.column in (document := segment.document(doc_num)):
                return True
            _, text = next(self._texts(document, segment), (0, ""))
            if xxh3_64_intdigest(text.encode()) != file["hashes"][0]:
                return False
            [vector] = self._encoder.encode([text])
            stored = file.unverified("vectors")[0]
            file.verify("vectors", 0, stored.nbytes)
            if len(stored) != len(vector):
                return False
            # For unit vectors, the squared distance is 2 * (1 - cosine).
            return float(np.square(vector - stored).sum()) <= 2 * (1 - LEAST_AGREEMENT)
        return True

    def _texts(self, document: Document, segment: Segment) -> Iterator[tuple[int, str]]:
        """The texts to embed, each with its passage's number. Each begins with the title."""
        title = (document.get("title") or "")[:TITLE_CHARACTERS]
        passages = [passage.text for passage in passages_of(document)]
        passages = passages or [whole_text(document, segment.searched_fields)]
        for passage_num, passage in enumerate(passages):
            body = " ".join(passage.removeprefix(title).split())
            if body or (title and passage_num == 0):
                for window in _windows(body, self._encoder.max_tokens):
                    yield passage_num, self._encoder.document_prefix + f"{title} {window}".strip()

    def _given_vector(self, document: Document) -> Floats | None:
        """The vector in the document's own column, if the index takes vectors from one."""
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
        vector: Floats = unit(np.array([value], float))[0]
        return vector.astype(np.float16)

    def _known_vector(self, text_hash: int) -> Floats | None:
        for hashes, order, vectors in self._known:
            at = hashes.searchsorted(np.uint64(text_hash), sorter=order)
            if at < len(hashes) and hashes[order[at]] == text_hash:
                return np.asarray(vectors[order[at]])
        return None
