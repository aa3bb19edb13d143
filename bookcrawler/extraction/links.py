"""List the URLs that a page leads to."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urljoin

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_WEB = ("http://", "https://")


def base_url(tree: LexborHTMLParser, url: str) -> str:
    node = tree.css_first("base[href]")
    return (node and resolve(url, node.attrs.sget("href"))) or url


def canonical_url(tree: LexborHTMLParser, base: str) -> str | None:
    """Only the head counts: in the body, anyone who can post a comment could put one."""
    node = tree.head and tree.head.css_first('link[rel~="canonical" i][href]')
    return resolve(base, node.attrs.sget("href")) if node else None


def list_links(tree: LexborHTMLParser, base: str) -> list[str]:
    """Absolute http(s) URLs without fragments, each once, less those marked nofollow."""
    elements = (node.attributes for node in tree.css("a[href], area, frame, iframe"))
    targets = (
        element.get("href") or element.get("src") or ""
        for element in elements
        if "nofollow" not in (element.get("rel") or "").lower()
    )
    distinct = dict.fromkeys(target.partition("#")[0].strip() for target in targets)
    # A target with a path resolves alike from every page of a folder, so the cache serves them all.
    folder = resolve(base, ".") or base
    urls = (resolve(base if target.startswith("?") else folder, target) for target in distinct)
    return list(dict.fromkeys(url for url in urls if url and url.startswith(_WEB)))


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
