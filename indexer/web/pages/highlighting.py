"""Highlight a query's words in any text."""

from markupsafe import Markup

import indexer
from indexer.analysis import fold
from indexer.display import marked_html
from indexer.query import tree
from indexer.query.lexer import check_length
from indexer.query.parser import parse


class Highlighter:
    def __init__(self, index: indexer.Index, query: str) -> None:
        check_length(query)
        nodes = list(tree.walk(parse(query, lambda: index.fields, False)))
        words = " ".join(node.text for node in nodes if isinstance(node, tree.Word | tree.Phrase))
        self._tokens = index.analyzer.tokens
        tokens = self._tokens(words)
        content_terms = {token.term for token in tokens if not token.stop}
        self._terms = content_terms or {token.term for token in tokens}
        self._prefixes = tuple(fold(node.text) for node in nodes if isinstance(node, tree.Prefix))

    def __call__(self, text: str) -> str:
        if not (self._terms or self._prefixes):
            return text
        spans: list[tuple[int, int]] = []
        for token in sorted(self._tokens(text), key=lambda token: token.start):
            if token.term in self._terms or token.folded.startswith(self._prefixes):
                overlaps = spans and token.start < spans[-1][1]
                start, end = spans.pop() if overlaps else (token.start, token.end)
                spans.append((start, max(end, token.end)))
        return Markup(marked_html(text, spans))
