"""Text to terms: the one pipeline that documents and queries go through."""

from indexer.analysis.analyzer import Analyzer, Token, is_stop, stop_terms_in
from indexer.analysis.folding import fold

__all__ = ["Analyzer", "Token", "fold", "is_stop", "stop_terms_in"]
