"""Load `indexer serve` on loopback while its index is updated: search beside /healthz.

    python benchmarks/web_load.py CORPUS [--queries FILE] [--clients 32] [--seconds 4] [--rounds 3]

The corpus is indexed into a temporary folder. Another process adds and deletes documents every
second throughout. The two endpoints take turns, each under the same clients on kept-alive
connections. Queries are the last column of FILE's lines, or else two or three words that stand
together in the corpus. The exit status is 1 if any request failed.
"""

import argparse
import json
import multiprocessing
import random
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, cycle, takewhile
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from http_load import Tally, load, serving, show

import indexer


def sample_queries(index: indexer.Index, how_many: int = 1000) -> list[str]:
    rng, queries = random.Random(0), []
    for _ in range(how_many):
        [document] = index.documents(rng.randrange(len(index)), 1)
        words = re.findall(r"[a-z]{3,}", document.get("text", "").lower())
        start = rng.randrange(len(words) or 1)
        queries.append(" ".join(words[start : start + rng.randint(2, 3)]))
    return list(filter(None, queries))


def keep_updating(folder: Path, seconds: float) -> None:
    index = indexer.open(folder)
    for turn in count():
        if turn % 2:
            index.delete([document["doc_id"] for document in index.documents(0, 10)])
        else:
            copied = index.documents(100 * turn % len(index), 100)
            index.add(each | {"doc_id": f"{each['doc_id']}-{turn}"} for each in copied)
        time.sleep(seconds)


def repeat_for(seconds: float, paths: list[str]) -> Iterator[str]:
    end = time.perf_counter() + seconds
    return takewhile(lambda _: time.perf_counter() < end, cycle(paths))


def generation(port: int) -> int:
    with urlopen(f"http://127.0.0.1:{port}/healthz") as answer:
        return int(json.load(answer)["generation"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--queries", type=Path)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=4, help="of each turn")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--update-every", type=float, default=1, metavar="SECONDS")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "index")
        index = indexer.build(args.corpus, folder)
        if args.queries:
            queries = [line.split("\t")[-1] for line in args.queries.read_text().splitlines()]
        else:
            queries = sample_queries(index)
        paths = {
            "/healthz": ["/healthz"],
            "/api/search": [f"/api/search?{urlencode({'q': query})}" for query in queries],
        }
        tallies = {name: Tally() for name in paths}
        updater = multiprocessing.get_context("spawn").Process(
            target=keep_updating, args=(folder, args.update_every)
        )
        with serving(folder) as port:
            first = generation(port)
            updater.start()
            try:
                for name in [*paths] * args.rounds:
                    load(port, repeat_for(args.seconds, paths[name]), args.clients, tallies[name])
            finally:
                updater.terminate()
                updater.join()
            commits = generation(port) - first

    print(f"{len(index):,} documents, {args.clients} clients, {commits} commits meanwhile")
    show(tallies)
    print(f"search / healthz: {tallies['/api/search'].rate / tallies['/healthz'].rate:.2f}")
    return int(any(tally.failed for tally in tallies.values()))


if __name__ == "__main__":
    sys.exit(main())
