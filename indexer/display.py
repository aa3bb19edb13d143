"""Show crawled text in a terminal or a page, where it must stay text."""

import html
import re
from collections.abc import Iterable

# C0 and C1 controls, line separators, direction overrides, and halves of surrogate pairs.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


# These classes keep a notebook from reading the text between two dollar signs as a formula.
NO_MATH = 'class="tex2jax_ignore mathjax_ignore"'


def printable(text: str) -> str:
    """The text with a space in place of each character that could control a terminal."""
    return _CONTROLS.sub(" ", text)


def marked(text: str, spans: Iterable[tuple[int, int]], opening: str, closing: str) -> str:
    """The text with `opening` and `closing` around each (start, end) span."""
    pieces: list[str] = []
    at = 0
    for start, end in spans:
        pieces += (text[at:start], opening, text[start:end], closing)
        at = end
    return "".join(pieces) + text[at:]


def marked_html(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text as HTML, escaped, with <mark> around each span."""
    # Two control characters, which HTML has no use for, hold the places of the tags.
    escaped = html.escape(marked(text.replace("\0", " ").replace("\1", " "), spans, "\0", "\1"))
    return escaped.replace("\0", "<mark>").replace("\1", "</mark>")


def is_link(url: str) -> bool:
    """Whether a URL is safe to link to. Another scheme could run a script or open a file."""
    return url.lower().startswith(("http://", "https://"))
