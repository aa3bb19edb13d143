"""Lay an element out as plain text: a line a block, with the offsets of its sections.

Joining text nodes in Python is slow. Instead, marks are put into the tree at the edges of blocks,
the parser joins all the text in one call, and the result is split at the marks.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from bookcrawler.extraction.page import Section

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

# Unicode keeps these noncharacters for a program's own use.
_MARKS = _BREAK, _SECTION, _VERBATIM = "\ufdd0", "\ufdd1", "\ufdd2"
_MARK_REFERENCE = re.compile(r"&#(?:[xX]0*[fF][dD][dD][012]|0*6497[678]);?")
MAX_HEADING = 200
_NEARBY = 8  # nodes, white space included

_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("legend", "li", "main", "nav", "ol", "p", "section", "summary", "table", "tr", "ul"),
}
_CELLS = frozenset(("td", "th", "button", "label", "textarea"))
_LAID_OUT = _BLOCKS | _CELLS | {"pre"}
_PERMALINK_SIGNS = frozenset(("¶", "#", "§", "🔗", "⚓", "\uf0c1"))


def without_marks(html: str) -> str:
    """The source with U+FFFD for any mark that it holds itself, so that none passes for ours."""
    for mark in _MARKS:
        html = html.replace(mark, "\ufffd")
    return _MARK_REFERENCE.sub("\ufffd", html)


def lay_out(root: LexborNode) -> tuple[str, list[str], list[Section]]:
    """The text, headings and sections of `root`, which is altered on the way."""
    _tidy_inline(root)
    nodes = [(tag, node) for node in root.traverse() if (tag := node.tag) in _LAID_OUT]
    titled = [
        (node, _anchor(node))
        for tag, node in nodes
        if tag in _HEADINGS or (tag == "dt" and node.id)
    ]
    for tag, node in nodes[1:] if root.tag in _LAID_OUT else nodes:
        if tag in _CELLS:
            node.insert_after(" ")
        elif tag == "pre":
            node.insert_before(f"{_BREAK}{_VERBATIM}+{_BREAK}")
            node.insert_after(f"{_BREAK}{_VERBATIM}-{_BREAK}")
        else:
            node.insert_before(_BREAK)
            node.insert_after(_BREAK)
    headings = [_heading(node) for node, _ in titled]
    for number, (node, anchor) in enumerate(titled):
        if anchor and headings[number]:
            node.insert_before(f"{_BREAK}{_SECTION}{number}{_BREAK}")

    lines: list[str] = []
    sections: list[Section] = []
    start = verbatim = 0
    for block in filter(str.strip, _visible_text(root).split(_BREAK)):
        if block[0] == _SECTION:
            number = int(block[1:])
            sections.append(Section(headings[number], titled[number][1], start))
        elif block[0] == _VERBATIM:
            verbatim += 1 if block[1] == "+" else -1
        else:
            lines.append(_code(block) if verbatim else " ".join(block.split()))
            start += len(lines[-1]) + 1
    return "\n".join(lines), list(filter(None, headings)), sections


def _tidy_inline(root: LexborNode) -> None:
    """Blank permalink signs, and part the inline elements that only a style sheet keeps apart."""
    for link in root.css('a[href^="#"]'):
        if link.text().strip() in _PERMALINK_SIGNS:
            # The link itself stays, as it may carry the heading's anchor.
            for child in list(link.iter(include_text=True)):
                child.decompose()
    for node in root.css("a + a, span.classifier, pre > code + code"):
        if (before := node.prev) and (before.tag == node.tag or node.tag == "span"):
            node.insert_before(" ")


def _visible_text(node: LexborNode) -> str:
    """The text without soft hyphens and zero-width spaces, which would split its words."""
    return node.text().replace("\xad", "").replace("\u200b", "").replace("\ufeff", "")


def _code(block: str) -> str:
    return "\n".join(map(str.rstrip, block.split("\n"))).strip("\n")


def _heading(node: LexborNode) -> str:
    blocks = (block for block in _visible_text(node).split(_BREAK) if _VERBATIM not in block)
    return " ".join(" ".join(blocks).split())[:MAX_HEADING]


def _anchor(heading: LexborNode) -> str:
    """The fragment that leads to a heading: its own, or one in, around or just before it."""
    if anchor := heading.id:
        return anchor
    if inner := heading.css_first("[id], a[name]"):
        return _name(inner)
    node = heading
    for _ in range(_NEARBY // 2):
        marker, before = "", node.prev
        for _ in range(_NEARBY):
            if before is None or before.text().strip():
                break
            marker, before = marker or _name(before), before.prev
        parent = node.parent
        if before is not None or parent is None or parent.tag == "body":
            return marker
        if anchor := parent.id or marker:
            return anchor
        node = parent
    return ""


def _name(node: LexborNode) -> str:
    if not node.is_element_node:
        return ""
    return node.id or (node.attrs.sget("name") if node.tag == "a" else "")
