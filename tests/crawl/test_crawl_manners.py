import time
from contextlib import closing
from email.utils import formatdate

import pytest
from crawling import Answer, Site, moved, page, plain
from scrapy.http import HtmlResponse

from bookcrawler.frontier import open_database, status
from bookcrawler.middlewares.backoff import retry_after
from bookcrawler.middlewares.challenges import is_challenge


def test_the_default_gap_holds_from_robots_txt_on_through_redirects(site, crawler):
    del crawler.settings["DOWNLOAD_DELAY"]
    site.pages = {"/robots.txt": moved("/rules"), "/": moved("/home"), "/home": page("Home")}
    crawler.site(site.url, sitemap=0)
    assert [seen.path for seen in site.seen] == ["/robots.txt", "/rules", "/", "/home"]
    assert min(site.gaps()) >= 0.5


def test_our_own_robots_group_counts_and_its_delay_cannot_be_lowered(site, crawler):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: BookCrawler\nDisallow: /b\nCrawl-delay: 0.3"
    site.pages["/robots.txt"] = plain(rules)
    site.home("/a", "/b")
    crawler.site(site.url, sitemap=0)
    assert site.requested() == ["/", "/a"]
    assert min(site.gaps()) >= 0.3


def test_robots_txt_is_read_again_when_it_is_old(site, crawler):
    site.pages["/robots.txt"] = [plain(""), plain("User-agent: *\nDisallow: /b")]
    site.pages["/a"] = page("Slow", delay=1.1)
    site.home("/a", "/b")
    crawler.site(site.url, ROBOTSTXT_MAX_AGE=1)
    assert site.requested() == ["/", "/a"]


def test_an_unreadable_robots_txt_allows_nothing_until_it_is_back(site, crawler):
    site.pages["/robots.txt"] = Answer(status=500)
    site.home()
    output = crawler.site(site.url, exits=1)
    assert "robots.txt could not be read (HTTP 500)" in output
    assert [seen.path for seen in site.seen] == ["/robots.txt"] * 3
    site.pages["/robots.txt"] = Answer(status=403)
    crawler.site(site.url)
    assert list(crawler.documents(site)) == ["/"]


def test_a_busy_host_is_paused_then_backed_off_from_then_left(site, crawler):
    paths = [f"/{name}" for name in "abcdefgh"]
    site.pages = dict.fromkeys(paths, Answer(status=503))
    site.pages["/a"] = Answer(status=429, headers={"Retry-After": "1"})
    site.home(*paths)
    output = crawler.site(site.url, BACKOFF_START=0.05)
    assert site.requested() == ["/", *paths[:5]]
    assert all(gap >= least for gap, least in zip(site.gaps()[2:], [1, 0.1, 0.2, 0.4], strict=True))
    assert "it keeps answering HTTP 503" in output


def test_a_long_retry_after_ends_the_run_and_binds_the_next(site, crawler):
    site.pages["/"] = Answer(status=429, headers={"Retry-After": "3600"})
    for _ in range(2):
        assert "asked to be left alone until" in crawler.site(site.url, exits=1)
    assert len(site.seen) == 2


def test_retry_after_as_servers_write_it():
    def seconds(value, date=""):
        return retry_after(HtmlResponse("http://x/", headers={"Retry-After": value, "Date": date}))

    assert seconds(formatdate(1030, usegmt=True), date=formatdate(1000, usegmt=True)) == 30
    assert [seconds(value) for value in ("2", "1.5", "-4", "soon", "", "nan")] == [
        2,
        1.5,
        0,
        0,
        0,
        0,
    ]
    assert seconds("1e99") == 7 * 24 * 3600


def test_refusals_stop_one_host_and_not_the_other(site, crawler):
    paths = [f"/{name}" for name in "abcdefgh"]
    site.pages = dict.fromkeys(paths, Answer(status=403))
    site.home(*paths)
    with Site() as closed:
        closed.pages["/"] = Answer(status=401)
        output = crawler.site(f"{site.url} {closed.url}")
    assert (site.requested(), closed.requested()) == (["/", *paths[:5]], ["/"])
    assert "refused 5 pages in a row (HTTP 403)" in output
    assert "refused the start page (HTTP 401)" in output


