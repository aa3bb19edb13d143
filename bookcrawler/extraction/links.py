"""List the URLs that a page leads to."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote, urljoin

from bookcrawler.urls import has_secret, normalize

if TYPE_CHECKING:
    from collections.abc import Iterable

    from selectolax.lexbor import LexborHTMLParser, LexborNode

_WEB = ("http://", "https://")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)


def base_url(tree: LexborHTMLParser, url: str) -> str:
    node = tree.css_first("base[href]")
    is_file = not url.startswith(_WEB)  # A local file links to its neighbours, whatever its base.
    return (node and not is_file and absolute_url(url, node.attrs.sget("href"))) or url


def canonical_url(tree: LexborHTMLParser, base: str) -> str | None:
    """The canonical link in the head. One in the body could come from a visitor's comment."""
    node = tree.head and tree.head.css_first('link[rel~="canonical" i][href]')
    return absolute_url(base, node.attrs.sget("href")) if node else None


def list_links(tree: LexborHTMLParser, base: str) -> list[str]:
    """What a crawler may follow: absolute http(s) URLs without fragments, each once."""
    hrefs = _hrefs(tree.css('a[href], area, frame, iframe, link[rel~="alternate" i][hreflang]'))
    urls = _absolute_urls(base, dict.fromkeys(href.partition("#")[0] for href in hrefs))
    return list(dict.fromkeys(url for url in urls.values() if url and url.startswith(_WEB)))


def list_outlinks(content: LexborNode, base: str) -> list[str]:
    """Each target of the links in `content`, as its document's `url` with any "#anchor".

    `base` is the page's URL, or else its place in a folder that stands for a site.
    """
    links = [href.partition("#") for href in _hrefs(content.css("a[href], area")) if href != "#"]
    pages = {page for page, _, _ in links}
    if base.startswith(_WEB):
        urls = {page: url and normalize(url) for page, url in _absolute_urls(base, pages).items()}
        urls[""] = normalize(base)
    else:
        urls = {page: _from_file(base, page) for page in pages}
    targets = ((urls[page], _anchor(fragment)) for page, _, fragment in links)
    return list(dict.fromkeys(f"{url}#{to}" if to else url for url, to in targets if url))


def _anchor(fragment: str) -> str:
    """The decoded fragment; empty if it holds a secret, as in "#access_token=…"."""
    return "" if "=" in fragment and has_secret(f"?{fragment}") else unquote(fragment)


def _hrefs(nodes: list[LexborNode]) -> list[str]:
    """The distinct references, less those marked nofollow."""
    hrefs = (
        (element.get("href") or element.get("src") or "").strip()
        for element in (node.attributes for node in nodes)
        if "nofollow" not in (element.get("rel") or "").lower()
    )
    return list(filter(None, dict.fromkeys(hrefs)))


def _absolute_urls(base: str, targets: Iterable[str]) -> dict[str, str | None]:
    # A target with a path resolves alike from every page of a folder, so the cache serves them all.
    folder = absolute_url(base, ".") or base
    return {to: absolute_url(base if to.startswith("?") else folder, to) for to in targets}


def _from_file(path: str, target: str) -> str | None:
    """Resolve a link in the local file at `path`, to a URL or to another file's path."""
    if _ELSEWHERE.match(target):
        return normalize(target)
    target = unquote(target.partition("?")[0])
    if not (path and target):
        return path
    if posixpath.basename(target) in ("", ".", ".."):
        target += "/index.html"
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))


@lru_cache(maxsize=8192)
def absolute_url(base: str, target: str) -> str | None:
    """`target` as an absolute URL, or None if it is malformed or empty."""
    if not (target := target.strip()):
        return None
    try:
        scheme, colon, rest = urljoin(base, target).partition("://")
    except ValueError:
        return None
    return scheme.lower() + colon + rest if colon else scheme
