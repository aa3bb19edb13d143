"""The pure spider, and a new one as the docs show it."""

import re
from pathlib import Path

from crawling import page
from pure_portal import ORGANISATION, build_portal

DOCS = Path(__file__).parents[2] / "docs"


def test_pure_reads_members_then_listings_then_publications(site, crawler):
    def work(slug):
        return {
            "slug": slug,
            "title": f"On {slug}",
            "text": "We study tides. Write to a.b@uni.example.org for data.",
            "authors": ["Ada Moss", "Ben Reed"],
            "author_urls": ["/en/persons/ada"],
            "keywords": ["Tides", "Moon"],
            "published": "20 Sept 2021",
            "doi": "https://doi.org/10.1000%2Fa.1",
        }

    members = {"ada": [work("a"), work("b"), work("c")], "ben": [work("c")], "cy": [work("d")]}
    build_portal(site, members, cap=1, per_page=2)
    crawler.run("crawl", "pure", start=site.url + ORGANISATION)
    stages = [
        0 if "centre/persons" in path else 2 if path.startswith("/en/publications") else 1
        for path in site.requested()
    ]
    assert stages == [0] * 2 + [1] * 5 + [2] * 4
    documents = crawler.documents(site)
    assert sorted(documents) == [f"/en/publications/{slug}/" for slug in "abcd"]
    assert "@" not in str(documents)
    expected = {
        "title": "On d",
        "text": "We study tides. Write to for data.",
        "keywords": ["Tides", "Moon"],
        "authors": ["Ada Moss", "Ben Reed"],
        "author_urls": [f"{site.url}/en/persons/ada/"],
        "year": 2021,
        "published": "2021-09-20",
        "doi": "10.1000/a.1",
    }
    assert documents["/en/publications/d/"].items() >= expected.items()


def test_the_spider_in_the_docs_works(site, crawler):
    [source] = re.findall(r"```py\n(.*?)```", (DOCS / "spiders.md").read_text(), re.DOTALL)
    (crawler.folder / "recipes.py").write_text(source)
    links = '<a class="recipe" href="/soup">Soup</a><a class="recipe" href="/odd">Odd</a>'
    soup = '<h1>Soup</h1><p class="method">Stir.<br>Serve.</p><li class="ingredient">Leek</li>'
    site.pages = {
        "/": page("Recipes", body='<a rel="next" href="/more">More</a>'),
        "/more": page("More", body=links),
        "/soup": page("Soup", body=soup),
        "/odd": page("Odd", body=""),
    }
    assert "1 document stored, 1 reject" in crawler.run("runspider", "recipes.py", start=site.url)
    soup = crawler.documents(site)["/soup"]
    assert (soup["title"], soup["text"], soup["ingredients"]) == ("Soup", "Stir. Serve.", ["Leek"])


def test_a_page_may_give_several_documents_and_a_spiders_error_costs_one_page(site, crawler):
    (crawler.folder / "lines.py").write_text("""
from bookcrawler.spiders.base import PoliteSpider

class Lines(PoliteSpider):
    name = "lines"

    def parse(self, response, source="start"):
        yield from response.follow_all(css="a", cb_kwargs={"source": "link"})
        for word in response.css("p::text").getall():
            yield {"url": f"{response.url}#{word}", "title": source, "text": str(1 / len(word[1:]))}
""")
    site.pages = {
        "/": page("Home", "/bad", "/good", body="<p>one</p><p>two</p>"),
        "/bad": page("Bad", body="<p>x</p>"),
        "/good": page("Good", body="<p>three</p>"),
    }
    assert "the spider raised 1 error" in crawler.run("runspider", "lines.py", start=site.url)
    site.pages["/"] = page("Home", body="<p>two</p>")
    crawler.run("runspider", "lines.py", start=site.url, refresh=1)
    titles = {path: document["title"] for path, document in crawler.documents(site).items()}
    assert titles == {"/#two": "start", "/good#three": "link"}
