"""Searches a second over HTTP, beside Meilisearch, with every default on.

    python benchmarks/serving.py PATH/TO/meilisearch [--documents N] [--seed N]

Both servers hold the same part of the corpus that corpus.py writes, and listen on loopback in turn.
Eight connections ask each query once. A quarter of the queries are titles, a quarter are titles
left half typed, a quarter are titles with a typo, and a quarter are a few words (queries.py).
An answer has ten hits with snippets, and a total. The exit status is 1 if any request failed.
"""

import argparse
import json
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, Request, build_opener

import corpus
from http_load import Tally, load, serving, show
from queries import Queries

import indexer

CLIENTS, WARM_UP_QUERIES = 8, 100
# Makes Meilisearch's answer hold what ours does by default.
LIKE_OUR_ANSWER = {
    "limit": 10,
    "attributesToRetrieve": "title,url,shelf,words",
    "attributesToCrop": "text",
    "cropLength": 40,
    "attributesToHighlight": "text",
}


def draw_queries(documents: list[corpus.Document], seed: int) -> list[str]:
    chance = random.Random(seed)

    def with_typo(title: str) -> str:
        place = chance.randrange(1, len(title) - 1)
        return title[:place] + title[place + 1] + title[place] + title[place + 2 :]

    word_lists = Queries([each["text"] for each in documents], seed).short
    titles = [each["title"].lower() for each in documents if len(each["title"]) >= 6]
    queries = {" ".join(words) for words in word_lists}
    for typed in str, lambda title: title[:-2], with_typo:
        queries.update(map(typed, chance.sample(titles, len(word_lists))))
    return chance.sample(sorted(queries), len(queries))


def wait_until(is_ready: Callable[[], object]) -> None:
    for _ in range(600):
        with suppress(OSError):
            if is_ready():
                return
        time.sleep(0.5)
    sys.exit("Meilisearch did not get ready in five minutes.")


@contextmanager
def meilisearch(program: Path, documents: list[corpus.Document], folder: Path) -> Iterator[int]:
    """Yield its port, once it has indexed the documents."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def call(method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        request = Request(f"http://127.0.0.1:{port}{path}", data, headers, method=method)
        return json.load(build_opener(ProxyHandler({})).open(request, timeout=60))

    command = [str(program), "--no-analytics", "--log-level=OFF", f"--http-addr=127.0.0.1:{port}"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as server:
        try:
            wait_until(lambda: call("GET", "/health"))
            call("PATCH", "/indexes/all/settings", {"searchableAttributes": ["title", "text"]})
            task = call("POST", "/indexes/all/documents?primaryKey=doc_id", documents)["taskUid"]
            wait_until(lambda: call("GET", f"/tasks/{task}")["status"] == "succeeded")
            yield port
        finally:
            server.terminate()


def measure(port: int, path: str, queries: list[str]) -> Tally:
    paths, tally = [path + quote(query) for query in queries], Tally()
    load(port, iter(paths[:WARM_UP_QUERIES]), CLIENTS, Tally())
    load(port, iter(paths[WARM_UP_QUERIES:]), CLIENTS, tally)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("meilisearch", type=Path)
    parser.add_argument("--documents", type=int, default=25_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    documents = list(corpus.resized(args.documents))
    queries, tallies = draw_queries(documents, args.seed), {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        indexer.build(documents, folder / "index")
        with serving(folder / "index") as port:
            tallies["ours"] = measure(port, "/api/search?q=", queries)
        with meilisearch(args.meilisearch.resolve(), documents, folder) as port:
            path = f"/indexes/all/search?{urlencode(LIKE_OUR_ANSWER)}&q="
            tallies["Meilisearch"] = measure(port, path, queries)
    show(tallies)
    print(f"ours / Meilisearch: {tallies['ours'].rate / tallies['Meilisearch'].rate:.2f}")
    return int(any(tally.failed for tally in tallies.values()))


if __name__ == "__main__":
    sys.exit(main())
