"""Every measure that we offer, query by query, against trec_eval's published output."""

import re
from pathlib import Path

import pytest

from indexer.evaluation import evaluate_runs

DATA = Path(__file__).parents[3] / "shared/data/trec/trec_eval"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="needs ../shared")

# trec_eval's name for a measure, and ours.
OURS = {
    **{"map": "MAP", "map_cut": "MAP", "recip_rank": "MRR", "Rprec": "Rprec", "bpref": "Bpref"},
    **{"P": "P", "recall": "R", "success": "Success", "iprec_at_recall": "IPrec"},
    **{"ndcg": "nDCG", "ndcg_cut": "nDCG"},
}


def published(name):
    """{our measure: {query: NIST's value}}, where the query "all" is the mean."""
    figures = {}
    for line in (DATA / name).read_text().splitlines():
        measure, query, value = line.split()
        kind, at = re.fullmatch(r"(.*?)(?:_([\d.]+))?", measure).groups()
        if kind in OURS:
            figures.setdefault(OURS[kind] + (f"@{at}" if at else ""), {})[query] = value
    return figures


@pytest.mark.parametrize(
    ("output", "run", "qrels", "options"),
    [
        ("out.test", "results.test", "qrels.test", {}),
        ("out.test.a", "results.test", "qrels.test", {}),
        ("out.test.aq", "results.test", "qrels.test", {}),
        ("out.test.aqc", "results.trunc", "qrels.test", {}),
        ("out.test.aqcM", "results.trunc", "qrels.test", {"depth": 100}),
        ("out.test.aql", "results.test", "qrels.rel_level", {"level": 2}),
    ],
)
def test_our_figures_are_nists(output, run, qrels, options):
    figures = published(output)
    assert len(figures) == (24 if output == "out.test" else 55)
    outcome = evaluate_runs(DATA / run, DATA / qrels, measures=list(figures), **options)
    for measure, expected in figures.items():
        scores = outcome.scores(measure)[run]
        ours = {**scores.to_dict(), "all": scores.mean()}
        assert {query: f"{ours[query]:.4f}" for query in expected} == expected, measure


def test_measures_that_nist_prints_under_another_name():
    """set_F of 500 hits is F1@500, recip_rank of 100 is MRR@100; on 0 and 1 the gains agree."""
    lines = map(str.split, (DATA / "out.test.aqcM").read_text().splitlines())
    means = {measure: value for measure, query, value in lines if query == "all"}
    same = {"MRR@100": "recip_rank", "nDCG-exp@10": "ndcg_cut_10"}
    outcome = evaluate_runs(DATA / "results.trunc", DATA / "qrels.test")
    for ours, theirs in same.items():
        assert f"{outcome.scores(ours).mean().item():.4f}" == means[theirs]
    whole = evaluate_runs(DATA / "results.test", DATA / "qrels.test", measures="F1@500")
    assert f"set_F all {whole.means.iloc[0, 0]:.4f}" in " ".join(
        (DATA / "out.test.a").read_text().split()
    )
