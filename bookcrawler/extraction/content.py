"""Find a page's main content among its menus, sidebars and footers."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode


def main_content(body: LexborNode) -> LexborNode:
    root = body.css_first("main, [role=main]") or body
    for node in reversed(root.css("nav, footer, [role=navigation], a.headerlink")):
        node.decompose()
    return root
