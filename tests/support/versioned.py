"""Random documents in many versions, and a comparison of two indexes of them."""

import random

import orjson

WORDS = [
    *("whale", "voyage", "harbour", "captain", "island", "poetry", "garden", "winter", "letters"),
    *("running", "runs", "the", "of", "and", "lantern", "orchard", "mountain", "river", "silver"),
]
QUERIES = [
    *("whale", "whale voyage captain", "garden AND winter", '"the whale"', '"silver river"~2'),
    *("poetry -garden", "title:island", "har*", "whael voyage", "price:<10 lantern", "zzzz", ""),
    "the of",
]


def versions(seed, count, ids=400):
    """JSON lines that repeat their ids: with and without a time, and some of them tombstones."""
    rng = random.Random(seed)
    for _ in range(count):
        record = {"doc_id": f"d{rng.randrange(ids)}"}
        if rng.random() < 0.5:
            record["fetched_at"] = f"2024-01-{rng.randint(1, 5):02}T00:00:00Z"
        if rng.random() < 0.1:
            record["deleted"] = True
        else:
            record["title"] = " ".join(rng.choices(WORDS, k=2))
            record["text"] = " ".join(rng.choices(WORDS, k=rng.randrange(20)))
            record["shelf"] = rng.choice(["north", "south", "east"])
            if rng.random() < 0.9:
                record["price"] = rng.randrange(30)
        yield orjson.dumps(record) + b"\n"


def jsonl(seed, count, ids=400):
    return b"".join(versions(seed, count, ids))


def rankings(searches):
    return [[(hit.doc_id, hit.score) for hit in results] for results in searches]


def assert_same_index(found, expected, rankers=("auto",)):
    def by_id(index):
        return {document["doc_id"]: document for document in index.documents()}

    assert by_id(found) == by_id(expected)
    for ranker in rankers:
        wanted = rankings(expected.search_many(QUERIES, ranker=ranker))
        assert any(wanted)
        assert rankings(found.search_many(QUERIES, ranker=ranker)) == wanted
