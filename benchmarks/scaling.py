"""The cost of a million documents, in one process and on Dask workers on this machine.

    python benchmarks/scaling.py CORPUS.jsonl [--workers 2] [--queries 2000]

Each way of working runs in a process of its own, after a small build and a round of queries that
load the kernels. Peak memory is that of the build: the most that was ever resident in the client,
and in any one worker. It includes the pages of the index that the client has mapped. A query is
two to four words from a random document, ranked by the default ranker for the top 10.
"""

import argparse
import logging
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import orjson
from distributed import Client, LocalCluster

import indexer
from indexer.kernels.runtime import use_compiled


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def sample_queries(corpus: Path, count: int) -> list[str]:
    rng, size, queries = random.Random(0), corpus.stat().st_size, []
    with corpus.open("rb") as file:
        while len(queries) < count:
            file.seek(rng.randrange(size))
            file.readline()
            text = orjson.loads(file.readline() or b"{}").get("text", "")
            if len(words := [word for word in text.split() if word.isalpha()]) >= 4:
                queries.append(" ".join(rng.sample(words, rng.randint(2, 4))).lower())
    return queries


def load_kernels(corpus: Path) -> None:
    use_compiled(True)
    with corpus.open("rb") as file:
        indexer.build(map(orjson.loads, islice(file, 1000))).warm_up()


def build(corpus: Path, folder: Path, cluster: str | None) -> dict[str, float]:
    load_kernels(corpus)
    start = time.perf_counter()
    index = indexer.build(corpus, folder, cluster=cluster)
    seconds, peak = time.perf_counter() - start, peak_megabytes()
    size = sum(path.stat().st_size for path in folder.iterdir())
    millions = len(index) / 1e6
    return {
        "documents": len(index),
        "segments": len(list(folder.glob("*.segment"))),
        "build, s": seconds,
        "build, s per million": seconds / millions,
        "index, MB per million": size / 1e6 / millions,
        "peak memory of the client, MB": peak,
    }


def search(folder: Path, queries: list[str], cluster: str | None) -> tuple[float, list[object]]:
    """Microseconds per query, and the hits. The timed queries are not those that warm up."""
    use_compiled(True)
    index, half = indexer.open(folder), len(queries) // 2
    index.search_many(queries[:half], correct=False, cluster=cluster)
    start = time.perf_counter()
    searches = index.search_many(queries[half:], correct=False, cluster=cluster)
    micros = 1e6 * (time.perf_counter() - start) / len(searches)
    return micros, [[(hit.doc_id, hit.score) for hit in results] for results in searches]


def measure(
    corpus: Path, queries: list[str], client: Client | None
) -> tuple[dict[str, float], list[object]]:
    address = client and client.scheduler.address
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        figures = fresh.submit(build, corpus, Path(folder), address).result()
        if client:
            figures["peak memory of a worker, MB"] = max(client.run(peak_megabytes).values())
        figures["query, µs"], hits = fresh.submit(search, Path(folder), queries, address).result()
    return figures, hits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--queries", type=int, default=2000)
    args = parser.parse_args()
    corpus = args.corpus.resolve()
    queries = sample_queries(corpus, 2 * args.queries)
    with ProcessPoolExecutor(1, get_context("spawn")) as other:
        other.submit(load_kernels, corpus).result()  # Compiling them takes memory of its own.

    local, expected = measure(corpus, queries, None)
    with (
        LocalCluster(
            n_workers=args.workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster) as client,
    ):
        client.run(load_kernels, corpus)
        dask, found = measure(corpus, queries, client)

    print(f"{corpus.stat().st_size / 1e6:,.0f} MB of JSON Lines\n")
    print(f"| | local | {args.workers} Dask workers |\n|---|---|---|")
    for name in dask:
        places = 1 if name.startswith("build") else 0
        cells = (f"{each[name]:,.{places}f}" if name in each else "" for each in (local, dask))
        print(f"| {name} | {' | '.join(cells)} |")
    if differing := sum(a != b for a, b in zip(found, expected, strict=True)):
        sys.exit(f"{differing} of {len(found)} rankings differ.")
    print(f"\nAll {len(found):,} rankings are equal, scores included.")


if __name__ == "__main__":
    main()
