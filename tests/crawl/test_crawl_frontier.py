"""The frontier's rules, on both databases."""

import fcntl
import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from bookcrawler.errors import CrawlError
from bookcrawler.frontier import Entry, Fate, Frontier, Hosts, open_database, status
from bookcrawler.frontier.schema import FORMAT_VERSION
from bookcrawler.output.documents import LineWriter, drop_partial_line, live_documents
from bookcrawler.urls import host_of


@pytest.fixture(params=["sqlite", "postgresql"])
def worker(request, tmp_path):
    """Makes workers that share one database."""
    url = request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else ""
    opened = []

    def make(name, crawl="site"):
        opened.append(open_database(url, tmp_path))
        return Frontier(Hosts(opened[-1], name, 60), crawl)

    yield make
    for db in opened:
        db.close()


def done(frontier, lease, entry, found=()):
    entry.fate, entry.queued = Fate.STORED, 0
    frontier.settle(lease, entry, found, changed=False)


def test_changed_options_stay_news_until_a_run_has_acted_on_them(worker):
    assert worker("first").register("rules", "old") == ("rules", "old")
    assert worker("killed").register("rules", "new") == ("rules", "old")
    assert worker("next").register("rules", "new") == ("rules", "old")
    worker("next").save_options("rules", "new")
    assert worker("last").register("rules", "new") == ("rules", "new")


def test_workers_visit_what_a_plain_search_reaches_once_each_in_order(worker):
    rng = random.Random(1)
    urls = [f"http://h{rng.randrange(4)}.example/{number}" for number in range(80)]
    links = {url: rng.sample(urls, 3) for url in urls}
    priority = {url: rng.randrange(3) for url in urls}
    workers = [worker(name) for name in "abc"]
    workers[0].add([Entry(urls[0], priority=priority[urls[0]])])
    known, waiting, held = {urls[0]}, [urls[0]], []
    while workers[0].has_work():
        frontier = rng.choice(workers)
        if rng.random() < 0.6 and isinstance(claim := frontier.claim(60), tuple):
            lease, entry = claim
            assert lease.host not in [other.host for _, other, _ in held]
            rivals = [url for url in waiting if host_of(url) == lease.host]
            assert entry.url == max(rivals, key=priority.get)  # the first of the best
            waiting.remove(entry.url)
            held.append((frontier, lease, entry))
        elif held:
            frontier, lease, entry = held.pop(rng.randrange(len(held)))
            done(frontier, lease, entry, [Entry(u, priority=priority[u]) for u in links[entry.url]])
            waiting += [url for url in links[entry.url] if url not in known]
            known.update(links[entry.url])
    assert not waiting
    assert len(known) > 60
    assert {e.url for e in workers[0].pages.scan() if e.fate is Fate.STORED} == known


def test_crawls_stay_apart_but_share_a_hosts_slot_and_pause(worker):
    one, other = worker("a", "one"), worker("b", "other")
    one.add([Entry("http://h.example/")])
    other.add([Entry("http://h.example/")])
    lease, entry = one.claim(60)
    assert other.claim(60) == float("inf")
    lease.pause = 30
    done(one, lease, entry)
    assert not one.has_work()
    assert other.pages.find("http://h.example/").fate is Fate.QUEUED
    assert 25 < other.claim(60) <= 30
    other.claim(max_pause=10)
    assert not other.has_work()
    assert "asked to be left alone" in status.stopped_hosts(other.pages)["h.example"]


def test_a_lapsed_lease_returns_its_page_and_its_holder_can_no_longer_settle(worker):
    slow, quick = worker("slow"), worker("quick")
    slow.add([Entry("http://h.example/")])
    slow.hosts.lease_seconds = 0.01
    stale = slow.claim(60)
    slow.hosts.lease_seconds = 60
    slow.hosts.renew(["h.example"])
    time.sleep(0.02)
    quick.hosts.reclaim(lambda host, holder, expired: expired, min_gap=0)
    assert quick.claim(60) == float("inf")

    slow.hosts.lease_seconds = -1
    slow.hosts.renew(["h.example"])
    quick.hosts.reclaim(lambda host, holder, expired: expired, min_gap=0)
    _, entry = quick.claim(60)
    done(slow, *stale, [Entry("http://h.example/late")])
    assert quick.pages.find(entry.url).fate is Fate.QUEUED
    assert quick.pages.find("http://h.example/late") is None


