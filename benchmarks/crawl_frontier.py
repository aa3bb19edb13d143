"""The frontier's cost per page with ten thousand URLs in it, and with a million.

    python benchmarks/crawl_frontier.py [--sizes 10000 1000000] [--url SMALL_DB LARGE_DB]

A page is one claim, a look-up of its 40 links, and one settlement that adds the 4 new ones.
The sizes take turns, so that both meet the same load on the machine.
"""

import argparse
import random
import resource
import secrets
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from bookcrawler.frontier import Entry, Fate, Frontier, Hosts, open_database

HOSTS = 100
ROUNDS, PAGES_PER_ROUND = 10, 200
OLD_LINKS, NEW_LINKS = 36, 4


def url(number: int) -> str:
    return f"https://site{number % HOSTS}.example/section/{number // 1000}/page-{number}.html"


class Crawl:
    def __init__(self, frontier: Frontier, size: int) -> None:
        self.frontier, self.size = frontier, size
        self.seconds = 0.0
        self._random = random.Random(0)
        for start in range(0, size, 5000):
            frontier.add([Entry(url(n), depth=1) for n in range(start, min(size, start + 5000))])

    def visit(self) -> None:
        pages = self.frontier.pages
        numbers = self._random.sample(range(self.size), OLD_LINKS)
        numbers += range(self.size, self.size + NEW_LINKS)
        self.size += NEW_LINKS
        began = time.perf_counter()
        claim = self.frontier.claim(max_pause=0)
        assert isinstance(claim, tuple)
        lease, entry = claim
        links = {pages.id_of(link): link for link in map(url, numbers)}
        known = pages.known(list(links))
        found = [Entry(link, depth=2) for page, link in links.items() if page not in known]
        assert len(found) == NEW_LINKS
        entry.fate, entry.queued, entry.documents = Fate.STORED, 0, entry.url
        entry.due_at = time.time() + 3600
        entry.fingerprint = entry.gist = self._random.getrandbits(63)
        entry.set_links(list(links))
        self.frontier.settle(lease, entry, found, changed=True)
        self.seconds += time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--url", nargs="+", help="an empty PostgreSQL database for each size")
    args = parser.parse_args()
    with ExitStack() as stack:
        crawls, disk_mb, memory_mb = {}, {}, {}
        for size, address in zip(args.sizes, args.url or [""] * len(args.sizes), strict=True):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            db = open_database(address, folder)
            stack.callback(db.close)
            crawls[size] = Crawl(Frontier(Hosts(db, "bench", 60), secrets.token_hex()), size)
            disk = sum(path.stat().st_size for path in folder.iterdir())
            if address:
                disk = db.value("SELECT pg_database_size(current_database())")
            disk_mb[size] = disk / 1e6
            memory_mb[size] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        for _ in range(ROUNDS):
            for crawl in crawls.values():
                for _ in range(PAGES_PER_ROUND):
                    crawl.visit()
    print(f"{'URLs':>10}{'ms a page':>11}{'ratio':>7}{'disk MB':>9}{'peak memory MB':>16}")
    for size, crawl in crawls.items():
        per_page = crawl.seconds / ROUNDS / PAGES_PER_ROUND * 1000
        ratio = crawl.seconds / crawls[args.sizes[0]].seconds
        print(f"{size:10,}{per_page:11.2f}{ratio:7.2f}{disk_mb[size]:9.0f}{memory_mb[size]:16.0f}")


if __name__ == "__main__":
    main()
