"""The query language: text to a tree, and rewrites from tree to tree."""

from indexer.query.tree import And, Not, Optional, Or, Phrase, Prefix, Query, Term, Word

__all__ = ["And", "Not", "Optional", "Or", "Phrase", "Prefix", "Query", "Term", "Word"]
