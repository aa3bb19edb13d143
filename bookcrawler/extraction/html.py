"""Read an HTML page."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from bookcrawler.extraction import metadata
from bookcrawler.extraction.markup import as_html, refuse_deep_nesting
from bookcrawler.extraction.page import Page
from bookcrawler.extraction.text import lay_out, without_marks

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

SHELL_TEXT = 200  # characters: "Loading…" or "Please enable JavaScript" is shorter

_NOT_TEXT = {
    *("script", "style", "noscript", "template", "noembed", "title", "svg", "canvas", "iframe"),
    *("object", "video", "audio", "select", "datalist", "rp", "rt", "annotation"),
}
_APP_MOUNTS = "#root, #app, #__next, #__nuxt, #___gatsby, app-root, [ng-app], [data-reactroot]"
# A footer that differs from page to page, so that comparing a site's pages does not find it.
_DATE_STAMP = re.compile(
    r"(this page )?(was )?last (modified|updated|edited)( on|:)?"
    r" [\w ,./:-]{0,20}\d{4}[\w ,./:+-]{0,25}",
    re.IGNORECASE,
)


def extract_html(
    html: str,
    url: str,
    *,
    whole: bool = False,
    links: bool = True,
    keep: str = "",
    drop: str = "",
) -> Page:
    """Read a page, or raise ExtractionError if it is nested past the limit.

    `url` may be a file's place in its folder, as in "/guide/a.html". `whole` says that all of the
    page is content; `keep` and `drop` are CSS selectors for what is and is not.
    `links=False` saves listing the links to follow.
    """
    from selectolax.lexbor import LexborHTMLParser

    from bookcrawler.extraction.links import (
        absolute_url,
        base_url,
        canonical_url,
        list_links,
        list_outlinks,
    )
    from bookcrawler.extraction.main_content import main_content, marked_content, page_type_of

    html = as_html(without_marks(html))
    refuse_deep_nesting(html)
    tree = LexborHTMLParser(html)
    metas = metadata.read_metas(tree)
    title = metadata.title(tree, metas)
    date = metadata.published(tree, metas)
    base = base_url(tree, url)
    to_follow = list_links(tree, base) if links else []
    refresh = metadata.refresh_target(metas)
    on_web = url.startswith(("http:", "https:"))
    page_type = page_type_of(tree, metas, dated=date is not None, on_web=on_web)

    body = tree.body or tree.create_node("body")  # a frameset has none
    scripted = tree.css_first("script") is not None
    dropped = _drop_non_text(body)
    language = metadata.language(tree, metas, url)
    content = body if whole else marked_content(body, keep, drop) or main_content(body, page_type)
    text, headings, sections = lay_out(content)
    above, _, last_line = text.rpartition("\n")
    if above and on_web and not (whole or keep) and _DATE_STAMP.fullmatch(last_line):
        text = above
        sections = [section for section in sections if section.start < len(text)]
    awaits_script = len(text) < SHELL_TEXT and (
        not text or "noscript" in dropped or body.css_first(_APP_MOUNTS) is not None
    )
    return Page(
        title=title or next(iter(headings), ""),
        text=text,
        description=metadata.description(metas),
        language=language,
        date=date,
        headings=headings,
        sections=sections,
        outlinks=list_outlinks(content, base),
        links=to_follow,
        canonical=canonical_url(tree, base),
        robots=metadata.robots(metas),
        refresh=absolute_url(base, refresh) if refresh else None,
        looks_like_shell=scripted and awaits_script,
    )


def _drop_non_text(body: LexborNode) -> set[str | None]:
    """Remove code, media and the like; return the names of the tags that were there."""
    nodes = [node for node in body.traverse() if node.tag in _NOT_TEXT]
    tags = {node.tag for node in nodes}
    for node in reversed(nodes):
        node.decompose()
    return tags
