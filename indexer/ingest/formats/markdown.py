"""Read Markdown, with GitHub's anchors for its headings."""

import re
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING, Any

from bookcrawler.extraction import extract_html
from indexer.ingest.files.decoding import decode
from indexer.ingest.records.plain import plain
from indexer.ingest.source import Document

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_OWN_ANCHOR = re.compile(r"\s*\{:? ?#([\w.:-]+) ?\}$")
_RESERVED = ("doc_id", "url", "text", "deleted", "fetched_at", "headings", "sections")


def fields(data: bytes, encoding: str | None) -> Document:
    declared, source = _front_matter(decode(data, encoding))
    page = extract_html(_to_html(source), "", whole=True).fields()
    return page | declared | {"title": str(declared.get("title") or page["title"])}


def _front_matter(source: str) -> tuple[Document, str]:
    """The plain values and lists of a YAML header, and the text after it."""
    if not (match := _FRONT_MATTER.match(source)):
        return {}, source
    import yaml

    try:
        header = yaml.safe_load(match[1])
    except (yaml.YAMLError, ValueError, RecursionError):
        header = None
    if not isinstance(header, dict):  # so the dashes were a rule, and this is text
        return {}, source
    flat = {str(name).lower(): value for name, value in header.items() if _is_flat(value)}
    declared = {name: plain(value) for name, value in flat.items() if name not in _RESERVED}
    return declared, source[match.end() :]


def _is_flat(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, list | dict | tuple | bytes | None) for item in items)


def _to_html(source: str) -> str:
    parser = _parser()
    tokens = parser.parse(source)
    used: Counter[str] = Counter()
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and (parts := tokens[index + 1].children):
            words = "".join(part.content for part in parts if part.type in ("text", "code_inline"))
            slug = re.sub(r"[^\w\- ]", "", words.strip().lower()).replace(" ", "-")
            if own := _OWN_ANCHOR.search(parts[-1].content):
                slug, parts[-1].content = own[1], parts[-1].content[: own.start()]
            token.attrSet("id", f"{slug}-{used[slug]}" if used[slug] else slug)
            used[slug] += 1
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt().enable(["table", "strikethrough"])
