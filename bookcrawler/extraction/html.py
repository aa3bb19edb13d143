"""Read an HTML page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bookcrawler.extraction import metadata
from bookcrawler.extraction.content import kind_of, main_content
from bookcrawler.extraction.links import base_url, canonical_url, list_links, resolve
from bookcrawler.extraction.page import Page
from bookcrawler.extraction.text import MARKS, lay_out

if TYPE_CHECKING:
    pass

_NOT_TEXT = "script, style, noscript, template, svg, iframe, object, canvas, video, audio, select"
_APP_MOUNTS = "#root, #app, #__next, #__nuxt, app-root, [ng-app], [data-reactroot], noscript"
SHELL_TEXT = 200


def extract_html(html: str, url: str, *, whole: bool = False, links: bool = True) -> Page:
    """Read a page; relative links are resolved against `url`.

    `whole` says that all of the page is content. `links=False` saves listing its links.
    """
    from selectolax.lexbor import LexborHTMLParser

    for mark in MARKS:
        html = html.replace(mark, "")
    tree = LexborHTMLParser(html)
    metas = metadata.read_metas(tree)
    base = base_url(tree, url)
    refresh = metadata.refresh_target(metas)
    title = metadata.title(tree, metas)
    date = metadata.published(tree, metas)
    outlinks = list_links(tree, base) if links else []
    canonical = canonical_url(tree, base)
    scripted = tree.css_first("script") is not None
    mounted = scripted and tree.css_first(_APP_MOUNTS) is not None
    text, headings, sections = "", [], []
    if body := tree.body:
        for node in reversed(body.css(_NOT_TEXT)):
            node.decompose()
        text, headings, sections = lay_out(body if whole else main_content(body, kind_of(body, metas, date is not None)))
    return Page(
        title=title or next(iter(headings), ""),
        text=text,
        description=metadata.description(metas),
        language=metadata.language(tree, metas),
        date=date,
        headings=headings,
        sections=sections,
        links=outlinks,
        canonical=canonical,
        robots=metadata.robots(metas),
        refresh=resolve(base, refresh) if refresh else None,
        looks_like_shell=(scripted and not text) or (mounted and len(text) < SHELL_TEXT),
    )
