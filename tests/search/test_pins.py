"""Pinned documents come first, whatever their words."""

import pytest

import indexer

DOCUMENTS = [
    *({"doc_id": f"d{n}", "text": "refund policy " * (1 + n % 3), "shop": "a"} for n in range(80)),
    {"doc_id": "returns", "text": "Send it back.", "shop": "b"},
    {"doc_id": "late", "text": "A refund, " + "and more " * 50, "shop": "a"},
]


def ids(results):
    return [hit.doc_id for hit in results]


@pytest.mark.parametrize("ranker", ["auto", "bm25"])
def test_pins_come_first_in_their_order_and_are_saved(tmp_path, ranker):
    pins = {"Refund!": ["returns", "gone", "late"], "qqq zzz": "returns"}
    indexer.build(DOCUMENTS, tmp_path).configure(ranker=ranker, pins=pins)
    index = indexer.open(tmp_path)
    results = index.search("REFUND")
    assert (ids(results)[:2], results.total) == (["returns", "late"], 82)
    assert results[0].explain().value == pytest.approx(results[0].score)
    assert results[0].snippet == "Send it back."
    assert ids(index.search("qqq zzz", match="best")) == ["returns"]
    assert ids(index.search("refund", filter={"shop": "a"}))[0] == "late"
    for other in index.search("refund -back"), index.search("refund", ranker="tfidf"):
        assert "returns" not in ids(other)
    index.configure(pins={})
    assert index.search("refund").total == 81
