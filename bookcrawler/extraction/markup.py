"""Look at the source of a page before it is parsed."""

import re
from collections import Counter

from bookcrawler.extraction.page import ExtractionError

MAX_DEPTH = 5000

_NESTED = "div|ul|ol|dl|table|blockquote|section|article|aside|details|figure|footer|header|nav"
_ITEMS = ("td", "th", "tr", "li", "dt", "dd")  # each ends where the next begins
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)"
    rf"|(/?)({_NESTED}|{'|'.join(_ITEMS)})[\s>])",
    re.IGNORECASE | re.DOTALL,
)


def refuse_deep_nesting(html: str) -> None:
    """The parser's time grows with the square of the depth, so this is counted beforehand.

    The count may be too low, since a worker's limits catch what it misses, but never too high.
    """
    if html.count("<") <= MAX_DEPTH:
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
