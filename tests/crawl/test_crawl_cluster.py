"""Several workers on one PostgreSQL frontier."""

import time
from contextlib import ExitStack, closing

import pytest
from crawling import Site, finish, page, wait_for
from postgres import PASSWORD

from bookcrawler.errors import CrawlError
from bookcrawler.frontier import open_database


def test_four_workers_crawl_twenty_hosts_through_a_kill_and_a_database_crash(crawler, postgres):
    crawler.settings = {"FRONTIER_URL": postgres.new_database(), "CONCURRENT_REQUESTS": 4}
    paths = [f"/{number}" for number in range(11)]
    with ExitStack() as stack:
        sites = [stack.enter_context(Site(f"127.0.0.{number}")) for number in range(1, 21)]
        for site in sites:
            site.pages = {path: page(site.url + path, delay=0.2) for path in paths}
            site.pages["/"] = page(site.url, *paths)
        (crawler.folder / "starts.txt").write_text("\n".join(site.url for site in sites))

        def requests():
            return sum(len(site.requested()) for site in sites)

        workers = [crawler.start("crawl", "site", start="starts.txt") for _ in range(4)]
        wait_for(lambda: requests() >= 50 and len(list(crawler.data.glob("documents/2*"))) == 4)
        workers[0].kill()
        wait_for(lambda: requests() >= 90)
        postgres.stop()
        assert requests() < 230, "the crash has to come in the middle of the crawl"
        time.sleep(1)
        postgres.start()
        printed = "".join(finish(worker) for worker in workers[1:])

    assert set(crawler.documents()) == {site.url + path for site in sites for path in ["/", *paths]}
    assert min(gap for site in sites for gap in site.gaps()) >= 0.5
    assert requests() <= 240 + 4, "only the killed worker's pages are fetched twice"
    logs = "".join(path.read_text() for path in crawler.data.glob("logs/*"))
    assert "The frontier in PostgreSQL" in logs
    assert PASSWORD not in logs + printed


def test_a_worker_lost_with_its_machine_gives_up_its_page_when_the_lease_ends(
    site, crawler, postgres
):
    crawler.settings |= {"FRONTIER_URL": postgres.new_database(), "FRONTIER_LEASE": 1}
    site.pages["/"] = [page("Never read", delay=3), page("Home")]
    lost = crawler.start("crawl", "site", start=site.url, DATA_DIR="another-machine")
    wait_for(site.requested)
    lost.kill()
    crawler.site(site.url)
    assert crawler.documents(site)["/"]["title"] == "Home"
    assert "1 document" in crawler.run("report")


@pytest.mark.parametrize("password", ["wrong-word", "wrong%word", "wrong@word", "wrong/word"])
def test_a_bad_password_gets_a_message_that_does_not_repeat_it(postgres, tmp_path, password):
    with pytest.raises(CrawlError, match="password") as error:
        open_database(postgres.url().replace(PASSWORD, password), tmp_path)
    assert "wrong" not in str(error.value)


def test_a_transaction_that_timed_out_is_run_again(postgres, tmp_path):
    naps = [0.3, 0]

    def work():
        db.rows("SET LOCAL idle_in_transaction_session_timeout = '100ms'")
        time.sleep(naps.pop(0))
        return db.value("SELECT count(*) FROM pages")

    with closing(open_database(postgres.new_database(), tmp_path)) as db:
        assert (db.transact(work), naps) == (0, [])


def test_a_role_needs_no_more_than_a_schema_of_its_own(site, crawler, postgres):
    url = postgres.new_database()
    with pytest.importorskip("psycopg").connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE modest LOGIN PASSWORD '{PASSWORD}'")
        connection.execute("CREATE SCHEMA bookcrawler AUTHORIZATION modest")
    site.home()
    crawler.site(site.url, FRONTIER_URL=url.replace("crawler:", "modest:"))
    assert list(crawler.documents(site)) == ["/"]


def test_workers_share_one_connection_through_pgbouncer(site, crawler, postgres):
    site.home(*(f"/{number}" for number in range(20)))
    with postgres.pooled(postgres.new_database()) as url:
        for worker in [
            crawler.start("crawl", "site", start=site.url, FRONTIER_URL=url) for _ in "ab"
        ]:
            finish(worker)
    assert len(crawler.records()) == 21
