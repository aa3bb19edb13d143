"""What a later run removes, holds back, or leaves as it is."""

import json
import signal

import pytest
from crawling import Answer, finish, moved, page, wait_for

PATHS = [f"/{number}" for number in range(12)]
SHELL = "<div id=root></div><script src=/app.js></script>"
BREAKAGES = {
    "404": lambda path: Answer(status=404),
    "shell": lambda path: page(path, body=SHELL),
    "placeholder": lambda path: page("Soon", body="Coming soon"),
    "noindex": lambda path: page("Soon", body="Soon", headers={"X-Robots-Tag": "noindex"}),
    "redirect": lambda path: page("Sign in", body="") if path == "/" else moved("/"),
}


@pytest.fixture
def crawled(site, crawler):
    site.pages = {path: page(path, headers={"ETag": '"1"'}) for path in PATHS}
    site.home(*PATHS)
    crawler.site(site.url)
    return crawler.records()


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_a_broken_site_keeps_its_documents_and_is_tried_again(site, crawler, crawled, breakage):
    sound, site.pages = site.pages, dict.fromkeys(site.pages, BREAKAGES[breakage])
    assert "13 of 13 pages" in crawler.site(site.url, "-O", "all.json", refresh=1, exits=1)
    assert "-a confirm=1" in crawler.site(site.url, exits=1)
    assert crawler.records() == crawled
    assert len(json.loads((crawler.folder / "all.json").read_text())) == 13
    site.pages = sound | {"/0": Answer(status=404)}
    assert "12 unchanged, 1 deleted" in crawler.site(site.url)
    assert set(crawler.documents(site)) == {"/", *PATHS[1:]}


@pytest.mark.parametrize("allowed", [{"confirm": 1}, {"REMOVAL_PATIENCE": 0.01}])
def test_a_large_removal_goes_through_when_confirmed_or_lasting(site, crawler, crawled, allowed):
    site.pages |= dict.fromkeys(PATHS[:7], Answer(status=404)) | {"/7": page("7", body="Short")}
    crawler.site(site.url, refresh=1, exits=1)
    assert "held back" in crawler.run("why", f"{site.url}/0")
    assert "7 deleted" in crawler.site(site.url, **allowed)
    assert crawler.documents(site)["/7"]["text"] == "Short"
    del site.pages["/8"]
    assert "1 deleted" in crawler.site(site.url, refresh=1)


def test_a_site_that_turns_noindex_is_obeyed_at_once(site, crawler, crawled):
    site.pages |= {path: page(path, headers={"X-Robots-Tag": "noindex"}) for path in PATHS}
    assert "12 deleted" in crawler.site(site.url, refresh=1)


def test_a_retry_that_is_cut_short_lets_nothing_through(site, crawler, crawled):
    site.pages = dict.fromkeys(PATHS, Answer(status=404)) | {"/": site.pages["/"]}
    crawler.site(site.url, refresh=1, exits=1)
    site.pages["/2"] = Answer(status=429, headers={"Retry-After": "3600"})
    assert "held back" in crawler.site(site.url, exits=1)
    assert crawler.records() == crawled


def test_pages_that_move_or_are_cut_short_are_replaced_at_once(site, crawler, crawled):
    for path in PATHS[1:]:
        site.pages |= {path: moved(f"/new{path}"), f"/new{path}": page(path)}
    site.pages["/0"] = page("Sold", body="Sold out")
    crawler.site(site.url, refresh=1)
    documents = crawler.documents(site)
    assert set(documents) == {"/", "/0", *(f"/new{path}" for path in PATHS[1:])}
    assert documents["/0"]["text"] == "Sold out"


def test_a_watch_removes_a_single_page_while_it_runs(site, crawler):
    site.home(*PATHS)
    site.pages["/0"] = [page("Once"), Answer(status=404)]
    watcher = crawler.start("crawl", "site", start=site.url, watch=1, REVISIT_AFTER=0.5)
    wait_for(lambda: any(record.get("deleted") for record in crawler.records()))
    watcher.send_signal(signal.SIGINT)
    finish(watcher)
    assert len(crawler.records()) == 14


def test_a_refresh_without_validators_appends_only_what_changed(site, crawler):
    site.home(*PATHS)
    crawler.site(site.url)
    site.pages["/3"] = page("Changed")
    assert "1 document stored, 12 unchanged" in crawler.site(site.url, refresh=1)
    assert len(crawler.records()) == 14


def test_a_later_exclude_removes_what_it_names_with_no_request(site, crawler, crawled):
    site.seen.clear()
    assert "10 deleted" in crawler.site(site.url, exclude=r"/\d$")
    assert (set(crawler.documents(site)), site.seen) == ({"/", "/10", "/11"}, [])
    crawler.site(site.url)
    assert len(crawler.documents(site)) == 13


def test_tokens_are_sent_but_not_kept(site, crawler):
    def guarded(token, *links):
        return lambda path: page(path[:2], *links) if token in path else Answer(status=403)

    for token in ("s3cret-one", "s3cret-two"):
        site.pages = {"/": guarded(token, f"/a?z=1&api_key={token}&b=2"), "/a": guarded(token)}
        start = f"{site.url}/?access_token={token}"
        output = crawler.site(start, "-O", "data/all.csv", refresh=1)
        assert site.requested()[-1] == f"/a?z=1&api_key={token}&b=2"
        assert "stored 2" in output
        assert set(crawler.documents(site)) == {"/", "/a?b=2&z=1"}
        files = filter(lambda path: path.is_file(), crawler.data.rglob("*"))
        assert [path.name for path in files if b"s3cret" in path.read_bytes()] == []
