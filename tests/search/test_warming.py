"""Once an index is warm, no ordinary search waits for a kernel to be compiled."""

import pytest
from indexes import kernels

import indexer
from indexer.kernels import compiler

FILLER = "The ship sails on, and the whale swims after it. " * 100
QUERIES = [
    "herman melville",
    "herman melvile",
    "moby dick melville",
    "the white wha",
    "whlae ship",
    '"white whale" -ghost',
    "sail* price:<9",
]


def test_searches_need_no_further_kernel(monkeypatch):
    books = [
        {"title": f"Moby Dick {n}", "author": "Herman Melville", "price": n, "text": text}
        for n, text in enumerate(["A white whale.", f"{FILLER} The white whale."] * 30)
    ]
    index = indexer.build(books)
    with kernels(True):
        index.warm_up()
        monkeypatch.setattr(compiler, "entry_point", lambda kernel, _: pytest.fail(str(kernel)))
        for query in QUERIES:
            assert index.search(query, facets=["author"]).to_dict()["hits"], query
            index.suggest(query)
