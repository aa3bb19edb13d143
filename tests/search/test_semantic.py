"""Matching by meaning, with the real model. Tests fetch nothing: it must be in the hub's cache."""

import random
import shutil

import numpy as np
import pytest
from indexes import ids, ranking

import indexer
from indexer.embedding import DEFAULT_MODEL
from indexer.semantic import Embedder, Encoder, Neighbours, encoder, load_encoder, neighbours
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
        Encoder, "encode", lambda self, texts: encoded.extend(texts) or encode(self, texts)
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


def test_a_hit_by_meaning_shows_the_passage_that_matched(index):
    for ranker in "auto", "dense":
        hit = index.search("antarctic birds", ranker=ranker)[0]
        assert "Penguins" in hit.snippet and "Penguins" in hit.passages[0].text
        assert index.passages("antarctic birds", ranker=ranker)[0].text == hit.passages[0].text


def test_gibberish_is_under_the_floor_and_short_columns_are_embedded(index):
    assert not index.search("zxqv wkkjh", correct=False)
    rows = [{"id": "a", "make": "Ford", "kind": "automobile"}, {"id": "b", "kind": "lemon sponge"}]
    table = indexer.build(rows, semantic=True)
    assert [table.search(query)[0].doc_id for query in ("car", "dessert")] == ["a", "b"]


def test_a_models_own_files_are_obeyed(model, tmp_path):
    from huggingface_hub import try_to_load_from_cache

    for name in "tokenizer.json", "onnx/model_quantized.onnx":
        shutil.copy(try_to_load_from_cache(DEFAULT_MODEL, name), tmp_path)
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 8}')
    (tmp_path / "config_sentence_transformers.json").write_text('{"prompts": {"query": "find: "}}')
    text = "a red car on a long and winding road"
    told = load_encoder(f"{DEFAULT_MODEL}?pooling=cls&max_tokens=8")
    vector = load_encoder(str(tmp_path)).query(text)
    assert vector @ told.query(f"find: {text}") == pytest.approx(1, abs=1e-5)
    assert vector @ load_encoder(f"{DEFAULT_MODEL}?max_tokens=8").query(f"find: {text}") < 0.9
    (tmp_path / "config_sentence_transformers.json").unlink()
    (tmp_path / "config.json").write_text('{"_name_or_path": "intfloat/e5-small-v2"}')
    e5 = load_encoder(f"{tmp_path}?floor=0.8")
    assert (e5.query_prefix, e5.document_prefix, e5.floor) == ("query: ", "passage: ", 0.8)
    (tmp_path / "model_quantized.onnx").write_bytes(b"location model_quantized.onnx_data")
    with pytest.raises(indexer.IndexerError, match=r"has no model_quantized\.onnx_data"):
        load_encoder(f"{tmp_path}?floor=0.7")


def topics(texts):
    """All its cosines are high, as E5's are."""
    groups = ("car", "automobile", "truck"), ("cake", "pie"), ("penguin", "auk")
    return [
        [2, *(any(word in text.lower().replace("care", "") for word in group) for group in groups)]
        for text in texts
    ]


def test_an_encoder_of_ones_own(tmp_path):
    index = indexer.build(DOCUMENTS, tmp_path, semantic=topics)
    assert ids(index.search("pie", correct=False)) == ["cart"]
    dense = index.search("car", ranker="dense", filter="year:>1900", correct=False)
    assert {hit.doc_id: round(hit.score, 2) for hit in dense} == {"auto": 1, "truck": 1}
    encoder._FUNCTIONS.clear()  # as in another process
    assert indexer.open(tmp_path).search("cake", ranker="bm25")
    with pytest.raises(indexer.OptionError, match="semantic=function"):
        indexer.open(tmp_path).search("pie")
    again = indexer.open(tmp_path, semantic=topics)
    assert (
        ids(again.search("pie", correct=False)) == ["cart"] and again.commit_id == index.commit_id
    )
    with pytest.raises(indexer.OptionError, match="a row of finite numbers for each"):
        indexer.build(DOCUMENTS, semantic=lambda texts: [1, 2])
    with pytest.raises(indexer.OptionError, match="needs vectors"):
        indexer.build(DOCUMENTS).configure(ranker="dense")


def test_a_column_of_vectors():
    rows = [{"id": "a", "text": "one", "v": np.array([4, 0, 2, 0])}, {"id": "b", "text": "truck"}]
    index = indexer.build(rows, semantic=indexer.Embedding(topics, column="v"))
    index.merge()
    assert ids(index.search("pie")) == ["a"] and ids(index.search("car")) == ["b"]
    with pytest.raises(indexer.SourceError, match="not a list of 4 numbers"):
        index.add({"id": "c", "v": [1, 2]})


def test_vectors_that_name_no_passage_are_brought_up_to_date(tmp_path, monkeypatch):
    embed, calls = Embedder.embed, []

    def as_in_format_1(*arguments):
        arrays, meta = embed(*arguments)
        return {name: array for name, array in arrays.items() if name != "passages"}, meta

    with monkeypatch.context() as patch:
        patch.setattr(Embedder, "embed", as_in_format_1)
        indexer.build(DOCUMENTS, tmp_path, semantic=topics)
    index = indexer.open(tmp_path, semantic=lambda texts: calls.extend(texts) or topics(texts))
    assert set(calls) == {DOCUMENTS[0]["text"]}  # the others' vectors are used again
    assert "Penguins" in index.passages("auk", correct=False)[0].text
