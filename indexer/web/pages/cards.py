"""Present a document in a list: where it leads, and the facts worth a glance."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from markupsafe import Markup

import indexer
from indexer.display import is_link, printable
from indexer.ingest import Document
from indexer.schema import find_field
from indexer.web.common.paths import public_url
from indexer.web.common.wording import label, plain
from indexer.web.pages import grading, reader

MAX_TITLE = 300
MAX_FACT = 80
MAX_AUTHORS = 4
MAX_SECTIONS = 3  # besides the one that a hit leads to

_CURRENCY_SIGNS = {"GBP": "£", "USD": "$", "EUR": "€", "JPY": "¥"}


class SectionLink(NamedTuple):
    text: str
    href: str


@dataclass(frozen=True, slots=True)
class Card:
    doc_id: str
    title: str  # Markup, if it has highlights
    href: str  # the page on the web if there is one, else `reader_href`
    reader_href: str
    address: str
    facts: list[str]
    snippet: str = ""
    section: str = ""
    other_sections: tuple[SectionLink, ...] = ()
    fingerprint: str = ""  # for grades


def document_card(document: Document) -> Card:
    url = document.get("url", "")
    reader_href = reader.href(document["doc_id"])
    return Card(
        doc_id=document["doc_id"],
        title=_title(document),
        href=url if is_link(url) else reader_href,
        reader_href=reader_href,
        address=_address(document),
        facts=_facts(document),
    )


def hit_card(hit: indexer.Hit, query: str = "", sorted_by: str = "") -> Card:
    """A card that leads to the section of the hit's snippet. The reader highlights `query`."""
    document = hit.short_fields
    online = is_link(hit.url)
    passages = [each for each in hit.passages if each.heading and each.section_start]
    section = next((each for each in passages if hit.anchor and each.url == hit.url), None)
    reader_href = reader.href(hit.doc_id, query, section.section_start if section else None)
    others = [
        SectionLink(
            _truncate(each.heading, MAX_FACT),
            each.url if online else reader.href(hit.doc_id, query, each.section_start),
        )
        for each in passages[: MAX_SECTIONS + 1]
        if each is not section
    ]
    return Card(
        doc_id=hit.doc_id,
        title=Markup(hit.title_html) if 0 < len(hit.title) <= MAX_TITLE else _title(document),
        href=hit.url if online else reader_href,
        reader_href=reader_href,
        address=_address(document),
        facts=_facts(document, sorted_by),
        snippet=Markup(hit.snippet_html),
        section=_truncate(section.heading, MAX_FACT) if section else "",
        other_sections=tuple(others[:MAX_SECTIONS]),
        fingerprint=grading.fingerprint(document),
    )


def _truncate(text: str, most: int) -> str:
    return printable(text if len(text) <= most else f"{text[: most - 1]}…")


def _title(document: Document) -> str:
    return _truncate(document.get("title") or _address(document) or document["doc_id"], MAX_TITLE)


def _address(document: Document) -> str:
    url = public_url(document)
    shown = unquote(url.partition("://")[2]).removeprefix("www.") if is_link(url) else url
    return _truncate(shown or plain(document.get("filename")), MAX_TITLE)


def _facts(document: Document, sorted_by: str = "") -> list[str]:
    get = document.get
    rating = get("rating")
    facts = [
        _authors(get("authors") or get("author")),
        get("journal"),
        get("year") or get("published") or plain(get("date")).partition("T")[0],
        get("category"),
        get("series"),
        _price(get("price"), plain(get("currency"))),
        None if rating is None else f"★ {plain(rating)}",
    ]
    field = find_field(sorted_by, document)
    if field and field not in ("price", "rating", "url") and get(field) not in facts:
        facts.append(f"{label(field)}: {plain(get(field))}")
    return [_truncate(text, MAX_FACT) for fact in facts if (text := plain(fact))]


def _authors(authors: object) -> object:
    if isinstance(authors, list) and len(authors) > MAX_AUTHORS:
        return f"{plain(authors[: MAX_AUTHORS - 1])} and {len(authors) - MAX_AUTHORS + 1} more"
    return authors


def _price(price: object, currency: str) -> object:
    if not isinstance(price, int | float):
        return price
    sign = _CURRENCY_SIGNS.get(currency, currency)
    return f"{sign}{price:,.2f}" if len(sign) <= 1 else f"{price:,.2f} {sign}"
