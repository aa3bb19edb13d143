import csv
import hashlib
import json

import pytest
from crawling import Answer, page

from bookcrawler.settings import USER_AGENT
from bookcrawler.spiders.books import amount, copies, without_teaser

OPENING = "A lighthouse keeper finds a door at the foot of the sta"
STORY = f"{OPENING}irs, and opens it."


def book(title, description=f"{OPENING} {STORY} ...more", upc="<td>u1</td>"):
    about = f'<div id="product_description"></div><p>{description}</p>' if description else ""
    return Answer(
        f"""<html><head><meta name="robots" content="NOARCHIVE,NOCACHE"></head><body>
        <ul class="breadcrumb"><li><a>Home</a></li><li><a>Books</a></li><li><a>Poetry</a></li></ul>
        <article class="product_pod"><p class="star-rating One"></p><p class="price_color">£1</p>
        </article><div class="product_main"><h1>{title}</h1><p class="price_color">£12.50</p>
        <p class="availability"> In stock (22 available) </p><p class="star-rating Four"></p>
        </div>{about}<table><tr><th>UPC</th>{upc}</tr></table></body></html>"""
    )


def shop(site, *listings):
    for number, books in enumerate(listings):
        cards = "".join(
            f'<article class="product_pod"><h3><a href="{b}">…</a></h3></article>' for b in books
        )
        more = f'<li class="next"><a href="/page-{number + 2}">next</a></li>'
        body = cards + more * (number + 1 < len(listings))
        site.pages[f"/page-{number + 1}" if number else "/"] = page("Shop", body=body)
        site.pages.update(books)


def test_a_shop_is_crawled_in_parts_and_its_feeds_stay_whole(site, crawler):
    shop(site, {"/a": book("Crème")}, {"/b": book("=1+1", description="")}, {"/c": book("C")})
    feeds = ("-O", "books.json", "-O", "books.csv")
    output = crawler.run("crawl", "books", *feeds, start=site.url, max_pages=2, CONTACT="me@x.org")
    assert [seen.path for seen in site.seen] == ["/robots.txt", "/", "/a", "/page-2", "/b"]
    assert {seen.headers["User-Agent"] for seen in site.seen} == {f"{USER_AGENT} (+me@x.org)"}
    assert "4 pages, 2 documents stored, 0 rejects" in output
    assert "description 1" in output
    assert "WARNING" not in output
    first = crawler.documents(site)["/a"]
    assert first.pop("fetched_at").endswith("Z")
    assert first == {
        "doc_id": hashlib.sha1(f"{site.url}/a".encode()).hexdigest()[:12],
        "url": f"{site.url}/a",
        "title": "Crème",
        "text": f"Crème\n{STORY}",
        "description": f"{OPENING} {STORY} ...more",
        "category": "Poetry",
        "price": 12.5,
        "currency": "GBP",
        "rating": 4,
        "availability": 22,
        "upc": "u1",
    }

    site.seen.clear()
    crawler.run("crawl", "books", "-o", "new.jsonl", start=site.url)
    assert site.requested() == ["/page-3", "/c"]
    assert json.loads((crawler.folder / "new.jsonl").read_text())["title"] == "C"

    site.seen.clear()
    assert "Nothing is due" in crawler.run("crawl", "books", *feeds, start=site.url)
    assert not site.seen
    as_json = (crawler.folder / "books.json").read_text("utf-8")
    assert "Crème" in as_json
    assert [item["title"] for item in json.loads(as_json)] == ["Crème", "=1+1", "C"]
    with (crawler.folder / "books.csv").open(encoding="utf-8") as file:
        assert [row["title"] for row in csv.DictReader(file)] == ["Crème", "'=1+1", "C"]
    assert len(list(crawler.data.glob("documents/*"))) == 2


def test_rejects_and_fields_that_are_always_empty_are_pointed_out(site, crawler):
    shop(site, {"/a": book("A", upc=""), "/nameless": book("")})
    output = crawler.run("crawl", "books", start=site.url)
    assert "1 document stored, 1 reject" in output
    assert "WARNING: upc is empty in every document" in output
    [rejects] = crawler.data.glob("rejects/*.jsonl")
    reject = json.loads(rejects.read_text())
    assert (reject["reason"], reject["item"]["url"]) == ("it has no title", f"{site.url}/nameless")


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        (f"{OPENING} {STORY} ...more", STORY),
        (f"{OPENING.replace('a door', '€adoor')} {STORY} ...more", STORY),
        (f"{STORY} ...more", STORY),
        (f"{STORY} {STORY}", f"{STORY} {STORY}"),
        ("Run. Run. Run for the hills. ...more", "Run. Run. Run for the hills."),
        ("", ""),
    ],
)
def test_without_teaser(description, expected):
    assert without_teaser(description) == expected


def test_prices_and_stock():
    prices = ["£51.77", "Â£1,234.50", "1.234,5 €", "$1,200", "£7", "free"]
    assert list(map(amount, prices)) == [51.77, 1234.5, 1234.5, 1200, 7, None]
    assert list(map(copies, ["In stock (3 available)", "Out of stock", "In stock"])) == [3, 0, None]
