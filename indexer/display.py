"""Show crawled text in a terminal or a page, where it must stay text."""

import html
import re
from collections.abc import Iterable
from itertools import chain, pairwise, starmap

# C0 and C1 controls, line separators, direction overrides, and halves of surrogate pairs.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


# These classes keep a notebook from reading the text between two dollar signs as a formula.
NO_MATH = 'class="tex2jax_ignore mathjax_ignore"'


def printable(text: str) -> str:
    """The same length, with a space for each character that could steer a terminal."""
    return _CONTROLS.sub(" ", text)


def pieces(text: str, spans: Iterable[tuple[int, int]]) -> list[str]:
    """What lies between the spans, and within them, by turns."""
    cuts = pairwise((0, *chain.from_iterable(spans), None))
    return list(map(text.__getitem__, starmap(slice, cuts)))


def marked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """As HTML, which has no use for a NUL. So that can hold the place of each tag."""
    escaped = html.escape("\0".join(pieces(text.replace("\0", " "), spans))).split("\0")
    escaped[1::2] = map("<mark>{}</mark>".format, escaped[1::2])
    return "".join(escaped)


def is_link(url: str) -> bool:
    """Only these become links: another scheme could run a script or open a file."""
    return url.lower().startswith(("http://", "https://"))
