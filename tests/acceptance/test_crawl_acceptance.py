"""The crawler against the real pages and checks in ../shared, when that folder is there."""

import gzip
import json
import subprocess
import sys
import tarfile
from pathlib import Path
from urllib.parse import unquote

import pytest
from crawling import Answer, plain
from pure_portal import ORGANISATION, build_portal
from scrapy.http import HtmlResponse

import indexer
from bookcrawler.spiders.books import RATINGS, without_teaser
from bookcrawler.spiders.pure import PureSpider

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
DATA = SHARED / "data"
pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is not there")


def book_records():
    return [json.loads(line) for line in (DATA / "books/records.jsonl").read_bytes().splitlines()]


def test_the_saved_bookshop_agrees_with_another_crawlers_records(site, crawler):
    with tarfile.open(DATA / "books/pages.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            path = member.name.partition("pages")[2]
            site.pages[path] = Answer(archive.extractfile(member).read())
    site.pages["/"] = site.pages["/index.html"]
    crawler.run("crawl", "books", start=site.url, max_pages=2)
    assert len(site.seen) == 43
    crawler.run("crawl", "books", start=site.url)
    records = {r["url"].removeprefix("https://books.toscrape.com"): r for r in book_records()}
    books = crawler.documents(site)
    assert len(books) == 59
    for path, book in books.items():
        record = records[path]
        assert (book["title"], book["category"]) == (record["title"], record["category"])
        assert f"£{book['price']:.2f}" == record["price"]
        assert book["rating"] == RATINGS[record["stars"].split()[1]]
        assert f"In stock ({book['availability']} available)" == record["availability"]
        assert book["description"] == record["description"].strip()
    index = indexer.build(crawler.data / "documents")
    assert sum(index.search(b["title"])[0].doc_id == b["doc_id"] for b in books.values()) >= 56


def test_no_real_description_keeps_its_teaser():
    texts = [without_teaser(record["description"] or "") for record in book_records()]
    assert not [text for text in texts if text.endswith("...more")]
    assert not [text for text in texts if len(text) > 400 and text[:200] in text[200:]]


def test_a_mock_pure_portal_gives_back_every_publication(site, crawler):
    lines = gzip.decompress((DATA / "pure/publications.jsonl.gz").read_bytes()).splitlines()
    works = {}
    for work in map(json.loads, lines):
        work["slug"] = work["url"].rstrip("/").rpartition("/")[2]
        works[work["slug"]] = work
    members = {}
    for work in works.values():
        for profile in work["author_urls"] or ["unlinked"]:
            members.setdefault(profile.rstrip("/").rpartition("/")[2], []).append(work)
    build_portal(site, members)
    robots = (DATA / "pure/robots.txt").read_text()
    site.pages["/robots.txt"] = plain(robots.replace("Crawl-Delay: 5", ""))
    crawler.run("crawl", "pure", start=f"{site.url}{ORGANISATION}/")
    documents = crawler.documents(site)
    assert len(documents) == len(works) > 1000

    def tidy(text):
        return " ".join((text or "").split())

    for slug, work in works.items():
        document = documents[f"/en/publications/{slug}/"]
        assert document["title"] == tidy(work["title"])
        assert document["text"] == tidy(work["text"]) or "@" in work["text"]
        assert document["authors"] == list(map(tidy, work["authors"]))
        assert set(document["keywords"]) == set(map(tidy, work["keywords"]))
        assert len(document["author_urls"]) == len(set(work["author_urls"]))
        assert document.get("year") == work["year"]
        assert unquote(work["doi"] or "").endswith(document.get("doi", ""))
        assert ("doi" in document) == bool(work["doi"])
    assert "someone@example.org" not in str(documents)


@pytest.mark.parametrize(
    ("name", "callback", "part"),
    [
        ("persons", "parse_members", "/persons/"),
        ("publications", "parse_listing", "/publications/"),
    ],
)
def test_real_pure_listings_lead_to_their_results_and_pages_only(name, callback, part):
    base = "https://pureportal.coventry.ac.uk/en"
    body = (DATA / f"pure/html/organisation-{name}.html").read_bytes()
    response = HtmlResponse(f"{base}/organisations/x/{name}/", body=body)
    urls = [r.url for r in getattr(PureSpider(start=response.url), callback)(response)]
    results = [url for url in urls if url.startswith(base + part)]
    assert len(results) == len(response.css("h3.title")) > 0
    assert all(f"/{name}/" in url and "ordering" not in url for url in set(urls) - set(results))
    assert len(urls) > len(results)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_conformance(request, database):
    command = f"{sys.executable} -m scrapy crawl site -a start={{url}} -s DATA_DIR={{data}}"
    if database == "postgresql":
        command += f" -s FRONTIER_URL={request.getfixturevalue('postgres').new_database()}"
    check = [
        sys.executable,
        SHARED / "checks/crawl_conformance.py",
        "--jobs",
        "6",
        "--cmd",
        command,
    ]
    result = subprocess.run(check, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
