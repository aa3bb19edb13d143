import shutil
import signal
from contextlib import closing

from crawling import Answer, finish, moved, page, wait_for

from bookcrawler.frontier import open_database, status

HOUR, WEEK = 3600, 7 * 24 * 3600


def test_a_refresh_deletes_what_is_withdrawn_and_keeps_what_is_only_down(site, crawler):
    changes = {
        "/gone": Answer(status=410),
        "/hidden": page("Hidden", headers={"X-Robots-Tag": "noindex"}),
        "/moved": moved("/new"),
        "/twin-1": Answer(status=404),
        "/broken": Answer(status=500),
        "/locked": Answer(status=403),
        "/away": moved("/same", 302),
        "/notice-1": page("Down for maintenance"),
        "/notice-2": page("Down for maintenance"),
    }
    site.pages = {"/same": page("Same", headers={"ETag": '"1"'})}
    site.pages |= {"/twin-1": page("Twin"), "/twin-2": page("Twin")}
    site.home("/same", *changes, "/twin-2")
    crawler.site(site.url)
    site.pages |= changes | {"/new": page("/moved")}
    site.seen.clear()
    assert "2 unchanged, 4 deleted" in crawler.site(site.url, refresh=1)
    assert [seen.status for seen in site.seen if seen.path == "/same"] == [304]
    documents = crawler.documents(site)
    kept = {"/broken", "/locked", "/away", "/notice-1", "/notice-2"}
    assert set(documents) == {"/", "/same", "/new", "/twin-2"} | kept
    assert all(documents[path]["title"] == path for path in kept)


def test_a_failure_is_retried_hourly_five_times_and_then_weekly(site, crawler):
    site.pages["/bad"] = Answer(status=500)
    site.home("/bad")

    def wait_of(path):
        with closing(open_database("", crawler.data)) as db:
            [pages] = status.crawls(db).values()
            entry = pages.find(site.url + path)
            return round(entry.due_at - entry.visited_at)

    crawler.site(site.url)
    assert (site.requested().count("/bad"), wait_of("/bad"), wait_of("/")) == (3, HOUR, WEEK)

    watcher = crawler.start("crawl", "site", start=site.url, watch=1)
    for tries in range(4, 9):
        assert wait_of("/bad") == HOUR
        with closing(open_database("", crawler.data)) as db:
            db.rows("UPDATE pages SET due_at = due_at - ?, visited_at = 0 WHERE failures > 0", HOUR)
        wait_for(lambda: HOUR <= wait_of("/bad") <= WEEK)
        assert site.requested().count("/bad") == tries
    assert (wait_of("/bad"), site.requested().count("/")) == (WEEK, 1)
    watcher.send_signal(signal.SIGINT)
    finish(watcher)


def test_a_killed_crawl_or_refresh_goes_on_where_it_was(site, crawler):
    paths = [f"/{number}" for number in range(12)]
    site.home(*paths)
    for refresh in (0, 1):
        site.seen.clear()
        site.pages["/0"] = page(f"Edition {refresh}")
        site.pages["/4"] = [page("Cut off", delay=60), page("/4")]
        victim = crawler.start("crawl", "site", start=site.url, refresh=refresh)
        wait_for(lambda: "/4" in site.requested())
        victim.kill()
        victim.wait()
        with max(crawler.data.glob("documents/*.jsonl")).open("ab") as file:
            file.write(b'{"doc_id": "torn')
        crawler.site(site.url, refresh=refresh, FRONTIER_LEASE=600)
        assert set(crawler.documents(site)) == set(site.requested()) == {"/", *paths}
        assert len(site.requested()) == len(paths) + 2, "one page is fetched twice"
    assert not list((crawler.data / "workers").iterdir())


def test_two_crawls_in_one_folder_share_the_work_politely(site, crawler):
    paths = [f"/{number}" for number in range(20)]
    site.home(*paths)
    both = [crawler.start("crawl", "site", start=site.url, DOWNLOAD_DELAY=0.05) for _ in range(2)]
    for process in both:
        finish(process)
    assert sorted(site.requested()) == sorted(["/", *paths])
    assert len(crawler.records()) == 21
    assert min(site.gaps()) >= 0.05


def test_documents_that_cannot_be_written_or_were_removed_are_fetched_again(site, crawler):
    site.pages["/"] = page("Home", headers={"ETag": '"1"'})
    crawler.site(site.url)
    shutil.rmtree(crawler.data / "documents")
    (crawler.data / "documents").write_text("a file in the way")
    assert "ERROR: Cannot write" in crawler.site(site.url, exits=1)
    (crawler.data / "documents").unlink()
    output = crawler.site(site.url, "-O", "data/frontier.sqlite/feed.json", exits=1)
    assert "The documents are safe" in output
    assert list(crawler.documents(site)) == ["/"]
