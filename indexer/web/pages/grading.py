"""The keys of a relevance grade: a search as a topic, and a document's fingerprint."""

import re
from collections.abc import Mapping, Set
from typing import Any

from xxhash import xxh3_64_hexdigest

import indexer
from indexer.display import is_link
from indexer.ingest import Document
from indexer.query.lexer import QUOTES

_QUOTE = re.compile(f"[{QUOTES}]")
# A phrase, a range or a word, with any sign or field before it.
_PIECE = re.compile(
    rf"[^\s(){QUOTES}]*(?:[{QUOTES}][^{QUOTES}]*[{QUOTES}]|\[[^]]*\])[^\s()]*|[^\s()]+"
)
# A query with any of this says for itself which words are required.
_STRUCTURE = re.compile(rf"[(){QUOTES}]|(?<!\S)(\+|(AND|OR|NOT)(?!\S))")


def topic(query: str, filters: Mapping[str, Any], any_word: bool, literal: Set[str]) -> str:
    """A search as one query, with which `indexer eval` finds what the page showed.

    Every topic is run with --syntax --correct --match best, so the rest is spelt out in the query
    language: OR for `any_word`, and quotes around each word that is `literal`. The filters go
    first, since only the last word of a query is completed.
    """
    if any_word and not _STRUCTURE.search(query):
        query = _with_or(query)
    query = _PIECE.sub(lambda piece: _quoted(piece[0]) if piece[0] in literal else piece[0], query)
    if filters and "OR" in query.split():  # It would part the filters from what follows it.
        query = f"({query})"
    conditions = [_condition(field.replace(" ", "_"), value) for field, value in filters.items()]
    return " ".join([*conditions, *query.split()])


def altered_words(index: indexer.Index, query: str) -> set[str]:
    """The words of a query that a search would correct or complete."""
    results = index.search(query, 0)
    searched = results.completed or results.corrected or query
    return set(_PIECE.findall(query)) - set(_PIECE.findall(searched))


def _with_or(query: str) -> str:
    """Join the words with OR. Exclusions and fields stay outside, where they hold for every hit."""
    pieces = _PIECE.findall(query)
    conditions = [piece for piece in pieces if piece.startswith("-") or ":" in piece[:-1]]
    words = [piece for piece in pieces if piece not in conditions]
    if len(words) < 2:
        return query
    either = " OR ".join(words)
    return " ".join([*conditions, f"({either})"]) if conditions else either


def _quoted(word: str) -> str:
    """A word as a phrase of one word, which is neither corrected nor completed."""
    return re.sub(r"^(\+?(?:\w+:)?)(.+)", r'\1"\2"', word)


def _condition(field: str, value: list[str] | tuple[str | None, str | None]) -> str:
    if isinstance(value, tuple):
        return f"{field}:[{value[0] or '*'} TO {value[1] or '*'}]"
    either = " OR ".join(f'{field}:"{_QUOTE.sub(" ", each)}"' for each in value)
    return f"({either})" if len(value) > 1 else either


def fingerprint(document: Document) -> str:
    """Tells a document from one with the same doc_id, such as "1", in another collection."""
    url = document.get("url") or ""
    known_by = url if is_link(url) else document.get("title") or ""
    return xxh3_64_hexdigest(known_by.encode(errors="replace"))
