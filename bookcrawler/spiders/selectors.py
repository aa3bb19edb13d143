"""Small helpers for reading text out of a page."""

from typing import Any

from parsel import Selector
from scrapy.http import Response

_BREAKS = {"br", "p", "div", "li", "td", "th", "tr", "h1", "h2", "h3", "h4"}


def texts(within: Response | Selector, css: str) -> list[str]:
    """The text of each match, tidied; empty ones are left out. Takes `::attr(name)` too."""
    raw = (_text_of(match.root) for match in within.css(css))
    return [tidy for text in raw if (tidy := " ".join(text.split()))]


def text(within: Response | Selector, css: str) -> str:
    """The text of the first match, or an empty string."""
    return next(iter(texts(within, css)), "")


def _text_of(node: Any) -> str:
    if isinstance(node, str):
        return node
    if not isinstance(node.tag, str) or node.tag in ("script", "style"):
        return ""
    inside = (node.text or "") + "".join(_text_of(child) + (child.tail or "") for child in node)
    return f" {inside} " if node.tag in _BREAKS else inside
