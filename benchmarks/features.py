"""Time every feature through every interface, on a small collection and a large one.

    python benchmarks/features.py [--documents N] [--seed N] [--only PART]

Each query is asked once, after others of the same form. Where tantivy does the same job, it is
timed in the same way.
"""

import argparse
import http.client
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import quote

import corpora
import orjson
import pandas
import tantivy

import indexer
from indexer.kernels.runtime import use_compiled

ROOT = Path(__file__).parents[1]
QUERIES = 200


def seconds(job, rounds=1):
    best = float("inf")
    for _ in range(rounds):
        start = time.perf_counter()
        job()
        best = min(best, time.perf_counter() - start)
    return best


def first_sight(job, before, queries):
    """Microseconds a query. Those `before` load the tables that all queries share."""
    list(map(job, before))
    return seconds(lambda: deque(map(job, queries), 0)) / len(queries) * 1e6


def row(name, *figures):
    print(
        f"  {name:30}"
        + "".join(f"{f:>14}" if isinstance(f, str) else f"{f:14,.1f}" for f in figures),
        flush=True,
    )


class Collection:
    def __init__(self, folder, documents, seed):
        folder.mkdir()
        self.source, self.path, self.documents = folder / "docs.jsonl", folder / "index", documents
        self.source.write_bytes(b"".join(orjson.dumps(each) + b"\n" for each in documents))
        self.build_seconds = seconds(lambda: indexer.build(self.source, self.path))
        self.peer_seconds = seconds(lambda: self._build_peer(folder / "tantivy"))
        self.chance = random.Random(seed)

    def _build_peer(self, folder):
        schema = tantivy.SchemaBuilder()
        for name in "title", "text":
            schema.add_text_field(name, stored=True, tokenizer_name="en_stem")
        for name in "doc_id", "shelf":
            schema.add_text_field(name, stored=True, fast=name == "shelf", tokenizer_name="raw")
        schema.add_float_field("price", stored=True, indexed=True, fast=True)
        folder.mkdir()
        self.peer = tantivy.Index(schema.build(), str(folder))
        writer = self.peer.writer(256_000_000, num_threads=2)
        for line in self.source.read_text().splitlines():
            writer.add_json(line)
        writer.commit()
        writer.wait_merging_threads()
        self.peer.reload()

    def runs_of_words(self, size):
        """Neighbouring words from random documents."""
        runs = []
        while len(runs) < QUERIES:
            text = self.chance.choice(self.documents)["text"]
            words = (
                text.replace(".", "").split()
                if text[:1] < "\u4e00"
                else [text[at : at + 2] for at in range(0, len(text) - 1, 2)]
            )
            if len(words) >= size:
                at = self.chance.randrange(len(words) - size + 1)
                runs.append(words[at : at + size])
        return runs


def query_jobs(collection):
    """Each row's name, its number of words, our job, and tantivy's."""
    searcher = collection.peer.searcher()

    def parsed(text):
        return collection.peer.parse_query(text, ["title", "text"])

    def both(form, ours=None, theirs=None):
        ours, theirs = (
            {"ranker": "bm25", "correct": False, **(ours or {})},
            {"count": False, **(theirs or {})},
        )
        return (
            lambda index, words: index.search(form.format(*words), **ours),
            lambda words: searcher.search(parsed(form.format(*words)), 10, **theirs),
        )

    def peer_page(words):
        query = parsed(" ".join(words))
        snippets = tantivy.SnippetGenerator.create(searcher, query, collection.peer.schema, "text")
        hits = searcher.search(query, 10, False).hits
        return [snippets.snippet_from_doc(searcher.doc(at)).to_html() for _, at in hits]

    def bm25(index, words, **options):
        return index.search(" ".join(words), ranker="bm25", correct=False, **options)

    yield "or", 3, *both("{} {} {}")
    yield "and", 2, *both("{} AND {}")
    yield "phrase", 2, *both('"{} {}"')
    yield "proximity", 3, *both('"{0} {2}"~3')
    yield "boolean tree", 4, *both("+({} OR {}) +{} -{}")
    yield "field", 1, *both("title:{}")
    yield "range filter", 2, *both("+({} {}) +price:[10 TO 20]")
    yield "label filter", 2, *both("+({} {}) +shelf:shelf3")
    yield "sort", 2, *both("{} {}", {"sort": "-price"}, {"order_by_field": "price"})
    yield "page 100", 2, *both("{} {}", {"offset": 990}, {"offset": 990})
    yield "total", 2, lambda i, w: bm25(i, w).total, both("{} {}", None, {"count": True})[1]
    by_shelf = {"shelves": {"terms": {"field": "shelf"}}}
    yield (
        "facets",
        2,
        lambda i, w: bm25(i, w, facets="shelf").facets,
        lambda w: searcher.aggregate(parsed(" ".join(w)), by_shelf),
    )
    yield "marked snippets", 2, lambda i, w: [hit.snippet_html for hit in bm25(i, w)], peer_page
    yield "prefix", 1, lambda i, w: bm25(i, [w[0][:4] + "*"]), None
    for name in indexer.RANKERS:
        yield (
            f"ranker {name}",
            3,
            lambda i, w, name=name: i.search(" ".join(w), ranker=name, correct=False),
            None,
        )
    yield "correction", 3, lambda i, w: i.search((x := max(w, key=len))[:-2] + x[-1] + x[-2]), None
    yield "suggestion", 2, lambda i, w: i.suggest(f"{w[0]} {w[1][:3]}"), None
    yield "explain", 3, lambda i, w: [hit.explain() for hit in i.search(" ".join(w), 1)], None
    yield (
        "similar",
        1,
        lambda i, w: i.similar(collection.chance.choice(collection.documents)["doc_id"]),
        None,
    )


