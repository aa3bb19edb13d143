"""Narrow a page that is an article down to its prose."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

SHARE = 0.8
MAX_DEPTH = 50
_CONTAINERS = {"div", "article", "section", "main", "form", "span", "td", "tr", "tbody", "table", "center", "font"}


def prose_length(node: LexborNode) -> int:
    """Characters outside links, not counting white space."""
    return _length(node) - sum(map(_length, node.css("a[href]")))


def narrow(root: LexborNode) -> LexborNode:
    for _ in range(MAX_DEPTH):
        child = max(root.iter(), key=prose_length, default=None)
        if child is None or child.tag not in _CONTAINERS or prose_length(child) < SHARE * prose_length(root):
            break
        root = child
    for node in reversed(root.css(":is(ul, ol, div, p, section, h2, h3, h4):has(a[href])")):
        if node != root and prose_length(node) < 0.3 * _length(node):
            node.decompose()
    return root


def _length(node: LexborNode) -> int:
    return len("".join(node.text().split()))
