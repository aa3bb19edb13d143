"""Lay an element out as plain text: a line a block, with the offsets of its sections.

Joining text nodes in Python is slow. Instead, marks are put into the tree at the edges of blocks,
the parser joins all the text in one call, and the result is split at the marks.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from bookcrawler.extraction.inline import tidy_inline
from bookcrawler.extraction.page import Section

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

# The marks are noncharacters, which Unicode keeps for a program's own use.
_BREAK = "\ufdd0"  # the edge of a block
_SECTION = "\ufdd1"  # before the number of a heading that has an anchor
_VERBATIM = "\ufdd2"  # before the "+" that opens a <pre>, or the "-" that closes it
_TARGET = "\ufdd3"  # around the number of an anchor that is no heading's
_MARKS = (_BREAK, _SECTION, _VERBATIM, _TARGET)
_MARK_REFERENCE = re.compile(r"&#(?:[xX]0*[fF][dD][dD][0-3]|0*6497[6-9]);?")
MAX_HEADING = 200
_TERM = re.compile(r"(?=.*[^\W\d_]).{0,119}[^.:,!?。：]")  # a short line that is no sentence
# After an unclosed <p>, the anchor of the next term stands at the end of the last one's text.
_LATE_TARGET = re.compile(rf"([.!?])\s*(?={_TARGET}\d+{_TARGET}[^{_BREAK}.]{{0,120}}{_BREAK})")
_NEARBY_NODES = 8  # nodes, white space included

_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("legend", "li", "main", "nav", "ol", "p", "section", "summary", "table", "tr", "ul"),
}
_CELLS = frozenset(("td", "th", "button", "label", "textarea"))
_LAID_OUT = _BLOCKS | _CELLS | {"pre"}
_TARGETS = ":is(a[name], a[id], span[id], div[id]):not([href], pre *)"


def without_marks(html: str) -> str:
    """The source with U+FFFD for any mark that it holds itself, so that none passes for ours."""
    for mark in _MARKS:
        html = html.replace(mark, "\ufffd")
    return _MARK_REFERENCE.sub("\ufffd", html)


def lay_out(root: LexborNode) -> tuple[str, list[str], list[Section]]:
    """The text, headings and sections of `root`, which is altered on the way."""
    tidy_inline(root)
    nodes = [(tag, node) for node in root.traverse() if (tag := node.tag) in _LAID_OUT]
    titled = [  # every heading, and each defined term that has an anchor
        (node, anchor)
        for tag, node in nodes
        if (tag in _HEADINGS or tag == "dt") and ((anchor := _anchor(node)) or tag != "dt")
    ]
    targets = [node for node in root.css(_TARGETS) if node.tag == "a" or not node.child]
    for tag, node in nodes[1:] if root.tag in _LAID_OUT else nodes:
        if tag in _CELLS:
            node.insert_after(" ")
        elif tag == "pre":
            node.insert_before(f"{_BREAK}{_VERBATIM}+{_BREAK}")
            node.insert_after(f"{_BREAK}{_VERBATIM}-{_BREAK}")
        else:
            node.insert_before(_BREAK)
            node.insert_after(_BREAK)
    headings = [_heading_text(node) for node, _ in titled]
    places = [
        (_defined_term(node) or headings[n], anchor) for n, (node, anchor) in enumerate(titled)
    ]
    for number, (node, anchor) in enumerate(titled):
        if anchor and headings[number]:
            node.insert_before(f"{_BREAK}{_SECTION}{number}{_BREAK}")
    for number, node in enumerate(targets):
        node.insert_before(f"{_TARGET}{number}{_TARGET}")
    text, sections = _read_marks(_visible_text(root), places, list(map(_anchor_name, targets)))
    return text, list(filter(None, headings)), sections


def _read_marks(
    marked: str, places: list[tuple[str, str]], targets: list[str]
) -> tuple[str, list[Section]]:
    """Split marked text into its lines, and find its sections.

    A section starts at each of `places`, which are (heading, anchor), and at a short line that
    follows one of the anchors named in `targets`, as a defined term does.
    """
    lines: list[str] = []
    sections: dict[int, Section] = {}
    start = verbatim = 0
    target = ""
    marked = _LATE_TARGET.sub(rf"\1{_BREAK}", marked) if targets else marked
    for block in filter(str.strip, marked.split(_BREAK)):
        if _TARGET in block:
            pieces = block.split(_TARGET)  # text and numbers by turns
            if not pieces[0].strip():
                target = targets[int(pieces[1])]
            if not (block := "".join(pieces[::2])).strip():
                continue
        if block[0] == _SECTION:
            sections[start] = Section(*places[int(block[1:])], start)
        elif block[0] == _VERBATIM:
            verbatim += 1 if block[1] == "+" else -1
        else:
            line = _code_text(block) if verbatim else " ".join(block.split())
            lines.append(line)
            if target and not verbatim and _TERM.fullmatch(line):
                sections.setdefault(start, Section(line, target, start))
            start += len(line) + 1
            target = ""
    return "\n".join(lines), list(sections.values())


def _visible_text(node: LexborNode) -> str:
    """The text without soft hyphens and zero-width spaces, which would split its words."""
    return node.text().replace("\xad", "").replace("\u200b", "").replace("\ufeff", "")


def _code_text(block: str) -> str:
    return "\n".join(map(str.rstrip, block.split("\n"))).strip("\n")


def _heading_text(node: LexborNode) -> str:
    blocks = (block for block in _visible_text(node).split(_BREAK) if _VERBATIM not in block)
    return " ".join(" ".join(blocks).split())[:MAX_HEADING]


def _defined_term(heading: LexborNode) -> str:
    """The part of a heading that has its own text for an id, as "Alias" in "Alias Directive"."""
    inner = (node for node in heading.css("[id], a[name]") if node.mem_id != heading.mem_id)
    return next(
        (term for n in inner if (term := _heading_text(n)).strip("<>") == _anchor_name(n)), ""
    )


def _anchor(heading: LexborNode) -> str:
    """The fragment that leads to a heading: its own, or one in, around or just before it."""
    if anchor := heading.id:
        return anchor
    if inner := heading.css_first("[id], a[name]"):
        return _anchor_name(inner)
    node = heading
    for _ in range(_NEARBY_NODES // 2):
        # Look among the empty siblings just before; if it is a first child, go up and repeat.
        marker = ""
        before = node.prev
        for _ in range(_NEARBY_NODES):
            if before is None or before.text().strip():
                break
            marker = marker or _anchor_name(before)
            before = before.prev
        parent = node.parent
        if before is not None or parent is None or parent.tag == "body":
            return marker
        if anchor := parent.id or marker:
            return anchor
        node = parent
    return ""


def _anchor_name(node: LexborNode) -> str:
    if not node.is_element_node:
        return ""
    return node.id or (node.attrs.sget("name") if node.tag == "a" else "")
