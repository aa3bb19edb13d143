"""books.toscrape.com, or any copy of it."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from scrapy import Request
from scrapy.http import Response

from bookcrawler.frontier import Entry, Fate
from bookcrawler.items import Book
from bookcrawler.spiders.base import PoliteSpider
from bookcrawler.spiders.selectors import text, texts

RATINGS = {"One": 1, "Two": 2, "Three": 3, "Four": 4, "Five": 5}
CURRENCIES = {"£": "GBP", "$": "USD", "€": "EUR"}
BOOKS_FIRST = 1  # the priority of books over the next listing


class BooksSpider(PoliteSpider):
    name = "books"
    start_urls = ["https://books.toscrape.com/"]  # noqa: RUF012

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.max_documents = None  # here `max_pages` counts listings

    def skip_reason(self, entry: Entry) -> tuple[Fate, str] | None:
        is_listing = "parse_book" not in entry.request
        if is_listing and self.max_pages and entry.depth >= self.max_pages:
            return Fate.PAST_LIMIT, f"it is listing {entry.depth + 1}"
        return super().skip_reason(entry)

    def parse(self, response: Response) -> Iterator[Book | Request]:
        if response.css(".product_main"):
            yield from self.parse_book(response)
            return
        for href in texts(response, "article.product_pod h3 a::attr(href)"):
            yield response.follow(href, self.parse_book, priority=BOOKS_FIRST)
        if href := text(response, "li.next a::attr(href)"):
            yield response.follow(href)

    def parse_book(self, response: Response) -> Iterator[Book]:
        # Other books' cards on the page have prices and stars too, hence `.product_main`.
        title = text(response, ".product_main h1")
        price = text(response, ".product_main .price_color")
        stars = text(response, ".product_main .star-rating::attr(class)").split()
        description = "".join(response.css("#product_description + p ::text").getall()).strip()
        table = {text(row, "th"): text(row, "td") for row in response.css("table tr")}
        yield Book(
            url=response.url,
            title=title,
            text=f"{title}\n{without_teaser(description)}".strip(),
            description=description,
            category=text(response, ".breadcrumb li:nth-child(3) a"),
            price=amount(price),
            currency=next((code for sign, code in CURRENCIES.items() if sign in price), ""),
            rating=next((RATINGS[word] for word in stars if word in RATINGS), None),
            availability=copies(text(response, ".product_main .availability")),
            upc=table.get("UPC", ""),
        )


def amount(price: str) -> float | None:
    """1234.5 from "£1,234.50" or "1.234,50 €". The decimal mark has one or two digits after it."""
    found = re.search(r"(\d[\d., ]*?)(?:[.,](\d\d?))?(?![\d., ]*\d)", price)
    return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0")) if found else None


def copies(availability: str) -> int | None:
    if found := re.search(r"\d[\d,]*", availability):
        return int(found[0].replace(",", ""))
    return 0 if re.search("out of stock|unavailable", availability, re.IGNORECASE) else None


def without_teaser(description: str) -> str:
    """The site shows "OPENING FULL-TEXT ...more", with the opening cut anywhere. Keep the rest."""
    full = " ".join(description.split())
    if not full.endswith("...more"):
        return full
    full = full.removesuffix("...more").rstrip()
    # The longest opening that is said again straight away. A short one is the author's own.
    # The two copies may differ in spaces and symbols, so only letters and digits are compared.
    words = full.split()
    bare = [re.sub(r"\W", "", word) for word in words]
    letters, cuts = "".join(bare), list(accumulate(map(len, bare)))
    for count, cut in reversed(list(enumerate(cuts, 1))):
        if 20 <= cut <= len(letters) // 2 and letters.startswith(letters[:cut], cut):
            return " ".join(words[count:])
    return full