def time_queries(collection, only=None):
    row("Python, µs a query", "", "ours", "tantivy")
    for name, size, ours, theirs in query_jobs(collection):
        if only and name not in only:
            continue
        index, runs = indexer.open(collection.path), collection.runs_of_words(size)
        index.warm_up()
        before, jobs = collection.runs_of_words(size)[:20], [partial(ours, index)]
        if theirs and not (only and " " not in collection.documents[0]["text"]):
            jobs.append(theirs)
        row(name, "", *(first_sight(job, before, runs) for job in jobs))


def time_threads(collection):
    index, queries = (
        indexer.open(collection.path),
        [" ".join(w) for w in collection.runs_of_words(12)] * 5,
    )

    def search_all(_=None):
        return index.search_many(queries, ranker="bm25", correct=False)

    with ThreadPoolExecutor(2) as pool:
        one, two = seconds(search_all, 5), seconds(lambda: list(pool.map(search_all, range(2))), 5)
    row("two threads / one, in %", 200 * one / two)


def time_jobs(collection):
    row("Python, ms", "", "ours", "tantivy")
    row("build", "", collection.build_seconds * 1e3, collection.peer_seconds * 1e3)
    index, new = indexer.open(collection.path), list(corpora.documents(100, seed=99))
    topics = {str(n): " ".join(words) for n, words in enumerate(collection.runs_of_words(3))}
    qrels = {topic: {index.search(text)[0].doc_id: 1} for topic, text in topics.items()}
    evaluate = indexer.evaluate
    jobs = {
        "evaluate 2 rankers, 200 topics": lambda: evaluate(
            index, topics, qrels, rankers=["bm25", "auto"]
        ),
        "open": lambda: indexer.open(collection.path),
        "build with nothing new": index.update,
        "add 100": lambda: index.add(new),
        "delete 100": lambda: index.delete(each["doc_id"] for each in new),
        "check": lambda: indexer.check(collection.path),
        "merge": index.merge,
    }
    for name, job in jobs.items():
        row(name, "", seconds(job) * 1e3)


