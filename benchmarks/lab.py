"""Time the rankers and calls for research and for programs, on a small collection and a large one.

    python benchmarks/lab.py [--documents N] [--seed N]

Each query is asked once, after others of the same form. Vectors come from a hashing function, so
that the figures are the index's own and not a model's.
"""

import argparse
import asyncio
import gc
import random
import tempfile
import time
import zlib
from collections import deque
from pathlib import Path

import corpora
import numpy as np
import pandas
import pyarrow
import pyarrow.parquet
from mcp import Client

import indexer
from indexer.kernels.runtime import use_compiled
from indexer.mcp import make_server
from indexer.query import Or, Term

QUERIES = 200
WARM_UP = 20


class LogTf(indexer.Similarity):
    def score(self, tf, doc_len, term):
        return np.log1p(tf) * np.log1p(term.num_docs / term.doc_freq)


def hashed(texts):
    vectors = np.zeros((len(texts), 384), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        vector[[zlib.crc32(word.encode()) % 384 for word in text.split()]] = 1
    return vectors


def seconds(job, *arguments, **options):
    gc.collect()  # A full collection takes longer than some jobs, and falls on any of them.
    start = time.perf_counter()
    job(*arguments, **options)
    return time.perf_counter() - start


def row(name, *figures):
    print(f"  {name:34}" + "".join(f"{figure:14,.2f}" for figure in figures), flush=True)


def searches(index, with_vectors, draw):
    def ranked(ranker, on=index):
        return lambda query: on.search(query, ranker=ranker, correct=False)

    def as_tree(query):
        terms = [Term(term, boost=0.5) for term in index.analyzer.terms(query)]
        return index.search(Or(terms), ranker="bm25")

    some_ids = {"doc_id": [document["doc_id"] for document in index.documents(limit=100)]}
    jobs = {name: ranked(name) for name in ("bm25", "ql", "dph", "pl2", "bm25+rm3", "auto")} | {
        "own similarity": ranked(LogTf()),
        "rerank 50": ranked(indexer.BM25() >> indexer.Rerank(lambda _, hits: range(len(hits)))),
        "dense": ranked("dense", with_vectors),
        "auto with vectors": ranked("auto", with_vectors),
        "boosts": lambda query: ranked("bm25")(query.replace(" ", "^0.5 ")),
        "tree of terms": as_tree,
        "filter of 100 ids": lambda query: index.search(query, ranker="bm25", filter=some_ids),
        "passages": index.passages,
    }
    print("µs a query")
    for name, job in jobs.items():
        deque(map(job, draw(WARM_UP)), 0)
        row(name, seconds(deque, map(job, draw(QUERIES)), 0) / QUERIES * 1e6)

    async def over_mcp():
        async with Client(make_server(index)) as client:
            for queries in draw(WARM_UP), draw(QUERIES):
                start = time.perf_counter()
                for query in queries:
                    await client.call_tool("search_passages", {"query": query})
            return time.perf_counter() - start

    row("passages over MCP, in one process", asyncio.run(over_mcp()) / QUERIES * 1e6)


def runs(index, draw):
    print("µs a query at depth 1,000: the ranking alone, index.run, and their ratio")
    for ranker in "bm25", "auto":
        options, queries = {"ranker": ranker, "syntax": False, "correct": False}, draw(QUERIES)
        index.run(draw(WARM_UP), 1, **options)
        index.search_many(queries, 1000, **options)  # So that both find the same pages in memory.
        alone = seconds(index.search_many, queries, 1000, **options) / QUERIES * 1e6
        as_run = seconds(index.run, queries, 1000, **options) / QUERIES * 1e6
        row(ranker, alone, as_run, as_run / alone)


def changes(index, documents, folder):
    table = pyarrow.Table.from_pylist(documents)
    pyarrow.parquet.write_table(table, folder / "table.parquet")
    sources = {
        "texts": [document["text"] for document in documents],
        "a DataFrame": pandas.DataFrame(documents),
        "Arrow": table,
        "Parquet": folder / "table.parquet",
    }
    print("ms")
    for name, source in sources.items():
        row(f"build from {name}", seconds(indexer.build, source) * 1e3)
    row("save", seconds(index.save, folder / "saved") * 1e3)
    row("delete a tenth by filter", seconds(index.delete, filter="price:<6") * 1e3)


def measure(count, seed):
    documents, chance = list(corpora.documents(count, seed=seed)), random.Random(seed)

    def draw(number):
        texts = (chance.choice(documents)["text"].replace(".", "").split() for _ in range(number))
        return [" ".join(chance.choices(words, k=3)) for words in texts]

    print(f"\n{count:,} documents")
    index = indexer.build(documents)
    runs(index, draw)
    searches(index, indexer.build(documents[:50_000], semantic=hashed), draw)
    with tempfile.TemporaryDirectory() as folder:
        changes(index, documents, Path(folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=100_000, help="vectors: 50,000 at most")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    use_compiled(True)
    for count in 1000, args.documents:
        measure(count, args.seed)


if __name__ == "__main__":
    main()
