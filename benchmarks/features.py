"""Time each ranker, call and command that compare.py leaves out, on five kinds of collection.

    python benchmarks/features.py [--documents N] [--seed N]

The text is made up (made_up_text.py). A query is neighbouring words from a document, so it matches
far more than a web query does. Each is asked once, after others of the same form. Vectors come from
a hashing function, so that the figures are the index's own and not a model's.
"""

import argparse
import asyncio
import gc
import http.client
import random
import subprocess
import sys
import tempfile
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import corpus
import made_up_text
import numpy as np
import pandas
from http_load import serving
from mcp import Client

import indexer
from indexer.kernels.runtime import use_compiled
from indexer.mcp import make_server
from indexer.query import Or, Term

QUERIES, WARM_UP_QUERIES = 100, 20
MOST_VECTORS = 50_000

Figures = Iterator[tuple[str, float]]
Job = Callable[[str], object]


class LogTf(indexer.Similarity):
    def score(self, tf: Any, doc_len: Any, term: Any) -> Any:
        return np.log1p(tf) * np.log1p(term.num_docs / term.doc_freq)


def hashed_vectors(texts: list[str]) -> np.ndarray:
    vectors = np.zeros((len(texts), 384), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        vector[[zlib.crc32(word.encode()) % 384 for word in text.split()]] = 1
    return vectors


def milliseconds(job: Callable[[], object], best_of: int = 1) -> float:
    trials = []
    for _ in range(best_of):
        gc.collect()  # A full collection takes longer than some jobs, and falls on any of them.
        start = time.perf_counter()
        job()
        trials.append(time.perf_counter() - start)
    return min(trials) * 1e3


class Collection:
    def __init__(self, folder: Path, documents: list[corpus.Document], seed: int) -> None:
        self.folder, self.documents, self.chance = folder, documents, random.Random(seed)
        source, self.path = folder / "documents.jsonl", folder / "index"
        corpus.write(source, documents)
        self.build_milliseconds = milliseconds(lambda: indexer.build(source, self.path))
        self.index = indexer.open(self.path)
        self.index.warm_up()

    def queries(self, count: int = QUERIES) -> list[str]:
        """Of three words each."""
        queries: list[str] = []
        while len(queries) < count:
            words = made_up_text.words(self.chance.choice(self.documents)["text"])
            if len(words) >= 3:
                start = self.chance.randrange(len(words) - 2)
                queries.append(" ".join(words[start : start + 3]))
        return queries

    def microseconds_a_query(self, job: Job) -> float:
        deque(map(job, self.queries(WARM_UP_QUERIES)), 0)
        queries = self.queries()
        return milliseconds(lambda: deque(map(job, queries), 0)) * 1e3 / len(queries)


def time_rankers(collection: Collection) -> Figures:
    def ranking(index: indexer.Index, ranker: Any) -> float:
        return collection.microseconds_a_query(partial(index.search, ranker=ranker, correct=False))

    index = collection.index
    for name in [*indexer.RANKERS, "bm25+rm3"]:
        if name != "dense":
            yield f"{name}, µs", ranking(index, name)
    yield "a similarity of one's own, µs", ranking(index, LogTf())
    rerank = indexer.Rerank(lambda _, hits: range(len(hits)))
    yield "rerank, µs", ranking(index, indexer.BM25() >> rerank)
    with_vectors = indexer.build(collection.documents[:MOST_VECTORS], semantic=hashed_vectors)
    yield "dense, µs", ranking(with_vectors, "dense")
    yield "auto with vectors, µs", ranking(with_vectors, "auto")


def time_calls(collection: Collection) -> Figures:
    index, doc_ids = collection.index, [each["doc_id"] for each in collection.documents]
    bm25 = partial(index.search, ranker="bm25", correct=False)

    def misspelt(query: str) -> str:
        word = max(query.split(), key=len)
        return word[:-2] + word[-1] + word[-2]

    jobs: dict[str, Job] = {
        "phrase": lambda query: bm25(f'"{query}"'),
        "proximity": lambda query: bm25('"{0} {2}"~3'.format(*query.split())),
        "prefix": lambda query: bm25(f"{query.split()[0][:4]}*"),
        "boosts": lambda query: bm25(query.replace(" ", "^0.5 ")),
        "a tree of terms": lambda query: bm25(Or(tuple(map(Term, index.analyzer.terms(query))))),
        "label filter": lambda query: bm25(f"+({query}) +shelf:shelf3"),
        "filter of 100 ids": partial(bm25, filter={"doc_id": doc_ids[:100]}),
        "page 100": partial(bm25, offset=990),
        "total": lambda query: bm25(query).total,
        "snippets": lambda query: [hit.snippet_html for hit in bm25(query)],
        "correction": lambda query: index.search(misspelt(query)),
        "suggestion": lambda query: index.suggest(query[:-1]),
        "explanation": lambda query: [hit.explain() for hit in index.search(query, 1)],
        "similar documents": lambda _: index.similar(collection.chance.choice(doc_ids)),
        "passages": index.passages,
    }
    for name, job in jobs.items():
        yield f"{name}, µs", collection.microseconds_a_query(job)


def time_batches(collection: Collection) -> Figures:
    index, queries = collection.index, collection.queries()
    options: dict[str, Any] = {"ranker": "bm25", "syntax": False, "correct": False}
    ranking = milliseconds(lambda: index.search_many(queries, 1000, **options), best_of=3)
    as_run = milliseconds(lambda: index.run(queries, 1000, **options), best_of=3)
    yield "run at depth 1,000 / ranking alone", as_run / ranking

    def search_all(queries: list[str]) -> object:
        return index.search_many(queries, threads=1, **options)

    batch = [" ".join(collection.queries(4)) for _ in range(5 * QUERIES)]
    with ThreadPoolExecutor(2) as pool:
        one = milliseconds(lambda: search_all(batch), best_of=3)
        two = milliseconds(lambda: list(pool.map(search_all, [batch, batch])), best_of=3)
    yield "queries on two threads / on one", 2 * one / two

    topics = {str(number): query for number, query in enumerate(queries)}
    qrels = {topic: {index.search(query)[0].doc_id: 1} for topic, query in topics.items()}
    evaluate = partial(indexer.evaluate, index, topics, qrels, rankers=["bm25", "auto"])
    yield f"evaluate 2 rankers on {QUERIES} topics, ms", milliseconds(evaluate)


def time_interfaces(collection: Collection) -> Figures:
    def command(*arguments: str) -> float:
        line = [sys.executable, "-m", "indexer", *arguments, f"--index={collection.path}"]
        return milliseconds(lambda: subprocess.run(line, check=True, capture_output=True), 3)

    [query] = collection.queries(1)
    yield "indexer search, ms", command("search", query)
    yield "indexer search, misspelt, ms", command("search", f"{query[:-2]}x{query[-2:]}")
    yield "indexer stats, ms", command("stats")

    with serving(collection.path) as port:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

        def get(path: str, query: str) -> None:
            connection.request("GET", f"{path}?q={quote(query)}")
            answer = connection.getresponse()
            assert answer.read() and answer.status == 200

        for path in "/healthz", "/api/search", "/api/suggest", "/":
            yield f"GET {path}, µs", collection.microseconds_a_query(partial(get, path))

    async def over_mcp() -> float:
        async with Client(make_server(collection.index)) as client:
            for queries in collection.queries(WARM_UP_QUERIES), collection.queries():
                start = time.perf_counter()
                for query in queries:
                    await client.call_tool("search_passages", {"query": query})
            return (time.perf_counter() - start) * 1e6 / QUERIES

    yield "passages over MCP, in one process, µs", asyncio.run(over_mcp())


def time_changes(collection: Collection) -> Figures:
    index, new = collection.index, list(made_up_text.documents(100, seed=99))
    yield "build, ms", collection.build_milliseconds
    jobs: dict[str, Callable[[], object]] = {
        "open": lambda: indexer.open(collection.path),
        "build with nothing new": index.update,
        "add 100": lambda: index.add(new),
        "delete 100": lambda: index.delete(each["doc_id"] for each in new),
        "delete a tenth by filter": lambda: index.delete(filter="price:<6"),
        "check": lambda: indexer.check(collection.path),
        "merge": index.merge,
        "save": lambda: index.save(collection.folder / "saved"),
    }
    for name, job in jobs.items():
        yield f"{name}, ms", milliseconds(job)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--documents", type=int, default=100_000, help="in the large collection")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    use_compiled(True)
    indexer.build(made_up_text.documents(10)).warm_up()

    large = args.documents
    shapes = {  # documents, mean words in each, and script
        "small": (large // 100, 45, "latin"),
        "large": (large, 45, "latin"),
        "long": (large // 100, 5000, "latin"),
        "Cyrillic": (large // 10, 45, "cyrillic"),
        "Chinese": (large // 10, 45, "han"),
    }
    table = {}
    for name, (count, mean_words, script) in shapes.items():
        print(f"Timing {name}: {count:,} documents of about {mean_words:,} words", flush=True)
        documents = list(made_up_text.documents(count, mean_words, script, args.seed))
        with tempfile.TemporaryDirectory() as folder:
            collection = Collection(Path(folder), documents, args.seed)
            parts = time_rankers, time_calls, time_batches, time_interfaces, time_changes
            table[name] = dict(figure for part in parts for figure in part(collection))
    print(pandas.DataFrame(table).to_string(float_format="{:,.1f}".format))


if __name__ == "__main__":
    main()
