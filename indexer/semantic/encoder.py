"""Turn queries and passages into unit vectors, with a model or with the user's function."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from indexer.embedding import Embedding, Encode
from indexer.errors import IndexerError, OptionError
from indexer.storage.arrays import Floats

if TYPE_CHECKING:
    from indexer.semantic.onnx import OnnxModel

FUNCTION = "function:"
_FUNCTIONS: dict[str, Encode] = {}  # An index stores no code, only one of these names.

# For measuring a model's floor: none of these queries is about any of these passages.
_QUERIES = (
    "xqzt vbnm",
    "asdfgh",
    "qwrtp zzkj plmk",
    "tax",
    "violin lessons",
    "how do magnets work",
)
_PASSAGES = (
    "Simmer the onions in butter until they are soft, then add the rice and stir.",
    "The home side scored twice in the last ten minutes and won the cup.",
    "A glacier carries stones down the valley and leaves them where it melts.",
    "The function returns an empty list if the file cannot be opened.",
    "She had not spoken to her brother since the funeral, and now he was at the door.",
    "Patients who took the drug for six weeks had lower blood pressure.",
    "Trains to the airport leave from platform four.",
    "Red wool coat",
)
# The floor is so many standard deviations above their mean cosine. That makes it 0.26 for
# all-MiniLM-L6-v2, and 0.81 for e5-small-v2.
DEVIATIONS = 3.5


def model_name(embedding: Embedding, earlier: str | None = None) -> str:
    """The name that the index records: a folder's absolute path, or a name on the hub.

    A function gets a random name, or that of the function which the index had `earlier`.
    """
    if callable(embedding.model):
        name = str(Embedding.parse(earlier or "").model)
        name = name if name.startswith(FUNCTION) else FUNCTION + os.urandom(6).hex()
        _FUNCTIONS[name] = embedding.model
        return embedding.recorded(name)
    given = os.fspath(embedding.model)
    folder = Path(given).expanduser()
    name = embedding.recorded(str(folder.resolve()) if folder.is_dir() else given)
    load_encoder(name)  # A model that will not load should fail before any work is done.
    return name


def load_encoder(recorded: str) -> "Encoder":
    if recorded.startswith(FUNCTION):
        embedding = Embedding.parse(recorded)
        return Encoder(embedding, function=_FUNCTIONS.get(str(embedding.model)))
    return _load_model(recorded)


@lru_cache(maxsize=2)
def _load_model(recorded: str) -> "Encoder":
    from indexer.semantic.onnx import OnnxModel

    embedding = Embedding.parse(recorded)
    try:
        return Encoder(embedding, OnnxModel(embedding))
    except Exception as error:  # The hub's client and both loaders have errors of their own.
        raise IndexerError(
            f"Could not load the model {embedding.model}: {error}\nGive the name of a model on the "
            "Hugging Face hub, or a folder, that has tokenizer.json and onnx/model.onnx."
        ) from error


class Encoder:
    """Encodes texts with a model or a function, with the options that apply to it."""

    def __init__(
        self, embedding: Embedding, model: "OnnxModel | None" = None, function: Encode | None = None
    ) -> None:
        def option(name: str, default: Any) -> Any:
            """As the user gave it, or else as the model's files do."""
            given = getattr(embedding, name)
            return getattr(model, name, default) if given is None else given

        self._embedding = embedding
        self._model = model
        self._function = function
        self.column = embedding.column
        self.query_prefix: str = option("query_prefix", "")
        self.document_prefix: str = option("document_prefix", "")
        self.max_tokens: int | None = option("max_tokens", None)

    def encode(self, texts: list[str]) -> NDArray[np.float32]:
        """A unit vector for each text. The caller has added any prefix."""
        if self._model and len(texts) > 1:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                return unit(np.array(list(pool.map(self._model.encode, texts))))
        if self._model:
            return unit(self._model.encode(texts[0])[None])
        if self._function is None:
            raise OptionError(
                "This index has vectors that a function made. Pass it again, as in "
                "indexer.open(path, semantic=function), or search with the ranker bm25."
            )
        given = self._function(texts)
        rows = np.asarray(list(given), np.float32)
        if rows.ndim != 2 or len(rows) != len(texts) or not np.isfinite(rows).all():
            raise OptionError(
                "The encoder takes a list of texts, and must give a row of finite numbers for "
                f"each. For {len(texts)} it gave an array of shape {rows.shape}."
            )
        return unit(rows)

    def query(self, text: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self.encode([self.query_prefix + text])[0]
        return vector

    @cached_property
    def floor(self) -> float:
        """A cosine that unrelated texts seldom reach. It differs widely from model to model."""
        if self._embedding.floor is not None:
            return self._embedding.floor
        queries = self.encode([self.query_prefix + text for text in _QUERIES])
        cosines = queries @ self.encode([self.document_prefix + text for text in _PASSAGES]).T
        # Halfway to 1 at most, lest a coarse encoder match nothing at all.
        mean = float(cosines.mean())
        return min(mean + DEVIATIONS * float(cosines.std()), (mean + 1) / 2)

    def knows(self, word: str) -> bool:
        """Whether the model has one token for the whole word."""
        return self._model is not None and self._model.knows(word)


def unit(rows: Floats) -> NDArray[np.float32]:
    """The rows scaled to length 1. A row of zeros stays as it is."""
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    scaled: Floats = rows / np.where(norms, norms, 1)
    return scaled.astype(np.float32)
