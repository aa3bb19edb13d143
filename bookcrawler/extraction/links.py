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
    is_file = not url.startswith(_WEB)  # whose neighbours are files, wherever it was to be served
    return (node and not is_file and resolve(url, node.attrs.sget("href"))) or url


def canonical_url(tree: LexborHTMLParser, base: str) -> str | None:
    """Only the head counts: in the body, anyone who can post a comment could put one."""
    node = tree.head and tree.head.css_first('link[rel~="canonical" i][href]')
    return resolve(base, node.attrs.sget("href")) if node else None


def list_links(tree: LexborHTMLParser, base: str) -> list[str]:
    """What a crawler may follow: absolute http(s) URLs without fragments, each once."""
    hrefs = _hrefs(tree.css('a[href], area, frame, iframe, link[rel~="alternate" i][hreflang]'))
    urls = _absolute(base, dict.fromkeys(href.partition("#")[0] for href in hrefs))
    return list(dict.fromkeys(url for url in urls.values() if url and url.startswith(_WEB)))


def list_outlinks(content: LexborNode, base: str) -> list[str]:
    """Each target of the links in `content`, as its document's `url` with any "#anchor".

    `base` is the page's URL, or else its place in a folder that stands for a site.
    """
    links = [href.partition("#") for href in _hrefs(content.css("a[href], area")) if href != "#"]
    pages = {page for page, _, _ in links}
    if base.startswith(_WEB):
        urls = {page: url and normalize(url) for page, url in _absolute(base, pages).items()}
        urls[""] = normalize(base)
    else:
        urls = {page: _from_file(base, page) for page in pages}
    targets = ((urls[page], _anchor(fragment)) for page, _, fragment in links)
    return list(dict.fromkeys(f"{url}#{to}" if to else url for url, to in targets if url))


def _anchor(fragment: str) -> str:
    return "" if "=" in fragment and has_secret(f"?{fragment}") else unquote(fragment)


def _hrefs(nodes: list[LexborNode]) -> list[str]:
    """The distinct references, less those marked nofollow."""
    hrefs = (
        (element.get("href") or element.get("src") or "").strip()
        for element in (node.attributes for node in nodes)
        if "nofollow" not in (element.get("rel") or "").lower()
    )
    return list(filter(None, dict.fromkeys(hrefs)))


def _absolute(base: str, targets: Iterable[str]) -> dict[str, str | None]:
    # A target with a path resolves alike from every page of a folder, so the cache serves them all.
    folder = resolve(base, ".") or base
    return {to: resolve(base if to.startswith("?") else folder, to) for to in targets}


def _from_file(path: str, target: str) -> str | None:
    if _ELSEWHERE.match(target):
        return normalize(target)
    target = unquote(target.partition("?")[0])
    if not (path and target):
        return path
    if posixpath.basename(target) in ("", ".", ".."):
        target += "/index.html"
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))


@lru_cache(maxsize=8192)
def resolve(base: str, target: str) -> str | None:
    """`target` as an absolute URL, or None if it is malformed or empty."""
    if not (target := target.strip()):
        return None
    try:
        scheme, colon, rest = urljoin(base, target).partition("://")
    except ValueError:
        return None
    return scheme.lower() + colon + rest if colon else scheme
