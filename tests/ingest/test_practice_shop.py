import runpy
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import pytest
from parsel import Selector

SHOP = Path(__file__).parents[2] / "data/shop/shop.py"


def fetch(url):
    with build_opener(ProxyHandler({})).open(url, timeout=5) as response:
        return response.read().decode()


def test_the_listings_lead_to_every_book():
    with runpy.run_path(str(SHOP))["serving"]() as home:
        books, listing = [], "/"
        while listing:
            page = Selector(fetch(urljoin(home, listing)))
            links = page.css("article.product_pod h3 a::attr(href)").getall()
            assert len(links) == 20
            books += [Selector(fetch(urljoin(home, link))) for link in links]
            listing = page.css("li.next a::attr(href)").get()
        assert "User-agent" in fetch(f"{home}robots.txt")
        with pytest.raises(HTTPError, match="404"):
            fetch(f"{home}catalogue/page-4.html")
    assert len({book.css("table td::text").get() for book in books}) == 60
    descriptions = [book.css("#product_description + p::text").get() for book in books]
    assert descriptions.count(None) == 1
    assert any(text.endswith(" ...more") for text in filter(None, descriptions))
