"""Blocks that a site repeats are left out, whatever their markup."""

import pytest
from crawling import filler, page

from bookcrawler.extraction import extract_html
from bookcrawler.extraction.furniture import SAMPLE_SIZE, repeated, signature, strip

MENU = "<div><h2 id=menu>Acme</h2><div><a href=/>Start</a></div><div>Pricing</div></div>"
SHARED = "A paragraph that only the first few pages have in common, and that is theirs."


def furnish(site, count, menu=MENU):
    paths = [f"/{number}" for number in range(count)]
    for number, path in enumerate(paths):
        shared = f"<p>{SHARED}</p>" * (number < count // 3)
        own = f"<h2 id=a>Synopsis</h2><p>{filler(path)}</p>{shared}<a href='/0#{number}'></a>"
        site.pages[path] = page(path, body=f"{menu}{own}<center>© 2027 Acme</center>")
    site.home(*paths)
    return paths


def assert_clean(site, crawler, paths):
    documents = crawler.documents(site)
    for number, path in enumerate(paths):
        lines = ["Synopsis", filler(path), *[SHARED] * (number < len(paths) // 3)]
        assert documents[path]["text"].split("\n") == lines
        assert documents[path]["sections"] == [{"heading": "Synopsis", "anchor": "a", "start": 0}]
        assert documents[path]["headings"] == ["Synopsis"]
        assert documents[path]["outlinks"] == [f"{site.url}/0#{number}"]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_the_first_pages_end_up_as_clean_as_the_last(request, site, crawler, database):
    if database == "postgresql":
        crawler.settings["FRONTIER_URL"] = request.getfixturevalue("postgres").new_database()
    paths = furnish(site, SAMPLE_SIZE + 25)
    crawler.site(site.url, max_pages=3)
    crawler.site(site.url)
    assert_clean(site, crawler, paths)
    assert len(site.requested()) == len(paths) + 1
    records = crawler.records()
    assert len(records) <= len(paths) + 1 + SAMPLE_SIZE
    crawler.site(site.url, refresh=1)
    assert crawler.records() == records


def test_a_small_site_and_its_new_design_are_cleaned_too(site, crawler):
    for menu in (MENU, "<p>Shop | Help</p>"):
        paths = furnish(site, 9, menu)
        crawler.site(site.url, refresh=1)
        assert_clean(site, crawler, paths)


def test_pages_that_differ_only_in_their_titles_keep_their_text(site, crawler):
    site.pages = {f"/{n}": page(f"Size {n}", body=f"<h1>Size {n}</h1>{SHARED}") for n in range(9)}
    site.home(*site.pages)
    crawler.site(site.url)
    assert sum(SHARED in document["text"] for document in crawler.documents().values()) == 9


def first_stripped(sources):
    documents = [extract_html(source, "docs/a.html").fields() for source in sources]
    return strip(documents[0], repeated(list(map(signature, documents))))["text"].split("\n")


def test_versions_of_one_page_keep_what_they_share():
    variants = [f"{MENU}<p>Size {size}<p>£{size}<p>{filler('shirt')}" for size in range(9)]
    assert first_stripped(variants) == ["Size 0", "£0", filler("shirt")]
    parts = "".join(f"<p>Part {n}<p>in language @<p>{SHARED} {n}" for n in range(6))
    translations = [
        f"{MENU}<p>Title @{parts}<p>@<p>End @".replace("@", letter) for letter in "abcdefghi"
    ]
    assert sum(SHARED in line for line in first_stripped(translations)) == 6


def test_a_heading_stays_though_every_menu_lists_it():
    names = [f"Topic {letter}" for letter in "abcdefgh"]
    menu = "".join(f"<div>{name}</div>" for name in names)
    sources = [f"<h1>{name}</h1>{menu}<p>{filler(name)}" for name in names]
    assert set(first_stripped(sources)) == {"Topic a", filler("Topic a")}


def test_an_owner_can_say_what_to_keep_and_drop(site, crawler):
    furnish(site, 9)
    site.pages["/1"].headers = {"ETag": '"unchanged"'}  # A 304 would keep the old extraction.
    crawler.site(site.url)
    crawler.site(site.url, keep="center, #a, p", drop="p")
    assert crawler.documents(site)["/1"]["text"] == "Synopsis\n© 2027 Acme"
