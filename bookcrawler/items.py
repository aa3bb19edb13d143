"""The kinds of document that spiders yield."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


def checked(expected: str, test: Callable[[Any], object]) -> Any:
    """A field that may be empty, but whose value must otherwise pass a test."""
    return field(default=None, metadata={"expected": expected, "test": test})


def optional() -> Any:
    """A field that many sites never fill, so that nobody is warned when it stays empty."""
    return field(default=None, metadata={"optional": True})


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
    title: str = field(metadata={"required": True})
    description: str = ""
    category: str = ""
    price: float | None = checked("a number", lambda price: type(price) is float and price >= 0)
    currency: str = ""
    rating: int | None = checked("1 to 5", lambda rating: rating in range(1, 6))
    availability: int | None = checked("a count", lambda count: type(count) is int and count >= 0)
    upc: str = ""


@dataclass(kw_only=True)
class WebPage(Document):
    title: str = field(metadata={"optional": True})
    description: str | None = optional()
    language: str | None = optional()
    date: str | None = optional()
    headings: list[str] | None = optional()
    sections: list[dict[str, Any]] | None = optional()
    outlinks: list[str] | None = optional()
    noarchive: bool | None = optional()


@dataclass(kw_only=True)
class Publication(Document):
    title: str = field(metadata={"required": True})
    keywords: list[str] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    author_urls: list[str] = field(default_factory=list)
    year: int | None = checked("a year", lambda year: year in range(1000, 3000))
    doi: str | None = None
    journal: str | None = optional()
    published: str | None = optional()
    noarchive: bool | None = optional()
