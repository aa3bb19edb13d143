"""Read what a page says about itself: title, description, language, date, robots rules."""

from __future__ import annotations

import re
from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

Metas = list[tuple[str, str]]

MAX_REFRESH_SECONDS = 15

_DESCRIPTIONS = ("description", "og:description", "twitter:description", "dc.description")
_LANGUAGES = ("content-language", "og:locale", "dc.language")
_LOCALE_FOLDER = re.compile(r"(?<![^/])[a-z]{2}[-_][A-Z]{2}(?=/)")  # as in /de-DE/
_MAX_CANDIDATES = 50
_DATES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dc.date.issued", "dcterms.issued", "dc.date", "dcterms.date", "date", "pubdate"),
)
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
_DAY = re.compile(r"\s*(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)")
_ROBOTS_NAME = re.compile(r"robots|.*(bot|crawler|spider)(-\w+)?")
_ROBOTS_RULES = re.compile(
    r"(^|,)\s*(no(index|follow|archive|snippet)\s*(,|$)|max-snip|unavailable_)"
)
_REFRESH = re.compile(r"""(\d{0,9})[\d.]* ?[;, ] ?(?:url ?= ?)?(['"]?)(.+?)\2?$""", re.IGNORECASE)


def read_metas(tree: LexborHTMLParser) -> Metas:
    """Every meta tag as (lower-cased name, content), in page order."""
    metas = []
    for node in tree.css("meta[content]:not(noscript > [http-equiv])"):
        attributes = node.attributes
        content = " ".join((attributes["content"] or "").split())
        for key in ("name", "property", "http-equiv", "itemprop"):
            if content and (name := attributes.get(key)):
                metas.append((name.strip().lower(), content))
    return metas


def title(tree: LexborHTMLParser, metas: Metas) -> str:
    node = tree.css_first("title:not(svg title)")
    return (" ".join(node.text().split()) if node else "") or _first(metas, "og:title")


def description(metas: Metas) -> str:
    return _first(metas, *_DESCRIPTIONS)


def language(tree: LexborHTMLParser, metas: Metas, url: str) -> str:
    """The language without its region, so that en-GB and en_US facet together."""
    tag = _lang(tree.root) or _first(metas, *_LANGUAGES) or _inner_language(tree)
    tag = tag or next(reversed(_LOCALE_FOLDER.findall(url)), "")
    primary = re.match(r"[a-z]{2,3}(?![a-z])", tag.strip().lower())
    return primary[0] if primary else ""


def _inner_language(tree: LexborHTMLParser) -> str:
    """The language of an element that holds most of the text. A smaller one may be a quotation."""
    nodes = tree.css("[lang], [xml\\:lang]")[:_MAX_CANDIDATES]
    half = len(tree.body.text(strip=True)) / 2 if nodes and tree.body else 0
    return next((_lang(node) for node in nodes if len(node.text(strip=True)) > half), "")


def _lang(node: LexborNode | None) -> str:
    return (node.attrs.sget("lang") or node.attrs.sget("xml:lang")) if node else ""


def published(tree: LexborHTMLParser, metas: Metas) -> str | None:
    """The day of publication, from meta tags, else JSON-LD, else the article's one <time>."""
    candidates = [_first(metas, name) for name in _DATES]
    times = []
    for node in tree.css('script[type="application/ld+json"], time[datetime]'):
        if node.tag == "time":
            times.append(node.attributes)
        else:
            candidates += _LINKED_DATA_DATE.findall(node.text())
    candidates += [
        time["datetime"] or ""
        for time in times
        if len(times) == 1 or "pubdate" in time or time.get("itemprop") == "datePublished"
    ]
    return next(filter(None, map(iso_date, candidates)), None)


def iso_date(text: str) -> str | None:
    """The day that a year-first timestamp starts with, if there is such a day."""
    match = _DAY.match(text)
    try:
        return date(*map(int, match.groups())).isoformat() if match else None
    except ValueError:
        return None


def robots(metas: Metas) -> Metas:
    """The meta tags with directives for crawlers: for all, or for one of any name."""
    return [
        (name, content.lower())
        for name, content in metas
        if _ROBOTS_NAME.fullmatch(name) or _ROBOTS_RULES.search(content.lower())
    ]


def refresh_target(metas: Metas) -> str | None:
    """Where the page forwards to. A long wait is a session's time-out rather than a move."""
    match = _REFRESH.match(_first(metas, "refresh"))
    return match[3] if match and int(match[1] or 0) <= MAX_REFRESH_SECONDS else None


def _first(metas: Metas, *names: str) -> str:
    return next((content for wanted in names for name, content in metas if name == wanted), "")
