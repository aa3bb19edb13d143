"""Match by meaning: embed passages and queries, and find the nearest."""

from indexer.semantic.embedder import Embedder
from indexer.semantic.encoder import Encoder, load_encoder, model_name
from indexer.semantic.neighbours import Neighbours

__all__ = ["Embedder", "Encoder", "Neighbours", "load_encoder", "model_name"]
