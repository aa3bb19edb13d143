"""Read Markdown, with GitHub's anchors for its headings."""

import re
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING

from bookcrawler.extraction.html import extract_html
from bookcrawler.extraction.outline import slug_of, unique_anchor
from bookcrawler.extraction.page import Page

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_OWN_ANCHOR = re.compile(r"\s*\{:? ?#([\w.:-]+) ?\}$")


def extract_markdown(source: str, address: str = "") -> Page:
    """`address` is its place in a folder, as in "/guide/a.md", for its links."""
    return extract_html(_to_html(source), address, whole=True, links=False)


def _to_html(source: str) -> str:
    parser = _parser()
    tokens = parser.parse(source)
    used: Counter[str] = Counter()
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and (parts := tokens[index + 1].children):
            words = "".join(part.content for part in parts if part.type in ("text", "code_inline"))
            slug = slug_of(words)
            if own := _OWN_ANCHOR.search(parts[-1].content):
                slug, parts[-1].content = own[1], parts[-1].content[: own.start()]
            token.attrSet("id", unique_anchor(slug, used))
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt().enable(["table", "strikethrough"])
