"""The sources, filters and copies that a program has use for."""

from collections import namedtuple
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest
from indexes import ids

import indexer
from indexer.cli import main

ROWS = [{"id": f"d{n}", "text": f"cat number{n}", "year": 2000 + n} for n in range(4)]


def test_texts_have_their_places_as_ids_and_added_ones_replace_none():
    index = indexer.build(["The cat sat.", "A dog and/or a fox ran.", "Hello"])
    assert ids(index.search("dog")) == ["1"]
    assert index.add(["One more cat."]) == 1 and len(index) == 4
    assert ids(indexer.build(pd.Series(["a cat", "a dog"], [7, 9])).search("dog")) == ["9"]


@pytest.mark.parametrize(
    "paths", [["docs"], ["My Docs"], ["my notes.txt"], ["my docs/2024", "/no such"], "a b"]
)
def test_missing_paths_are_not_taken_for_texts(paths, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(indexer.SourceError):
        indexer.build(paths)
    assert main(["build", "My old tax papers", "--index", "index"]) == 1


def test_hits_join_back_to_a_dataframe():
    frame = pd.DataFrame({"text": ["cat", "dog", "dog"]}, [10, 20, 30])
    index = indexer.build(frame)
    assert ids(index.search("dog")) == ["20", "30"]
    index.add(pd.DataFrame({"text": ["fox"]}, [10]))
    assert len(index) == 4 and index.document("10")["text"] == "cat"
    assert ids(indexer.build(frame.assign(id=list("abc"))).search("cat")) == ["a"]


def test_arrow_parquet_and_named_tuples(tmp_path):
    table, expected = pa.Table.from_pylist(ROWS), list(indexer.build(ROWS).documents())
    pd.DataFrame(ROWS, [5, 3, 9, 1]).assign(image=b"\xff").to_parquet(tmp_path / "rows.parquet")
    doc = namedtuple("Doc", "doc_id text year")
    dataset = SimpleNamespace(docs_iter=lambda: (doc(*row.values()) for row in ROWS))
    for source in table, table.to_batches()[0], table.to_reader(), tmp_path, dataset:
        assert list(indexer.build(source).documents()) == expected
    (cut := tmp_path / "cut.parquet").write_bytes((tmp_path / "rows.parquet").read_bytes()[:99])
    with pytest.raises(indexer.SourceError, match="not valid Parquet"):
        indexer.build(cut)


def test_filters_by_id_and_deletion_by_filter():
    index = indexer.build(ROWS)
    for wanted in (
        {"doc_id": ["d1", "d2", "none"]},
        "doc_id:(d1 OR d2)",
        "year:>2000 -doc_id:d3",
        {"year": {"min": 2001, "max": 2002}},
    ):
        assert ids(index.search("cat", filter=wanted)) == ["d1", "d2"]
    assert not index.search("cat", filter={"doc_id": []}) and not index.search(
        "cat", filter="doc_id:x"
    )
    for nothing in {}, " ", None:
        with pytest.raises(indexer.OptionError):
            index.delete(filter=nothing)
    assert index.delete(filter="?!") == 0
    assert index.delete(filter="year:<2002") == 2 and ids(index.search("cat")) == ["d2", "d3"]


def test_an_index_in_memory_is_saved_with_its_edits(tmp_path):
    index = indexer.build(ROWS)
    index.delete("d0")
    index.configure(ranker="dph")
    index.save(tmp_path / "saved").add({"id": "new", "text": "dog"})
    saved = indexer.open(tmp_path / "saved")
    assert (len(index), len(saved), saved.ranker.name) == (3, 4, "dph")
    assert (
        saved.undo("d0") == 1 and "d0" in saved and not indexer.check(tmp_path / "saved").problems
    )
    with pytest.raises(indexer.OptionError, match="already"):
        index.save(tmp_path / "saved")


@pytest.mark.parametrize("words", [["cat", "dog"], ["red fox"], ["and/or", "node.js"]])
def test_strings_that_may_be_paths_or_texts_are_told_the_way_out(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for attempt in indexer.build, indexer.build(ROWS).add:
        with pytest.raises(indexer.SourceError, match=r'paths or texts.*\{"text": text\}'):
            attempt(words)
    assert len(indexer.build([{"text": text} for text in words])) == len(words)
