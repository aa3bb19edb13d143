"""Load `indexer serve` on loopback while its index is updated: search beside /healthz.

    python benchmarks/web_load.py CORPUS [--queries FILE] [--clients 32] [--seconds 4] [--rounds 3]

The corpus is indexed into a temporary folder. Another process adds and deletes documents every
second throughout. The two endpoints take turns, each under the same clients on kept-alive
connections. Queries are the last column of FILE's lines, or else two or three words that stand
together in the corpus. The exit status is 1 if any request failed.
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, cycle
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlencode
from urllib.request import urlopen

import indexer

PATIENCE = 10  # seconds, after which a request has failed


@dataclass
class Tally:
    failed: int = 0
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds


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


@contextmanager
def serving(folder: Path) -> Iterator[int]:
    command = [sys.executable, "-m", "indexer", "serve", "--index", str(folder), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.findall(r":(\d+)/", server.stdout.readline())[0])
        finally:
            server.terminate()


async def client(port: int, requests: Iterator[bytes], until: float, tally: Tally) -> None:
    """Bare HTTP: a client library would be slower than the server, and be what was measured."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        async with asyncio.timeout(until - time.perf_counter() + PATIENCE):
            while (start := time.perf_counter()) < until:
                writer.write(next(requests))
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
                if head.startswith(b"HTTP/1.1 200"):
                    tally.latencies.append(time.perf_counter() - start)
                else:
                    tally.failed += 1
    except (OSError, asyncio.IncompleteReadError):
        tally.failed += 1
    finally:
        writer.close()


async def load(port: int, paths: list[str], clients: int, seconds: float, tally: Tally) -> None:
    requests = cycle(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() for path in paths)
    start = time.perf_counter()
    await asyncio.gather(*(client(port, requests, start + seconds, tally) for _ in range(clients)))
    tally.seconds += time.perf_counter() - start


def generation(port: int) -> int:
    with urlopen(f"http://127.0.0.1:{port}/healthz") as answer:
        return json.load(answer)["generation"]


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
                    asyncio.run(load(port, paths[name], args.clients, args.seconds, tallies[name]))
            finally:
                updater.terminate()
                updater.join()
            commits = generation(port) - first

    print(f"{len(index):,} documents, {args.clients} clients, {commits} commits meanwhile")
    print(f"{'':12}{'requests':>10}{'failed':>8}{'per second':>12}{'median ms':>11}{'p99 ms':>9}")
    for name, tally in tallies.items():
        ms = [1000 * each for each in quantiles(tally.latencies, n=100)]
        counts = f"{len(tally.latencies) + tally.failed:10,}{tally.failed:8,}"
        print(f"{name:12}{counts}{tally.rate:12,.0f}{ms[49]:11.1f}{ms[98]:9.1f}")
    print(f"search / healthz: {tallies['/api/search'].rate / tallies['/healthz'].rate:.2f}")
    return int(any(tally.failed for tally in tallies.values()))


if __name__ == "__main__":
    sys.exit(main())