def test_a_better_way_to_a_page_overturns_a_trap(worker):
    frontier, trapped = worker("a"), Entry("http://h.example/x", depth=30)
    trapped.skip(Fate.TRAP, "why")
    frontier.add([trapped])
    assert not frontier.has_work()
    frontier.add([Entry("http://h.example/x", depth=2)])
    _, entry = frontier.claim(60)
    assert (entry.fate, entry.depth, entry.detail) == (Fate.QUEUED, 2, "")


def test_robots_txt_is_shared_until_it_is_too_old(worker):
    worker("a").hosts.save_robots("http://h.example", "Disallow: /")
    hosts = worker("b").hosts
    assert hosts.robots("http://h.example", not_before=0, max_age=100)[0] == "Disallow: /"
    assert hosts.robots("http://h.example", not_before=0, max_age=-1) is None
    assert hosts.robots("https://h.example", not_before=0, max_age=100) is None


def test_a_newer_format_is_refused(worker):
    worker("a").db.rows("UPDATE format SET version = ?", FORMAT_VERSION + 1)
    with pytest.raises(CrawlError, match=f"format {FORMAT_VERSION + 1}.*Upgrade bookcrawler"):
        worker("b")


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_frontier_of_format_1_opens_whole_and_goes_on(request, tmp_path, database):
    dump, url = Path(__file__).with_name("frontier-format-1.sql").read_text(), ""
    if database == "sqlite":
        with closing(sqlite3.connect(tmp_path / "frontier.sqlite")) as file:
            file.executescript(dump)
    else:
        url = request.getfixturevalue("postgres").new_database()
        with pytest.importorskip("psycopg").connect(url, autocommit=True) as connection:
            connection.execute("CREATE SCHEMA bookcrawler; SET search_path = bookcrawler")
            connection.execute(dump.replace("X'", "'\\x"))
    open_database(url, tmp_path).close()
    with closing(open_database(url, tmp_path)) as db:
        frontier = Frontier(Hosts(db, "new", 60), "site http://127.0.0.1:8123/")
        pages = frontier.pages
        home = pages.find("http://127.0.0.1:8123/")
        assert (home.fate, home.etag, home.documents) == (Fate.STORED, '"v1"', home.url)
        fates = [pages.get(link).fate for link in home.links()]
        assert fates == [Fate.GONE, Fate.MOVED, Fate.QUEUED, Fate.OUT_OF_SCOPE]
        assert frontier.claim(60)[1].url == "http://127.0.0.1:8123/later"
        assert db.rows("SELECT version FROM format") == [(FORMAT_VERSION,)]


def test_a_file_that_is_no_frontier_gets_a_message(tmp_path):
    (tmp_path / "frontier.sqlite").write_text("not a database, but long enough to look like one")
    with pytest.raises(CrawlError, match=r"frontier\.sqlite: file is not a database"):
        open_database("", tmp_path)


def test_a_document_file_appears_locked_with_its_first_line(tmp_path):
    writer = LineWriter(tmp_path / "run.jsonl")
    assert not list(tmp_path.iterdir())
    writer.append({"doc_id": "a"})
    with writer.path.open("ab", buffering=0) as file:
        with pytest.raises(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        file.write(b'{"doc_id": "to')
    drop_partial_line(writer.path)
    assert writer.path.read_bytes().endswith(b"to"), "a live writer's file is left alone"
    writer.close()
    drop_partial_line(writer.path)
    assert writer.path.read_bytes() == b'{"doc_id":"a"}\n'


def test_the_last_version_of_a_document_wins(tmp_path):
    def write(name, *versions):
        with closing(LineWriter(tmp_path / name)) as writer:
            for doc_id, day, rest in versions:
                writer.append({"doc_id": doc_id, "fetched_at": f"2026-01-0{day}T00:00:00Z", **rest})

    write("1.jsonl", ("a", 2, {"v": 1}), ("b", 1, {"v": 1}), ("c", 1, {}), ("other", 1, {}))
    write("2.jsonl", ("a", 1, {"v": 2}), ("b", 1, {"v": 2}), ("c", 2, {"deleted": True}))
    live = {document["doc_id"]: document["v"] for document in live_documents(tmp_path, "abcd")}
    assert live == {"a": 1, "b": 2}
