"""Keep footnote marks, line numbers and permalink labels from being glued to words."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_PERMALINK = re.compile(
    r"[¶#§🔗⚓\uf0c1]\ufe0f?|perma(nent )?link( to .*)?|(direct )?link to this \w+", re.IGNORECASE
)
_FOR_SCREEN_READERS = ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
_FOOTNOTE_MARK = re.compile(r"\d{1,3}")
_LINE_NUMBERS = (
    ":is(.ln, .lnt, .lineno, .linenos, .linenr, .line-number, .linenumber, .gutter, .rouge-gutter,"
    " .hljs-ln-numbers):is(pre *, code *, td, .line > *), pre span[style*=user-select]"
)
_NUMBERS = re.compile(r"[\d\s:.]+")
_ENDING = re.compile(r"[^\W\d_]{2,4}|e|º|ª")  # as in 1st, Mme, 2e
_SYMBOL = re.compile(r"(?<!\w)[a-zµ]{1,2}\Z")  # as in km2, which people type as one word


def tidy_inline(root: LexborNode) -> None:
    """Drop permalink labels and line numbers, and put a space where the page shows a gap."""
    for label in reversed(root.css(f'a[href^="#"] :is({_FOR_SCREEN_READERS})')):
        label.decompose()
    for link in root.css('a[href*="#"]'):
        text = link.text().strip()
        if _FOOTNOTE_MARK.fullmatch(text):
            _set_apart(link)
        elif (not text or _PERMALINK.fullmatch(text)) and link.attrs.sget("href").startswith("#"):
            _blank(link)
    for label in root.css(_FOR_SCREEN_READERS):
        _set_apart(label)
    for number in reversed(root.css(f":is({_LINE_NUMBERS})")):
        if _NUMBERS.fullmatch(number.text()):
            number.decompose()
    for raised in root.css("sup"):
        if raised.css_first("a") or not _is_part_of_word(raised):
            _set_apart(raised)
    for node in root.css("a + a, span.classifier, pre > code + code"):
        if (before := node.prev) and (before.tag == node.tag or node.tag == "span"):
            node.insert_before(" ")


def _blank(link: LexborNode) -> None:
    """Empty a link. The element itself stays, as it may carry a heading's anchor."""
    del link.attrs["href"]
    for child in list(link.iter(include_text=True)):
        child.decompose()


def _is_part_of_word(raised: LexborNode) -> bool:
    before = raised.prev.text()[-3:] if raised.prev else ""
    return bool(_ENDING.fullmatch(raised.text()) or _SYMBOL.search(before))


def _set_apart(node: LexborNode) -> None:
    if not (before := node.prev) or before.text()[-1:].isalnum():
        node.insert_before(" ")
    if not (after := node.next) or after.text()[:1].isalnum():
        node.insert_after(" ")
