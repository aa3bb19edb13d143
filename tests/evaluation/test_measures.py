"""Measures against hand-worked values and a brute-force oracle; tests against SciPy."""

import math
import random

import numpy as np
import pytest
from scipy import stats

from indexer import OptionError
from indexer.evaluation import evaluate_runs
from indexer.evaluation.measures import parse_measure
from indexer.evaluation.significance import holm


def oracle(ranking, grades, k, level):
    relevant = {doc for doc, grade in grades.items() if grade >= level}
    ranks = [rank for rank, doc in enumerate(ranking, 1) if doc in relevant]
    found, total = sum(rank <= k for rank in ranks), len(relevant) or 1

    def ndcg(gain):
        def dcg(listed):
            return sum(gain(max(g, 0)) / math.log2(at + 2) for at, g in enumerate(listed[:k]))

        ideal = dcg(sorted(grades.values(), reverse=True))
        return dcg([grades.get(doc, 0) for doc in ranking]) / (ideal or 1)

    return {
        f"nDCG@{k} (2^r-1)": ndcg(lambda grade: 2**grade - 1),
        f"nDCG@{k} (linear)": ndcg(lambda grade: grade),
        f"P@{k}": found / k,
        f"R@{k}": found / total,
        f"F1@{k}": 2 * found / (k + total),
        f"Success@{k}": float(found > 0),
        "MRR": 1 / ranks[0] if ranks else 0,
        f"MRR@{k}": 1 / ranks[0] if found else 0,
        "MAP": sum(n / rank for n, rank in enumerate(ranks, 1)) / total,
        f"MAP@{k}": sum(n / rank for n, rank in enumerate(ranks[:found], 1)) / total,
        "Rprec": sum(rank <= total for rank in ranks) / total,
    }


@pytest.mark.parametrize(("k", "level"), [(1, 1), (3, 2), (10, 1), (50, 3)])
def test_measures_agree_with_the_textbook(k, level):
    rng, docs = random.Random(k), [f"d{n}" for n in range(20)]
    qrels = {
        f"q{n}": {doc: rng.randint(-1, 3) for doc in rng.sample(docs, rng.randint(1, 8))}
        for n in range(60)
    }
    run = {q: ranking for q in qrels if (ranking := rng.sample(docs, rng.randint(0, 15)))}
    names = list(oracle([], {}, k, level))
    scores = evaluate_runs(run, qrels, measures=names, level=level).per_query.loc["run"]
    assert list(scores) == names
    for query_id, grades in qrels.items():
        expected = oracle(run.get(query_id, []), grades, k, level)
        assert scores.loc[query_id].to_dict() == pytest.approx(expected)


def test_precision_is_interpolated_from_the_nearest_number_of_documents():
    outcome = evaluate_runs({"q": ["a", "x", "x2", "b", "c"]}, {"q": ["a", "b", "c", "d"]})
    curve = outcome.precision_recall()["run"]
    assert curve.tolist() == pytest.approx([1, 1, 1, 1, 0.6, 0.6, 0.6, 0.6, 0.6, 0, 0])


@pytest.mark.parametrize(
    ("name", "label"),
    [("ndcg@10", "nDCG@10 (linear)"), ("NDCG-exp", "nDCG (2^r-1)"), ("AP", "MAP"), ("rr", "MRR")],
)
def test_names_are_forgiving_and_the_gain_is_always_labelled(name, label):
    assert str(parse_measure(name)) == label == str(parse_measure(label))


@pytest.mark.parametrize("name", ["P", "P@0", "P@1.5", "Rprec@5", "IPrec@2", "accuracy", ""])
def test_an_unknown_measure_lists_the_known_ones(name):
    with pytest.raises(OptionError, match="Use P@k"):
        parse_measure(name)


@pytest.fixture(scope="module")
def three_runs():
    rng, docs = random.Random(0), [f"d{n}" for n in range(9)]
    qrels = {f"q{n}": ["d0"] for n in range(40)}
    runs = [
        {q: sorted(docs, key=lambda doc: rng.random() - skill * (doc == "d0")) for q in qrels}
        for skill in (0, 0.05, 0.6)
    ]
    return evaluate_runs(runs, qrels, measures="MRR")


def test_the_paired_test_and_intervals_are_scipys(three_runs):
    scores, table = three_runs.scores(), three_runs.compare()
    for name, row in table.iterrows():
        expected = stats.ttest_rel(scores[name], scores["run 1"])
        assert row["p"] == pytest.approx(expected.pvalue)
        assert (row["low"], row["high"]) == pytest.approx(tuple(expected.confidence_interval()))
        assert row["wins"] == (scores[name] > scores["run 1"]).sum()
    assert table["significant"].tolist() == [False, True]
    assert table.loc["run 3", "p_holm"] == pytest.approx(2 * table.loc["run 3", "p"])
    own = stats.ttest_1samp(scores["run 2"], 0).confidence_interval(0.9)
    assert three_runs.intervals(confidence=0.9).loc["run 2", "low"] == pytest.approx(own.low)


@pytest.mark.parametrize("test", ["randomization", "wilcoxon"])
def test_the_other_tests_reach_the_same_verdict(three_runs, test):
    table = three_runs.compare(test=test, all_pairs=True)
    assert table["baseline"].tolist() == ["run 1", "run 1", "run 2"]
    assert table["significant"].tolist() == [False, True, True]


def test_differences_come_largest_first(three_runs):
    scores, gaps = three_runs.scores(), three_runs.differences(n=3)["difference"].abs()
    assert gaps.tolist() == (scores["run 3"] - scores["run 1"]).abs().nlargest(3).tolist()


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_equal_runs_and_a_lone_query_are_never_significant():
    equal = evaluate_runs([{"q": ["a"], "r": ["b"]}] * 2, {"q": ["a"], "r": ["a"]}).compare()
    lone = evaluate_runs([{"q": ["b"]}, {"q": ["a"]}], {"q": ["a"]}).compare()
    assert equal["p"].item() == lone["p"].item() == 1
    assert np.isnan(lone["low"].item())
