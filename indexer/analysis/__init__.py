"""Text to terms: the one pipeline that documents and queries go through."""

from indexer.analysis.analyzer import Analyzer, Token, is_stop, stop_terms_in
from indexer.analysis.folding import fold
from indexer.analysis.languages import analyzer_for_language

__all__ = ["Analyzer", "Token", "analyzer_for_language", "fold", "is_stop", "stop_terms_in"]
