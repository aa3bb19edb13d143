"""Lay an element out as plain text: a line a block, with the offsets of its sections.

Visiting every node from Python is slow. Instead, marks are put into the tree at the edges of
blocks, the parser joins all the text in one call, and the result is split at the marks.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from bookcrawler.extraction.page import Section

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

# Unicode keeps these noncharacters for a program's own use.
MARKS = BREAK, HEADING, VERBATIM = "\ufdd0", "\ufdd1", "\ufdd2"
MAX_HEADING = 200

_BLOCKS = (
    "address, article, aside, blockquote, caption, center, dd, details, div, dl, dt, fieldset,"
    "figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hgroup, legend, li, main,"
    "menu, nav, ol, p, pre, section, summary, table, tr, ul"
)
_HEADINGS = "h1, h2, h3, h4, h5, h6, dt[id]"


def lay_out(root: LexborNode) -> tuple[str, list[str], list[Section]]:
    """The text, headings and sections of `root`, which is altered on the way."""
    headings = [(_heading(node), _anchor(node), node) for node in root.css(_HEADINGS)]
    headings = [heading for heading in headings if heading[0]]
    for node in root.css("br, hr"):
        node.insert_before(BREAK)
    for node in root.css("td, th, button, label, option"):
        node.insert_after(" ")
    for node in root.css(_BLOCKS):
        node.insert_before(BREAK)
        node.insert_after(BREAK)
    for number, (_, anchor, node) in enumerate(headings):
        if anchor:
            node.insert_before(f"{HEADING}{number}{BREAK}")
    for node in root.css("pre:not(pre pre)"):
        node.insert_before(f"{VERBATIM}{BREAK}")
        node.insert_after(f"{BREAK}{VERBATIM}")

    lines: list[str] = []
    sections: list[Section] = []
    start = 0
    verbatim = False
    for block in filter(None, root.text().split(BREAK)):
        if block[0] == HEADING:
            heading, anchor, _ = headings[int(block[1:])]
            sections.append(Section(heading, anchor, start))
        elif block == VERBATIM:
            verbatim = not verbatim
        elif line := block.rstrip().lstrip("\n") if verbatim else " ".join(block.split()):
            lines.append(line)
            start += len(line) + 1
    return "\n".join(lines), [heading for heading, _, _ in headings], sections


def _heading(node: LexborNode) -> str:
    for line_break in node.css("br"):
        line_break.insert_before(" ")
    return " ".join(node.text().split())[:MAX_HEADING]


def _anchor(heading: LexborNode) -> str:
    """The fragment that leads to a heading: its own, one inside it, or one that it opens."""
    if anchor := heading.id:
        return anchor
    if inner := heading.css_first("[id], a[name]"):
        return inner.id or inner.attrs.sget("name")
    node: LexborNode | None = heading
    for _ in range(4):
        if node is None:
            break
        before = node.prev
        marker = ""
        while before is not None and not before.text().strip():
            if before.is_element_node:
                marker = marker or before.id or before.attrs.sget("name")
            before = before.prev
        node = node.parent if before is None else None
        if anchor := (node.id if node and node.tag != "body" else "") or marker:
            return anchor
    return ""
