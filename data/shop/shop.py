"""A practice bookshop on loopback, in the markup and paths of books.toscrape.com.

Run `python data/shop/shop.py [PORT]` to serve it until interrupted.
"""

import argparse
import re
import threading
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

BOOKS_PER_PAGE = 20
TEASER_LENGTH = 240  # a longer description opens with a teaser this long
ROBOTS_TXT = "User-agent: *\nDisallow: /basket/\n"
STARS = ("One", "Two", "Three", "Four", "Five")


@dataclass(frozen=True)
class Book:
    number: int
    title: str
    category: str
    price: float
    rating: int
    stock: int
    upc: str
    description: str = ""

    @property
    def path(self) -> str:
        letters = unicodedata.normalize("NFKD", self.title).encode("ascii", "ignore").decode()
        slug = "-".join(re.findall(r"\w+", letters.lower().replace("'", "")))
        return f"/catalogue/{slug}_{self.number}/index.html"


def load_books() -> list[Book]:
    entries = tomllib.loads(Path(__file__).with_name("books.toml").read_text("utf-8"))["book"]
    for entry in entries:
        entry["description"] = " ".join(entry.get("description", "").split())
    return [Book(number, **entry) for number, entry in enumerate(entries, 1)]


def site() -> dict[str, str]:
    """The content of every path."""
    books = load_books()
    shelves = [books[at : at + BOOKS_PER_PAGE] for at in range(0, len(books), BOOKS_PER_PAGE)]
    pages = {book.path: _detail(book) for book in books}
    for number, shelf in enumerate(shelves, 1):
        pages[f"/catalogue/page-{number}.html"] = _listing(shelf, number, len(shelves))
    pages["/"] = pages["/index.html"] = pages["/catalogue/page-1.html"]
    pages["/robots.txt"] = ROBOTS_TXT
    return pages


@contextmanager
def serving(port: int = 0) -> Iterator[str]:
    """Serve the shop on 127.0.0.1 and yield its URL, which ends in "/". Port 0 takes a free one."""
    pages = site()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path not in pages:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            body = pages[path].encode()
            kind = "text/plain" if path.endswith(".txt") else "text/html"
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Keep quiet: the crawler reports on its own requests."""

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _page(title: str, trail: str, content: str) -> str:
    return f"""<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8"><title>{escape(title)} | Practice Bookshop</title></head>
<body>
<ul class="breadcrumb">
  <li><a href="/index.html">Home</a></li>{trail}<li class="active">{escape(title)}</li>
</ul>
{content}
<footer>A shop to practise crawling on. Nothing is for sale.</footer>
</body>
</html>
"""


def _listing(books: list[Book], number: int, last: int) -> str:
    pager = f'<li class="current">Page {number} of {last}</li>'
    if number > 1:
        link = f'<a href="/catalogue/page-{number - 1}.html">previous</a>'
        pager = f'<li class="previous">{link}</li>{pager}'
    if number < last:
        pager += f'<li class="next"><a href="/catalogue/page-{number + 1}.html">next</a></li>'
    cards = "".join(map(_card, books))
    content = f'<h1>All products</h1><ol class="row">{cards}</ol><ul class="pager">{pager}</ul>'
    return _page("All products", "", content)


def _card(book: Book) -> str:
    return f"""
<li><article class="product_pod">
  <p class="star-rating {STARS[book.rating - 1]}"></p>
  <h3><a href="{book.path}" title="{escape(book.title)}">{escape(book.title)}</a></h3>
  <div class="product_price">
    <p class="price_color">£{book.price:.2f}</p>
    <p class="instock availability">In stock</p>
  </div>
</article></li>"""


def _detail(book: Book) -> str:
    trail = (
        '<li><a href="/catalogue/page-1.html">Books</a></li>'
        f'<li><a href="/catalogue/page-1.html">{escape(book.category)}</a></li>'
    )
    availability = f"In stock ({book.stock} available)"
    content = f"""<div id="content_inner"><article class="product_page">
<div class="product_main">
  <h1>{escape(book.title)}</h1>
  <p class="price_color">£{book.price:.2f}</p>
  <p class="instock availability">{availability}</p>
  <p class="star-rating {STARS[book.rating - 1]}"></p>
</div>
{_description(book.description)}
<div class="sub-header"><h2>Product Information</h2></div>
<table class="table table-striped">
  <tr><th>UPC</th><td>{book.upc}</td></tr>
  <tr><th>Product Type</th><td>Books</td></tr>
  <tr><th>Price (incl. tax)</th><td>£{book.price:.2f}</td></tr>
  <tr><th>Availability</th><td>{availability}</td></tr>
</table>
</article></div>"""
    return _page(book.title, trail, content)


def _description(text: str) -> str:
    """As on the real site, a long description repeats its opening, cut in mid-word."""
    if not text:
        return ""
    if len(text) > TEASER_LENGTH:
        text = f"{text[:TEASER_LENGTH]} {text} ...more"
    heading = '<div id="product_description" class="sub-header"><h2>Product Description</h2></div>'
    return f"{heading}\n<p>{escape(text)}</p>"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve the practice bookshop.")
    parser.add_argument("port", nargs="?", type=int, default=0, help="default: any free port")
    with serving(parser.parse_args().port) as url, suppress(KeyboardInterrupt):
        print(f"The bookshop is at {url} (Ctrl-C stops it)", flush=True)
        threading.Event().wait()