def test_a_challenge_stores_nothing_and_exits_non_zero(site, crawler):
    site.pages["/"] = page("One moment", "/a", body="Verify you are human to go on.")
    output = crawler.site(site.url, exits=1)
    assert "bot challenge" in output
    assert "nothing was stored" in output
    assert not (crawler.data / "documents").exists()


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("example.com", "<script src='https://ct.captcha-delivery.com/c.js'></script>", True),
        ("Making sure you're not a bot!", "<script id='anubis_challenge'></script>", True),
        ("Attention Required!", "Sorry, you have been blocked", True),
        ("Just a moment", "A short poem about waiting.", False),
        ("Contact", "<div class='g-recaptcha'></div> Please show that you are human.", False),
        ("Notes", "Such pages set <code>window._cf_chl_opt</code>.", False),
        ("Captcha design", "Are you sure that you are a human? " * 100, False),
    ],
)
def test_challenges_are_told_from_pages_about_them(title, body, expected):
    html = page(title, body=body).body
    assert is_challenge(HtmlResponse("http://x/", body=html, encoding="utf-8")) is expected


def test_directives_for_all_or_for_us_are_obeyed(site, crawler):
    def meta(name, content):
        return f'<meta name="{name}" content="{content}">'

    site.pages = {
        "/none": page("None", "/hidden", head=meta("ROBOTS", "NONE")),
        "/us": page("Us", head=meta("bookcrawler", "noindex")),
        "/them": page("Them", head=meta("googlebot", "noindex")),
        "/h-us": page("H us", headers={"X-Robots-Tag": "otherbot: follow, bookcrawler: noindex"}),
        "/h-them": page("H them", headers={"X-Robots-Tag": "otherbot: nofollow, noindex"}),
        "/h-value": page("H value", headers={"X-Robots-Tag": "max-snippet: 20, noindex"}),
        "/h-image": page("H image", headers={"X-Robots-Tag": "max-image-preview:none"}),
        "/archive": page("Archive", head=meta("robots", "index, noarchive")),
    }
    site.home(*site.pages)
    crawler.site(site.url)
    documents = crawler.documents(site)
    assert set(documents) == {"/", "/them", "/h-them", "/h-image", "/archive"}
    assert [path for path in documents if documents[path].get("noarchive")] == ["/archive"]
    assert "/hidden" not in site.requested()


def test_max_snippet_and_unavailable_after_are_obeyed(site, crawler):
    past = [
        "2020-09-21",
        "25 Jun 2010 15:00:00 PST",
        "Friday, 25-Jun-10 15:00:00 GMT",
        "1 May 2020",
    ]
    values = [f"unavailable_after: {date}" for date in (*past, formatdate(time.time() + 9000))]
    values += ["bookcrawler: max-snippet:0", "max-snippet:50", "otherbot: max-snippet:0"]
    site.pages = {f"/{n}": page(n, headers={"X-Robots-Tag": v}) for n, v in enumerate(values)}
    site.home(*site.pages)
    crawler.site(site.url)
    marks = {path: "noarchive" in document for path, document in crawler.documents(site).items()}
    assert marks == {"/": False, "/4": False, "/5": True, "/6": False, "/7": False}
    with closing(open_database("", crawler.data)) as db:
        [pages] = status.crawls(db).values()
        assert 8000 < pages.find(f"{site.url}/4").due_at - time.time() < 9000


def test_a_url_is_fetched_as_written_unless_a_rule_matches_either_form(site, crawler):
    site.pages["/robots.txt"] = plain("User-agent: *\nDisallow: /a?z=\nDisallow: /b?p=")
    site.home("/a?z=1&p=2", "/b?z=1&p=2", "/c?z=1&p=2")
    crawler.site(site.url)
    crawler.site(site.url, refresh=1)
    assert site.requested() == ["/", "/c?z=1&p=2"] * 2
    assert set(crawler.documents(site)) == {"/", "/c?p=2&z=1"}


def test_the_open_web_does_not_lead_into_private_addresses(site, crawler):
    crawler.settings["TWISTED_DNS_RESOLVER"] = "mock_resolver.MockResolver"
    with Site("127.0.0.2") as inside:
        inside.pages["/"] = page("Inside")
        by_name = f"http://inside.test:{inside.server_port}"
        site.pages["/door"] = moved(f"{by_name}/behind")
        site.home("/door", f"{by_name}/", f"{inside.url}/")
        start = f"http://start.test:{site.server_port}/"
        assert "private address 3" in crawler.site(start, scope="web")
        assert not inside.seen

        site.home(f"{by_name}/")
        crawler.site(start, scope="web", crawl="intranet", ALLOW_PRIVATE_ADDRESSES=1)
    assert f"{by_name}/" in crawler.documents()
    assert min(inside.gaps()) >= 0.5, "DOWNLOAD_DELAY=0 is for the start's host alone"
