"""Text to terms: the one pipeline that documents and queries go through."""

from indexer.analysis.analyzer import STOP_MARK, Analyzer, Token, is_stop
from indexer.analysis.folding import fold
from indexer.analysis.languages import analyzer_for_language

__all__ = ["STOP_MARK", "Analyzer", "Token", "analyzer_for_language", "fold", "is_stop"]
