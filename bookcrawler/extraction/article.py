"""Narrow a page that is an article down to its prose."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

MAIN_SHARE = 0.8  # a child with this share of its parent's prose is the main content
LINK_SHARE = 0.7  # a block with more than this share of its text in links is navigation
PARAGRAPH_LENGTH = 100  # characters
ARTICLE_LENGTH = 5 * PARAGRAPH_LENGTH
MAX_STEPS = 50

_ACCORDIONS = "details, [aria-expanded][aria-controls], [class*=accordion], :is(h2, h3) > button"
_PARTS = f"pre, table, dl, {_ACCORDIONS}"
_WRAPPERS = {
    "article",
    "center",
    "div",
    "form",
    "main",
    "section",
    "span",
    "table",
    "tbody",
    "td",
    "tr",
}


def prose_length(node: LexborNode) -> int:
    """Characters outside links, not counting white space."""
    length = _length(node)
    return length and length - sum(map(_length, node.css("a[href]")))


def declared_article(body: LexborNode) -> LexborNode | None:
    """The one element that the page marks as its article, if that holds enough to be believed."""
    for selector in ("[itemprop~=articleBody]", "article:has(h1)"):
        nodes = body.css(selector)
        if len(nodes) == 1 and prose_length(nodes[0]) >= ARTICLE_LENGTH:
            return nodes[0]
    return None


def narrow(root: LexborNode) -> LexborNode:
    """The innermost element that wraps the prose, with its lists of links removed."""
    for _ in range(MAX_STEPS):
        if not (child := _main_child(root)):
            break
        root = child
    if not is_mostly_links(root):  # else the links are what the article is for
        _remove_teasers(root)
    return root


def spare(node: LexborNode | None, spared: set[int]) -> None:
    """Add a node and its ancestors to `spared`, so that none of them is measured again."""
    while node is not None and node.mem_id not in spared:
        spared.add(node.mem_id)
        node = node.parent


def _remove_teasers(root: LexborNode) -> None:
    spared = {root.mem_id}
    for node in root.css("pre, table"):
        spare(node, spared)
    for node in reversed(root.css(":is(ul, ol, div, p, section):not(pre *, table *)")):
        if node.mem_id in spared:
            continue
        if is_mostly_links(node):
            node.decompose()
        elif _length(node) >= ARTICLE_LENGTH:
            spare(node, spared)


def _main_child(parent: LexborNode) -> LexborNode | None:
    """The wrapper that holds nearly all of the parent's prose, unless a sibling continues it."""
    children = [(prose_length(child), child) for child in parent.iter() if child.is_element_node]
    if not children:
        return None
    *others, (length, main) = sorted(children, key=lambda pair: pair[0])
    if main.tag not in _WRAPPERS or length < MAIN_SHARE * prose_length(parent):
        return None
    return None if any(_continues(main, other, size) for size, other in others) else main


def _continues(main: LexborNode, sibling: LexborNode, length: int) -> bool:
    """Whether a sibling is more of the same text: prose, a list, code, or a section like it."""
    if sibling.css_first(_PARTS):
        return length > 0
    classes = main.attrs.get("class")
    same_class = classes and sibling.attrs.get("class") == classes
    alike = same_class or sibling.tag == main.tag == "section"
    prose = length if alike else sum(map(prose_length, sibling.css("p, blockquote, li")))
    return prose >= PARAGRAPH_LENGTH


def is_mostly_links(node: LexborNode) -> bool:
    linked = sum(map(_length, node.css("a[href]")))
    return linked > 0 and linked > LINK_SHARE * _length(node)


def _length(node: LexborNode) -> int:
    return len("".join(node.text().split()))
