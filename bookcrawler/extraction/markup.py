"""Check and mend the source of a page before it is parsed."""

import re
from collections import Counter
from html import escape

from bookcrawler.extraction.page import ExtractionError

MAX_DEPTH = 5000

_NESTED = "div|ul|ol|dl|table|blockquote|section|article|aside|details|figure|footer|header|nav"
_ITEMS = ("td", "th", "tr", "li", "dt", "dd")  # each ends where the next begins
_OPENING = re.compile(f"<(?:{_NESTED})", re.IGNORECASE)
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)"
    rf"|(/?)({_NESTED}|{'|'.join(_ITEMS)})[\s>])",
    re.IGNORECASE | re.DOTALL,
)
_XHTML = re.compile(r"<\?xml|DTD XHTML|/1999/xhtml")
_VOID = "area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr"
_SELF_CLOSED = re.compile(rf"<(?!(?:{_VOID})[\s/])([a-z][\w:-]*+)(?:\s[^<>]*+(?<=[\s\"']/)|/)>")
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[|</script|</style).)*?)\]\]>", re.DOTALL)


def as_html(source: str) -> str:
    """Rewrite XHTML for an HTML parser, to which `<script/>` opens a script that never ends."""
    if not _XHTML.search(source, 0, 1024):
        return source
    source = _CDATA.sub(lambda text: escape(text[1], quote=False), source)
    return _SELF_CLOSED.sub(lambda tag: f"{tag[0][:-2]}></{tag[1]}>", source)


def refuse_deep_nesting(html: str) -> None:
    """The parser's time grows with the square of the depth, so this is counted beforehand.

    The count may be too low, since a worker's limits catch what it misses, but never too high.
    """
    if len(_OPENING.findall(html)) <= MAX_DEPTH:
        return
    stack: list[str] = []
    depths: Counter[str] = Counter()
    for _, slash, name in _TAG.findall(html):
        name = name.lower()
        if depths[name] and (slash or name in _ITEMS):  # ends what was left open inside it
            while (inner := stack.pop()) != name:
                depths[inner] -= 1
            depths[name] -= 1
        if name and not slash:
            stack.append(name)
            depths[name] += 1
            if len(stack) > MAX_DEPTH:
                raise ExtractionError(f"the page is nested past the limit of {MAX_DEPTH:,} levels")
