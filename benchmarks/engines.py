"""The engines that compare.py times.

Each indexes title and text with English stemming, and ranks by BM25 with k1 1.2 and b 0.75.
`jobs` maps each of its rows to a function of one query, or of all of them for a batch.
An engine is imported only where it is used, since a build is timed as a whole process.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from corpus import read

K = 10
PLAIN_ROWS = ("or", "and", "phrase", "long", "tree", "field", "filter")
BATCH_ROWS = ("or-batch", "long-batch")
ALL_ROWS = (*PLAIN_ROWS, "sort", "facets", "page", "default", *BATCH_ROWS)

Jobs = dict[str, Callable[[Any], Any]]


class Engine(Protocol):
    module: str
    rows: tuple[str, ...]

    def build(self, corpus: Path, folder: Path) -> None: ...

    def jobs(self, folder: Path) -> Jobs: ...


class Ours(Engine):
    module, rows = "indexer", ALL_ROWS

    def build(self, corpus: Path, folder: Path) -> None:
        import indexer

        indexer.build(corpus, folder, fields={"shelf": "label"})

    def jobs(self, folder: Path) -> Jobs:
        import indexer

        index = indexer.open(folder)
        index.warm_up()

        def search(query: str) -> Any:
            return index.search(query, k=K, ranker="bm25", correct=False)

        def sort(query: str) -> Any:
            return index.search(query, k=K, ranker="bm25", correct=False, sort="-words")

        def facets(query: str) -> Any:
            return index.search(query, k=K, ranker="bm25", correct=False, facets=["shelf"]).facets

        def batch(queries: list[str]) -> Any:
            return index.search_many(queries, k=K, ranker="bm25", correct=False, threads=1)

        return {
            **dict.fromkeys(PLAIN_ROWS, search),
            **dict.fromkeys(BATCH_ROWS, batch),
            "sort": sort,
            "facets": facets,
            "page": lambda query: [(h.doc_id, h.title, h.snippet_html) for h in search(query)],
            "default": lambda query: index.search(query).to_dict(),
        }


class Tantivy(Engine):
    module, rows = "tantivy", ALL_ROWS

    def build(self, corpus: Path, folder: Path) -> None:
        import tantivy

        schema = tantivy.SchemaBuilder()
        schema.add_text_field("doc_id", stored=True, tokenizer_name="raw")
        schema.add_bytes_field("url", stored=True, indexed=False)
        schema.add_text_field("title", stored=True, tokenizer_name="en_stem")
        schema.add_text_field("body", stored=True, tokenizer_name="en_stem")
        schema.add_text_field("shelf", stored=True, fast=True, tokenizer_name="raw")
        schema.add_integer_field("words", stored=True, indexed=True, fast=True)
        folder.mkdir()
        writer = tantivy.Index(schema.build(), str(folder)).writer(256_000_000, num_threads=2)
        for doc in read(corpus):
            record = tantivy.Document(
                doc_id=doc["doc_id"],
                title=doc["title"],
                body=f"{doc['title']} {doc['text']}",
                shelf=doc["shelf"],
            )
            record.add_bytes("url", doc["url"].encode())
            record.add_integer("words", doc["words"])
            writer.add_document(record)
        writer.commit()
        writer.wait_merging_threads()

    def jobs(self, folder: Path) -> Jobs:
        import tantivy

        index = tantivy.Index.open(str(folder))
        searcher, schema = index.searcher(), index.schema

        def search(query: str) -> Any:
            return searcher.search(index.parse_query(query, ["body"]), K, count=False).hits

        def sort(query: str) -> Any:
            parsed = index.parse_query(query, ["body"])
            return searcher.search(parsed, K, count=False, order_by_field="words")

        def facets(query: str) -> Any:
            parsed = index.parse_query(query, ["body"])
            shelves = {"shelves": {"terms": {"field": "shelf", "size": 100}}}
            return searcher.search(parsed, K, count=False), searcher.aggregate(parsed, shelves)

        def page(query: str, count: bool = False) -> Any:
            parsed = index.parse_query(query, ["body"])
            snippets = tantivy.SnippetGenerator.create(searcher, parsed, schema, "body")
            docs = [searcher.doc(address) for _, address in searcher.search(parsed, K, count).hits]
            return [
                (doc["doc_id"][0], doc["title"][0], snippets.snippet_from_doc(doc).to_html())
                for doc in docs
            ]

        return {
            **dict.fromkeys(PLAIN_ROWS, search),
            **dict.fromkeys(BATCH_ROWS, lambda queries: list(map(search, queries))),
            "sort": sort,
            "facets": facets,
            "page": page,
            "default": lambda query: page(query, count=True),
        }


class Pisa(Engine):
    """It stores no positions and no text, so its build is a smaller job than ours."""

    module, rows = "pyterrier_pisa", BATCH_ROWS

    def build(self, corpus: Path, folder: Path) -> None:
        from pyterrier_pisa import PisaIndex

        index = PisaIndex(str(folder), text_field="text", stops="none", threads=2)
        index.index(
            {"docno": doc["doc_id"], "text": f"{doc['title']} {doc['text']}"}
            for doc in read(corpus)
        )
        index.bm25(k1=1.2, b=0.75, num_results=K)  # Compresses the lists and writes block maxima.

    def jobs(self, folder: Path) -> Jobs:
        from pandas import DataFrame
        from pyterrier_pisa import PisaIndex

        rank = PisaIndex(str(folder), stops="none").bm25(
            k1=1.2, b=0.75, num_results=K, threads=1, query_algorithm="block_max_maxscore"
        )

        def batch(queries: list[str]) -> Any:
            return rank(DataFrame({"qid": map(str, range(len(queries))), "query": queries}))

        return dict.fromkeys(BATCH_ROWS, batch)


class Bm25s(Engine):
    """It too stores no positions and no text."""

    module, rows = "bm25s", BATCH_ROWS

    def build(self, corpus: Path, folder: Path) -> None:
        import bm25s

        model = bm25s.BM25(k1=1.2, b=0.75, backend="numba")
        texts = [f"{doc['title']} {doc['text']}" for doc in read(corpus)]
        model.index(self._tokenize(texts), show_progress=False)
        model.save(folder)

    def jobs(self, folder: Path) -> Jobs:
        import bm25s

        model = bm25s.BM25.load(folder)

        def batch(queries: list[str]) -> Any:
            return model.retrieve(self._tokenize(queries), k=K, show_progress=False, n_threads=1)

        return dict.fromkeys(BATCH_ROWS, batch)

    def _tokenize(self, texts: list[str]) -> Any:
        import bm25s
        import Stemmer

        return bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), show_progress=False)


ENGINES: dict[str, Engine] = {
    "ours": Ours(),
    "tantivy": Tantivy(),
    "pisa": Pisa(),
    "bm25s": Bm25s(),
}
