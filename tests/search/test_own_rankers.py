"""Rankers, stages and queries that a program makes, and the built-in ones that show how."""

import math
import random
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from indexes import ids

import indexer
from indexer.query import And, Not, Or, Phrase, Term, Word

WORDS = [f"w{letter}x" for letter in "abcdefghijklmnopqrst"]


def ql(tf, length, cf, n, tokens):
    return math.log((tf + 1000 * cf / tokens) / (length + 1000) / (cf / tokens))


def dph(tf, length, cf, n, tokens):
    f = min(tf / length, 0.99999)
    info = tf * math.log2(tf * (tokens / n) / length * n / cf)
    return (1 - f) ** 2 / (tf + 1) * (info + 0.5 * math.log2(2 * math.pi * tf * (1 - f)))


def pl2(tf, length, cf, n, tokens):
    t, mean = tf * math.log2(1 + tokens / n / length), cf / n
    nats = t * math.log(t / mean) + mean - t + 0.5 * math.log(2 * math.pi * t)
    return nats / math.log(2) / (t + 1)


def history(seed):
    """An index of several segments with dead rows, and the words of its live documents."""
    chance = random.Random(seed)
    texts = {
        str(n): chance.choices(WORDS, range(20, 0, -1), k=chance.randint(1, 12)) for n in range(40)
    }
    records = [{"doc_id": n, "text": " ".join(words)} for n, words in texts.items()]
    index = indexer.build(records[:34])
    index.add(records[34:])
    index.delete(["3", "36"])
    del texts["3"], texts["36"]
    return index, texts, chance


def scores(results):
    return {hit.doc_id: hit.score for hit in results}


@pytest.mark.parametrize("formula", [ql, dph, pl2])
@pytest.mark.parametrize("seed", range(3))
def test_similarities_agree_with_scoring_every_document(formula, seed):
    index, texts, chance = history(seed)
    cf = Counter(word for words in texts.values() for word in words)
    for _ in range(10):
        query = {word: chance.choice([0.5, 1, 3]) for word in chance.sample(WORDS, 3)}
        expected = {
            doc_id: sum(
                boost * max(0, formula(words.count(w), len(words), cf[w], len(texts), cf.total()))
                for w, boost in query.items()
                if w in words
            )
            for doc_id, words in texts.items()
            if query.keys() & set(words)
        }
        text = " ".join(f"{word}^{boost}" for word, boost in query.items())
        results = index.search(text, 50, ranker=formula.__name__, correct=False)
        assert scores(results) == pytest.approx(expected, abs=1e-9)
        assert (
            ids(index.search(text, 3, ranker=formula.__name__, correct=False)) == ids(results)[:3]
        )
        for hit in results[:3]:
            assert hit.explain().value == pytest.approx(hit.score)
            for leaf in hit.explain().leaves():
                assert leaf.details["tf"] == texts[hit.doc_id].count(leaf.details["term"])


@pytest.mark.parametrize("seed", range(3))
def test_rm3_agrees_with_its_definition(seed):
    index, texts, _ = history(seed)
    model, hits = Counter(), index.search("wmx wkx", 4, ranker="bm25")
    mean = sum(map(len, texts.values())) / len(texts)
    for hit in hits:
        for word in texts[hit.doc_id]:
            model[word] += hit.score**4 / (len(texts[hit.doc_id]) + mean)
    best = dict(sorted(model.items(), key=lambda pair: (-round(pair[1], 9), pair[0]))[:3])
    weights = Counter(wmx=1, wkx=1) + Counter(
        {w: 2 * p / sum(best.values()) for w, p in best.items()}
    )
    expected = Counter()
    for word, weight in weights.items():
        expected.update({h.doc_id: weight * h.score for h in index.search(word, 50, ranker="bm25")})
    ranker = indexer.BM25() >> indexer.RM3(fb_docs=4, fb_terms=3)
    assert scores(index.search("wmx wkx", 50, ranker=ranker)) == pytest.approx(dict(expected))
    assert all("wax" not in texts[n] for n in ids(index.search("wmx -wax", 50, ranker=ranker)))
    index.configure(ranker=ranker)
    assert index.ranker == indexer.make_ranker("bm25+rm3", fb_docs=4, fb_terms=3) == ranker


