"""Crawl Python's documentation on loopback: bookcrawler beside a stock Scrapy CrawlSpider.

    python benchmarks/crawl_docs.py [--site FOLDER] [--rounds 3]

Both run as whole commands with no delay, in turns, and store each page's text as JSON lines.
The stock spider keeps Scrapy's defaults, so it may send eight requests at a time to our one.
"""

import argparse
import json
import os
import resource
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

STOCK_SPIDER = """
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

class Stock(CrawlSpider):
    name = "stock"
    allowed_domains = ["127.0.0.1"]
    start_urls = [{start!r}]
    rules = [Rule(LinkExtractor(), callback="parse_page", follow=True)]

    def parse_page(self, response):
        if response.headers.get("Content-Type", b"").startswith(b"text/html"):
            text = " ".join(response.css("body ::text").getall())
            yield dict(url=response.url, title=response.css("title::text").get(), text=text)
"""


class Crawl(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    urls: set[str]


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", f"-d{folder}", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        time.sleep(1)
        yield f"http://127.0.0.1:{port}/"
    finally:
        server.kill()
        server.wait()


def crawl(who: str, start: str) -> Crawl:
    with tempfile.TemporaryDirectory() as scratch:
        folder, env = Path(scratch), dict(os.environ)
        if who == "stock":
            (folder / "stock.py").write_text(STOCK_SPIDER.format(start=start))
            arguments = ["runspider", "stock.py", "-o", "pages.jsonl", "-L", "ERROR"]
            arguments += ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"]
            env.pop("SCRAPY_SETTINGS_MODULE", None)
        else:
            arguments = ["crawl", "site", "-a", f"start={start}", "-s", "DOWNLOAD_DELAY=0"]
            env["SCRAPY_SETTINGS_MODULE"] = "bookcrawler.settings"
        began, cpu = time.perf_counter(), children_cpu()
        command = [sys.executable, "-m", "scrapy", *arguments]
        subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
        seconds = time.perf_counter() - began
        lines = (
            line for path in folder.rglob("*.jsonl") for line in path.read_bytes().splitlines()
        )
        return Crawl(seconds, children_cpu() - cpu, {json.loads(line)["url"] for line in lines})


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--site", type=Path, default=Path("/usr/share/doc/python3.11/html"))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    if not args.site.is_dir():
        sys.exit(f"{args.site} is missing: apt install python3.11-doc, or give --site.")
    runs: dict[str, list[Crawl]] = {"stock": [], "bookcrawler": []}
    with serving(args.site) as start:
        for _ in range(args.rounds):
            for who, results in runs.items():
                results.append(crawl(who, start))
    wall = {who: median(run.wall_seconds for run in results) for who, results in runs.items()}
    cpu = {who: median(run.cpu_seconds for run in results) for who, results in runs.items()}
    print(f"{'':12}{'pages':>7}{'wall s':>8}{'CPU s':>8}")
    for who, results in runs.items():
        print(f"{who:12}{len(results[0].urls):7}{wall[who]:8.2f}{cpu[who]:8.2f}")
    print(f"{'ratio':19}{wall['bookcrawler'] / wall['stock']:8.2f}", end="")
    print(f"{cpu['bookcrawler'] / cpu['stock']:8.2f}")
    if only_stock := runs["stock"][0].urls - runs["bookcrawler"][0].urls:
        print(
            "Only the stock spider stored:", *sorted(url.replace(start, "/") for url in only_stock)
        )


if __name__ == "__main__":
    main()
