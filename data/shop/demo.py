"""Crawl the practice bookshop, index it and search it, all under data/demo."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from shop import serving

ROOT = Path(__file__).parents[2]
DEMO = "data/demo"
QUERIES = ("whale voyage", "poetry AND children", '"detective" price:<25')


def run(program: str, *arguments: str) -> None:
    if status := subprocess.call([Path(sys.executable).with_name(program), *arguments], cwd=ROOT):
        sys.exit(status)


def step(title: str) -> None:
    print(f"\n== {title}", flush=True)


def main() -> None:
    shutil.rmtree(ROOT / DEMO, ignore_errors=True)
    os.environ["no_proxy"] = "127.0.0.1"
    with serving() as url:
        step(f"Crawling the practice bookshop at {url}")
        # The shop is ours, so the usual half second between requests can go.
        settings = ("-s", f"DATA_DIR={DEMO}", "-s", "DOWNLOAD_DELAY=0")
        run("scrapy", "crawl", "books", "-a", f"start={url}", *settings)
    step("Building the index")
    run("indexer", "build", f"{DEMO}/documents", "--index", f"{DEMO}/index")
    for query in QUERIES:
        step(f"make search Q='{query}'")
        run("indexer", "search", query, "-k", "3", "--index", f"{DEMO}/index")

    has_own_data = any(ROOT.glob("data/documents/*")) or (ROOT / "data/index/index.json").exists()
    where = f" DATA_DIR={DEMO}" if has_own_data else ""
    step("Try next")
    for command, what in {
        f"make search Q='ghost story'{where}": "search these books",
        f"make serve{where}": "the same in a browser",
        "make notebook": "see and measure why hits rank as they do",
        "make crawl index serve URL=https://…": "a search page for a site of your own",
        "make index SRC=~/Documents": "index a folder of files",
    }.items():
        print(f"  {command}  # {what}")


if __name__ == "__main__":
    main()
