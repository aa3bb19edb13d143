"""Matching by meaning, with the real model. Tests fetch nothing: it must be in the hub's cache."""

import random

import numpy as np
import pytest
from indexes import ids, ranking

import indexer
from indexer.api.building import DEFAULT_MODEL
from indexer.semantic import Encoder, Neighbours, neighbours
from indexer.storage.arrays import ArrayFile

DOCUMENTS = [
    {"doc_id": "auto", "text": "He drove his automobile down the highway.", "year": 1920},
    {"doc_id": "truck", "text": "A truck with a diesel engine and four wheels.", "year": 1990},
    {"doc_id": "cart", "text": "Bake the cake in a hot oven; care is needed."},
    {
        "doc_id": "long",
        "text": "The committee approved the budget. " * 200 + "Penguins huddle on the ice. " * 60,
    },
]


@pytest.fixture(scope="module")
def model():
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(try_to_load_from_cache(DEFAULT_MODEL, "onnx/model_quantized.onnx"), str):
        pytest.skip("the embedding model is not downloaded; `make index SEMANTIC=1` fetches it")


@pytest.fixture(scope="module")
def index(model):
    return indexer.build(DOCUMENTS, semantic=True)


def test_car_finds_automobile(index):
    results = index.search("car")
    assert (results[0].doc_id, results.corrected, results.total) == ("auto", None, len(results))
    assert "cart" not in ids(results)
    assert not index.search("car", ranker="bm25")
    for hit in index.search("car highway"):
        assert hit.explain().value == pytest.approx(hit.score)


def test_a_long_document_is_found_by_one_passage(index):
    assert ids(index.search("antarctic birds")) == ["long"]


def test_operators_phrases_and_filters_still_hold(index):
    assert ids(index.search("vehicle -highway")) == ["truck"]
    assert ids(index.search("vehicle", filter={"year": (1950, None)})) == ["truck"]
    assert ids(index.search("vehicle year:<1950")) == ["auto"]
    assert not index.search('"red car"') and not index.search("car AND highway")


def test_an_update_embeds_only_what_is_new(model, tmp_path, monkeypatch):
    index = indexer.build(DOCUMENTS[:3], tmp_path, semantic=True)
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, text: encoded.append(text) or encode(self, text)
    )
    index.add({"doc_id": "bus", "text": "A bus."})
    index.delete("truck")
    index.merge()
    assert encoded == ["A bus."]
    fresh = indexer.build(list(index.documents()), semantic=True)
    assert ranking(indexer.open(tmp_path), "car") == ranking(fresh, "car")
    assert not indexer.build(DOCUMENTS, tmp_path, semantic=False).search("car", correct=False)


def test_the_graph_finds_nearly_all_that_exact_search_does(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 100)
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(3000, 8)) @ chance.normal(size=(8, 64))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)
    arrays = {"vectors": vectors, "doc_nums": np.arange(3000), **neighbours.graph_arrays(vectors)}
    segment, recalled = Neighbours(ArrayFile.in_memory(arrays, {})), 0
    for every in 1, 2, 100:
        allowed = np.arange(3000) % every == 0
        for query in vectors[random.Random(every).sample(range(3000), 10)].astype(np.float32):
            doc_nums, _ = segment.cosines(query, allowed, 10)
            assert allowed[doc_nums].all() and len(doc_nums) < 200
            exact = np.argsort(np.where(allowed, -(vectors @ query), np.inf))[:10]
            recalled += len(set(exact) & set(doc_nums))
    assert recalled >= 0.95 * 300


def test_a_folder_with_no_model_is_a_clear_error(tmp_path):
    with pytest.raises(indexer.IndexerError, match=r"has no tokenizer\.json"):
        indexer.build(DOCUMENTS, semantic=tmp_path)
