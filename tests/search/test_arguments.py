"""What a notebook hands to the Python API: arrays, NumPy's numbers, hits."""

import math

import numpy as np
import pandas as pd
import pytest
from indexes import ids, texts

import indexer

BOOKS = [
    {"doc_id": "a", "text": "white whale", "shelf": "Sea", "price": 5, "added": "2020-01-01"},
    {"doc_id": "b", "text": "blue whale", "shelf": "Poetry", "price": 15, "added": "2021-01-01"},
]


@pytest.mark.parametrize(
    "condition",
    [
        {"shelf": np.array(["Sea", "Land"])},
        {"shelf": pd.Series(["Sea"])},
        {"shelf": {"Sea": 1}.keys()},
        {"price": np.array([5, 6])},
        {"price": (-math.inf, 10)},
        {"added": (np.datetime64("2019-06-01"), pd.Timestamp("2020-06-01"))},
    ],
)
def test_a_filter_takes_any_collection_or_bound(condition):
    assert ids(indexer.build(BOOKS).search("whale", filter=condition)) == ["a"]


def test_settings_made_with_numpy_are_saved(tmp_path):
    index = indexer.build(
        BOOKS, tmp_path, fields={"text": np.float64(2)}, stop_words=np.array(["blue", "white"])
    )
    index.configure(ranker=indexer.BM25(k1=np.float64(1.5)))
    reopened = indexer.open(tmp_path)
    assert reopened.ranker == indexer.BM25(k1=1.5)
    assert reopened.analyzer.stop_words == {"blue", "white"}


@pytest.mark.parametrize("options", [{"stop_words": 5}, {"stop_words": [1]}, {"fields": {1: 2}}])
def test_a_setting_of_the_wrong_type_is_named(options):
    with pytest.raises(indexer.OptionError, match=next(iter(options))):
        indexer.build(BOOKS, **options)


@pytest.mark.parametrize("queries", [{"q1": "whale"}, pd.DataFrame({"text": ["whale"]})])
def test_the_keys_of_a_table_of_queries_are_not_searched(queries):
    with pytest.raises(indexer.OptionError, match="texts"):
        indexer.build(BOOKS).search_many(queries)


def test_hits_are_deleted_from_a_copy_alone(tmp_path):
    index = indexer.build(BOOKS, tmp_path)
    copy = index.copy()
    assert copy.delete(copy.search("blue")) == 1
    assert (len(copy), len(index), len(indexer.open(tmp_path))) == (1, 2, 2)
    assert copy.commit_id != index.commit_id == indexer.open(tmp_path).commit_id


def test_sources_are_the_paths_that_are_mirrored(tmp_path):
    (tmp_path / "note.txt").write_text("krill")
    assert indexer.build(tmp_path).sources == [str(tmp_path)]
    assert texts("krill").sources == []
