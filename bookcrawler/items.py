"""The kinds of document that spiders yield."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

# What the validating pipeline reads from a field's metadata.
REQUIRED = {"required": True}
OPTIONAL = {"optional": True}  # many sites never fill it, so no warning if it stays empty


def checked(expected: str, test: Callable[[Any], object]) -> dict[str, Any]:
    """The field may be empty, but a value has to pass the test."""
    return {"expected": expected, "test": test}


AMOUNT = checked("a number", lambda amount: type(amount) in (int, float) and amount >= 0)
COUNT = checked("a count", lambda count: type(count) is int and count >= 0)
STARS = checked("1 to 5", lambda stars: stars in range(1, 6))
YEAR = checked("a year", lambda year: year in range(1000, 3000))


@dataclass(kw_only=True)
class Document:
    """The pipeline sets `doc_id` and `fetched_at`. Fields that are None are not written."""

    doc_id: str = ""
    url: str
    title: str
    text: str
    fetched_at: str = ""


@dataclass(kw_only=True)
class Book(Document):
    # No `noarchive`: books.toscrape.com exists to be scraped, yet its shop template sends that
    # directive with every page, which would leave the books without snippets.
    title: str = field(metadata=REQUIRED)
    description: str = ""
    category: str = ""
    price: float | None = field(default=None, metadata=AMOUNT)
    currency: str = ""
    rating: int | None = field(default=None, metadata=STARS)
    availability: int | None = field(default=None, metadata=COUNT)
    upc: str = ""


@dataclass(kw_only=True)
class WebPage(Document):
    title: str = field(metadata=OPTIONAL)
    description: str | None = field(default=None, metadata=OPTIONAL)
    language: str | None = field(default=None, metadata=OPTIONAL)
    date: str | None = field(default=None, metadata=OPTIONAL)
    headings: list[str] | None = field(default=None, metadata=OPTIONAL)
    sections: list[dict[str, Any]] | None = field(default=None, metadata=OPTIONAL)
    outlinks: list[str] | None = field(default=None, metadata=OPTIONAL)
    noarchive: bool | None = field(default=None, metadata=OPTIONAL)


@dataclass(kw_only=True)
class Publication(Document):
    title: str = field(metadata=REQUIRED)
    keywords: list[str] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    author_urls: list[str] = field(default_factory=list)
    year: int | None = field(default=None, metadata=YEAR)
    doi: str | None = None
    journal: str | None = field(default=None, metadata=OPTIONAL)
    published: str | None = field(default=None, metadata=OPTIONAL)
    noarchive: bool | None = field(default=None, metadata=OPTIONAL)
