"""Match by meaning: embed passages and queries, and find the nearest (extra `semantic`)."""

from indexer.errors import require_extra

require_extra("semantic", "onnxruntime", "tokenizers", "huggingface_hub", "usearch")

from indexer.semantic.embedder import Embedder  # noqa: E402
from indexer.semantic.encoder import Encoder, load_encoder, model_name  # noqa: E402
from indexer.semantic.neighbours import Neighbours  # noqa: E402

__all__ = ["Embedder", "Encoder", "Neighbours", "load_encoder", "model_name"]
