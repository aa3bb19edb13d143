"""Run a sentence-embedding model in ONNX format, as its own files say (extra `semantic`)."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from indexer.embedding import Embedding
from indexer.errors import require_extra
from indexer.storage.arrays import Floats

require_extra("semantic", "onnxruntime", "tokenizers", "huggingface_hub")

import huggingface_hub as hub  # noqa: E402
import onnxruntime  # noqa: E402
import tokenizers  # noqa: E402

MAX_TOKENS = 384  # unless the model names another limit
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
CONFIG = "config.json"
SETTINGS = (
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    CONFIG,  # Every model has it, so once it is cached the others have been asked for.
)
_MODES = {"cls_token": "cls", "lasttoken": "last", "mean_tokens": "mean"}
_E5 = re.compile(r"(?i)(?<![a-z\d])e5-(small|base|large)(?!-instruct)")


class OnnxModel:
    """A model's tokenizer and weights, with its pooling, length limit and prefixes."""

    def __init__(self, embedding: Embedding) -> None:
        model = str(embedding.model)
        tokenizer = tokenizers.Tokenizer.from_file(_file(model, "tokenizer.json"))
        if not (Path(model).is_absolute() or _local_path(model, CONFIG)):
            for name in SETTINGS:
                with suppress(OSError, hub.errors.EntryNotFoundError):
                    hub.hf_hub_download(model, name)
        pooling, length, prompts, config = (_settings(model, name) for name in SETTINGS)
        modes = [ours for key, ours in _MODES.items() if pooling.get(f"pooling_mode_{key}")]
        self._pooling = embedding.pooling or next(iter(modes), "mean")
        usual = min(MAX_TOKENS, config.get("max_position_embeddings", MAX_TOKENS))
        self.max_tokens: int = embedding.max_tokens or length.get("max_seq_length") or usual
        # E5 names its prefixes only in its README.
        is_e5 = _E5.search(f"{model} {config.get('_name_or_path')}")
        named_prompts = prompts.get("prompts") or {}
        self.query_prefix: str = named_prompts.get("query") or ("query: " if is_e5 else "")
        self.document_prefix: str = (
            named_prompts.get("document")
            or named_prompts.get("passage")
            or ("passage: " if is_e5 else "")
        )
        tokenizer.truncation, tokenizer.padding = tokenizers.Truncation(self.max_tokens), None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # Texts side by side use the cores better than one split up.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            _weights(model), options, ["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        pooled = "sentence_embedding" in outputs and not embedding.pooling
        self._outputs = ["sentence_embedding"] if pooled else outputs[:1]

    def encode(self, text: str) -> Floats:
        """One text's pooled vector.

        Texts are not batched: in a quantised model, those of a batch affect each other's vectors.
        """
        tokens = self._tokenizer.encode(text.encode(errors="replace").decode())
        ids = np.array([tokens.ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        known["position_ids"] = np.arange(ids.size, dtype=np.int64)[None]
        inputs = {name: known.get(name, np.zeros_like(ids)) for name in self._inputs}
        [output] = self._session.run(self._outputs, inputs)
        rows = output.reshape(-1, output.shape[-1])
        vector: Floats = {"cls": rows[:1], "last": rows[-1:]}.get(self._pooling, rows).mean(axis=0)
        return vector

    def knows(self, word: str) -> bool:
        """Whether the model has a token for the whole word, which a misspelling would not."""
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        return len(ids) == 1 and bool(self._tokenizer.decode(ids))


def _local_path(model: str, name: str) -> str | None:
    """The path of one of a model's files, if it is in the model's folder or the hub's cache."""
    if Path(model).is_absolute():
        return str(Path(model, name)) if Path(model, name).is_file() else None
    cached = hub.try_to_load_from_cache(model, name)
    return cached if isinstance(cached, str) else None


def _file(model: str, *names: str) -> str:
    """The path of the first of these files that the model has. The hub is asked last."""
    for name in names:
        if path := _local_path(model, name):
            return path
    for name in () if Path(model).is_absolute() else names:
        with suppress(hub.errors.RemoteEntryNotFoundError):
            return str(hub.hf_hub_download(model, name))
    raise FileNotFoundError(f"it has no {' or '.join(names)}")


def _weights(model: str) -> str:
    """The path of the model's ONNX file, with any external data fetched too.

    A model of over 2 GB is a small graph that names a file beside it, which holds the weights.
    """
    path = Path(_file(model, *WEIGHTS))
    if path.stat().st_size < 2**24:
        folder = "onnx/" if path.parent.name == "onnx" else ""
        for name in set(re.findall(rb"model\w*\.onnx[_.]data(?:_\d+)?", path.read_bytes())):
            _file(model, folder + name.decode())
    return str(path)


def _settings(model: str, name: str) -> dict[str, Any]:
    return orjson.loads(Path(path).read_bytes()) if (path := _local_path(model, name)) else {}
