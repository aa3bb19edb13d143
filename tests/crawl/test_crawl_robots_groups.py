"""Which group of a robots.txt speaks to us."""

import pytest

from bookcrawler.middlewares.robots import parse_rules


def allowed(line):
    rules = parse_rules(f"User-agent: *\nDisallow: /all\n\n{line}\nDisallow: /own\n", "bookcrawler")
    return [p for p in ("/all", "/own") if rules.can_fetch(f"http://a.example{p}", "bookcrawler")]


@pytest.mark.parametrize(
    "line",
    [
        "User-agent: bookcrawler",
        "user-agent:BookCrawler # ours",
        "User-agent: bookcrawler/0.1",
        "User-agent: bookcrawler/0.1 (+https://a.example/)",
        "User agent: otherbot, bookcrawler",
        "User-agent: bookcrawler\rUser-agent: otherbot",
    ],
)
def test_our_group_replaces_the_general_one(line):
    assert allowed(line) == ["/all"]


@pytest.mark.parametrize("name", ["book", "crawler", "bookcrawler-news", "x # bookcrawler", ""])
def test_the_group_of_another_crawler_does_not(name):
    assert allowed(f"User-agent: {name}") == ["/own"]


def test_groups_for_everyone_are_merged():
    assert allowed("User-agent: * # again") == []


@pytest.mark.parametrize("between", ["Crawl-delay: 2", "Sitemap: /map.xml", "Crawl-delay: 2\n"])
def test_only_a_rule_ends_a_run_of_agents(between):
    assert allowed(f"User-agent: bookcrawler\n{between}\nUser-agent: otherbot") == ["/all"]
    assert allowed(f"User-agent: otherbot\n{between}\nUser-agent: bookcrawler") == ["/all"]
    body = f"User-agent: *\n{between}\nUser-agent: otherbot\nDisallow: /a"
    assert parse_rules(body, "bookcrawler").crawl_delay("bookcrawler") == (
        2 if "2" in between else None
    )