@pytest.mark.parametrize("depth", [5, 70])
def test_rerank_orders_the_best_and_leaves_the_rest(depth):
    index = indexer.build({"id": f"{n:03}", "text": "cat " + "pad " * n} for n in range(90))

    def longest(query, hits):
        assert query == "cat?"
        return [len(hit.fields["text"]) - 1000 for hit in hits]

    ranker = indexer.BM25() >> indexer.Rerank(longest, depth)
    results = index.search("cat?", 90, ranker=ranker)
    assert list(map(int, ids(results))) == [*[*range(depth)][::-1], *range(depth, 90)]
    assert ids(index.search("cat?", 3, offset=3, ranker=ranker)) == ids(results)[3:6]
    assert results[0].explain().value == pytest.approx(results[0].score)
    with pytest.raises(indexer.OptionError, match="each of its"):
        index.search("cat", ranker=indexer.BM25() >> indexer.Rerank(lambda *_: [1]))


def test_what_would_be_ignored_or_lost_is_refused(tmp_path):
    @dataclass(frozen=True)
    class Own(indexer.BM25):
        pass

    class Undeclared(indexer.BM25):
        alpha: float = 2.0

    class Overridden(indexer.BM25):
        k1 = 2.0

    class Negative(indexer.Similarity):
        def score(self, tf, doc_len, term):
            return np.log(tf / doc_len)

    class Penalty(indexer.Stage):
        def rescore(self, candidates, context):
            return candidates.plus("penalty", -candidates.scores)

    class Short(indexer.Stage):
        def rescore(self, candidates, context):
            return candidates.plus("short", [])

    index = indexer.build([{"text": "cat dog"}], tmp_path)
    with pytest.raises(indexer.OptionError, match="a number for each of the 1 candidates"):
        index.search("cat", ranker=indexer.BM25() >> Short())
    for ranker in Own(), indexer.BM25() >> indexer.Rerank(len):
        with pytest.raises(indexer.OptionError, match="stores no code"):
            index.configure(ranker=ranker)
    assert indexer.open(tmp_path).search("cat")
    for ranker in Undeclared(), Overridden():
        with pytest.raises(indexer.OptionError, match="@dataclass"):
            index.search("cat", ranker=ranker)
    for ranker in Negative(), indexer.BM25() >> Penalty():
        with pytest.raises(indexer.OptionError, match="0 or more"):
            index.search("cat", ranker=ranker)
    with pytest.raises(indexer.OptionError, match="stores no code"):
        indexer.build([], analyzer=type("Mine", (indexer.Analyzer,), {})())


def test_boosts_and_trees():
    texts = {"a": "wing tip increases", "b": "flutter 0.7", "c": "x^2 and 10^6"}
    index = indexer.build({"id": n, "text": text} for n, text in texts.items())
    plain = scores(index.search("wing flutter", ranker="bm25"))
    expected = pytest.approx({"a": 0.7 * plain["a"], "b": 0.3 * plain["b"]})
    tree = Or([Term("wing", boost=0.7), Word("fluttering", boost=0.3)])
    for query in "wing^0.7 flutter^0.3", '(win*^7 OR "flutter"^3)^.1', tree:
        assert scores(index.search(query, ranker="bm25", strict=True)) == expected
    assert index.explain(tree, "a", ranker="bm25").value == pytest.approx(0.7 * plain["a"])
    assert ids(index.search("wing^0.1 flutter^9")) == ["b", "a"]
    assert index.search("x^2 10^6").understood == "x^2 OR 10^6" and ids(index.search("x^2")) == [
        "c"
    ]
    assert ids(index.search(Term("increas"))) == ["a"]
    assert ids(index.search(And([tree, Not(Phrase("wing tip"))]))) == ["b"]
    for bad in "wing^fast", Or(["wing"]), Term("wing", 2), ("wing",), Term("a", boost=-1):
        with pytest.raises(indexer.IndexerError):
            index.search(bad, strict=True)
