"""Turn a text into a unit vector with a sentence-embedding model in ONNX format."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers

from indexer.errors import IndexerError
from indexer.storage.arrays import Array

MAX_TOKENS = 384
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


def model_name(given: str) -> str:
    """What the index records: a folder's absolute path, or else a name on the hub."""
    folder = Path(given).expanduser()
    name = str(folder.resolve()) if folder.is_dir() else given
    load_encoder(name)  # A model that will not load should fail before any work is done.
    return name


@lru_cache(maxsize=2)
def load_encoder(model: str) -> "Encoder":
    try:
        return Encoder(_file(model, "tokenizer.json"), _file(model, *WEIGHTS))
    except Exception as error:  # The hub's client and both loaders have errors of their own.
        raise IndexerError(
            f"Could not load the model {model}: {error}\nGive the name of a model on the Hugging "
            "Face hub, or a folder, that has tokenizer.json and onnx/model.onnx."
        ) from error


def _file(model: str, *names: str) -> str:
    """The first of these files that the model has. The hub is asked only if none is at hand."""
    if Path(model).is_absolute():
        at_hand = [str(Path(model, name)) for name in names if Path(model, name).is_file()]
    else:
        import huggingface_hub as hub

        cached = (hub.try_to_load_from_cache(model, name) for name in names)
        at_hand = [path for path in cached if isinstance(path, str)]
        for name in () if at_hand else names:
            try:
                return str(hub.hf_hub_download(model, name))
            except hub.errors.RemoteEntryNotFoundError:
                continue
    if not at_hand:
        raise FileNotFoundError(f"it has no {' or '.join(names)}")
    return at_hand[0]


class Encoder:
    """The mean of the model's token vectors, as sentence-transformers models are trained for."""

    def __init__(self, tokenizer: str, weights: str) -> None:
        editable = tokenizers.Tokenizer.from_file(tokenizer)
        editable.truncation, editable.padding = tokenizers.Truncation(MAX_TOKENS), None
        self._tokenizer = editable.compile()
        options = onnxruntime.SessionOptions()
        # Texts side by side use the cores better than one split up.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.dimensions = len(self.encode(""))

    def encode(self, text: str) -> Array:
        """One text at a time: in a quantised model, a batch's texts affect each other's vectors."""
        tokens = self._tokenizer.encode(text.encode(errors="replace").decode())
        ids = np.array([tokens.ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        inputs = {name: known.get(name, np.zeros_like(ids)) for name in self._inputs}
        output = self._session.run(None, inputs)[0]
        vector: Array = output.reshape(-1, output.shape[-1]).mean(axis=0)
        vector /= np.linalg.norm(vector)
        return vector

    def knows(self, word: str) -> bool:
        """Whether the model has a token for the whole word, which a misspelling would not."""
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        return len(ids) == 1 and bool(self._tokenizer.decode(ids))