def time_commands(collection):
    def whole(*command):
        return (
            seconds(lambda: subprocess.run(command, cwd=ROOT, check=True, capture_output=True), 5)
            * 1e3
        )

    query = " ".join(collection.runs_of_words(2)[0])
    program = [sys.executable, "-m", "indexer"]
    row("Whole commands, ms")
    row("python -c 'import numpy'", whole(sys.executable, "-c", "import numpy"))
    row("make search", whole("make", "search", f"Q={query}", f"DATA_DIR={collection.path.parent}"))
    row(
        "indexer search, misspelt",
        whole(*program, "search", query[:-2] + "x" + query[-2:], "--index", collection.path),
    )
    row("indexer stats", whole(*program, "stats", "--index", collection.path))

    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    serve = [*program, "serve", "--index", collection.path, "--port", str(port)]
    with subprocess.Popen(serve, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            time_requests(port, collection)
        finally:
            server.terminate()


def time_requests(port, collection):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    for _ in range(600):
        try:
            connection.connect()
            break
        except ConnectionRefusedError:
            time.sleep(0.1)

    def get(path, query):
        connection.request("GET", path + query)
        reply = connection.getresponse()
        assert reply.read() and reply.status == 200

    row("HTTP, µs a request")
    for path in "/healthz?q=", "/api/search?q=", "/api/suggest?q=", "/?q=":
        before, timed = ([quote(" ".join(w)) for w in collection.runs_of_words(2)] for _ in "ab")
        row(path, first_sight(partial(get, path), before[:20], timed))


def time_formats(folder, seed):
    sys.path.append(str(ROOT / "tests/support"))
    from office_maker import DOCUMENTS, WORKBOOKS
    from pdf_maker import make_pdf

    records, pages = (
        list(corpora.documents(20_000, seed=seed)),
        list(corpora.documents(500, 1000, seed=seed)),
    )
    frame = pandas.DataFrame(records)
    frame.to_json(folder / "a.jsonl", orient="records", lines=True)
    frame.to_json(folder / "a.jsonl.gz", orient="records", lines=True)
    frame.to_json(folder / "a.json", orient="records")
    frame.to_csv(folder / "a.csv", index=False)
    (folder / "a.trec").write_text(
        "".join("<DOC>\n<DOCNO>{doc_id}</DOCNO>\n{text}\n</DOC>\n".format(**r) for r in records)
    )
    (folder / "a.all").write_text(
        "".join(f".I {n}\n.T\n{r['title']}\n.W\n{r['text']}\n" for n, r in enumerate(records, 1))
    )
    for suffix, make in WORKBOOKS.items():
        rows = [list(frame.columns), *frame.to_numpy().tolist()]
        (folder / f"a.{suffix}").write_bytes(make({"Records": rows}))
    sources = {path.name[1:]: (path, len(records)) for path in sorted(folder.glob("a.*"))}
    sources |= {"dicts": (records, len(records)), "DataFrame": (frame, len(records))}
    writers = {
        "txt": lambda page: page["text"].encode(),
        "md": lambda page: f"# {page['title']}\n\n{page['text']}".replace(". ", ".\n\n").encode(),
        "html": lambda page: f"<title>{page['title']}</title><p>{page['text']}".replace(
            ". ", ".<p>"
        ).encode(),
        "pdf": lambda page: make_pdf(page["text"].replace(". ", ".\n")),
    }
    for suffix, make in DOCUMENTS.items():
        writers[suffix] = lambda page, make=make: make(
            page["title"], {"Text": page["text"].split(". ")}
        )
    for suffix, contents in writers.items():
        (folder / suffix).mkdir()
        for page in pages:
            (folder / suffix / f"{page['doc_id']}.{suffix}").write_bytes(contents(page))
        sources[f".{suffix} of 1,000 words"] = folder / suffix, len(pages)
    print("\nSource formats, documents indexed a second")
    for name, (source, count) in sources.items():
        row(name, count / seconds(lambda source=source: indexer.build(source), 2))


def main():
    parts = ["small", "large", "long", "scripts", "formats", "crawl"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--documents", type=int, default=200_000, help="in the large collection")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=parts, action="append")
    args = parser.parse_args()
    use_compiled(True)
    indexer.build(corpora.documents(10)).warm_up()
    shapes = {
        "small": {"1,000 short documents": (1000,)},
        "large": {f"{args.documents:,} short documents": (args.documents,)},
        "long": {"2,000 documents of 5,000 words": (2000, 5000)},
        "scripts": {f"50,000 documents, {s} script": (50_000, 45, s) for s in ("cyrillic", "han")},
    }
    with tempfile.TemporaryDirectory() as scratch:
        for part in args.only or parts:
            for number, (title, shape) in enumerate(shapes.get(part, {}).items()):
                print(f"\n{title}")
                documents = list(corpora.documents(*shape, seed=args.seed))
                collection = Collection(Path(scratch, f"{part}{number}"), documents, args.seed)
                if part in ("small", "large"):
                    time_queries(collection)
                    time_threads(collection)
                    time_commands(collection)
                    time_jobs(collection)
                else:
                    time_queries(
                        collection, ["or", "phrase", "marked snippets", "ranker auto", "suggestion"]
                    )
                    row(
                        "build, ms",
                        "",
                        collection.build_seconds * 1e3,
                        collection.peer_seconds * 1e3,
                    )
            if part == "formats":
                time_formats(Path(scratch), args.seed)
            if part == "crawl":
                print("\nCrawling", flush=True)
                subprocess.run([sys.executable, ROOT / "benchmarks/crawl_docs.py"], check=False)


if __name__ == "__main__":
    main()
