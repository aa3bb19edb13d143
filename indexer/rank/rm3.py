"""RM3: add the likeliest terms of the best hits to the query (Abdul-Jaleel and others, 2004)."""

from collections import Counter
from dataclasses import dataclass, field

from indexer.engine.engine import Engine
from indexer.engine.program import FieldColumns
from indexer.index.document_terms import document_terms
from indexer.query import tree
from indexer.query.conditions import conditions_of
from indexer.query.tree import Query
from indexer.rank.stage import Stage
from indexer.schema import check_count, check_number, check_positive
from indexer.scoring.ranker import Ranker


@dataclass(frozen=True)
class RM3(Stage):
    """P(term | R) is the sum over the best `fb_docs` hits of

        (score / best score) ^ sharpness * tf / (length + smoothing * mean length)

    The power stands in for P(query | hit), which falls faster than BM25 does, and the smoothing
    keeps a very short hit from deciding it all. With 1 and 0 this is the usual formula, which
    does worse than no feedback on the judged collections.

    The query keeps `original_weight` of the whole, and the `fb_terms` likeliest share the rest.
    """

    name = "rm3"

    fb_docs: int = 10
    fb_terms: int = 20
    original_weight: float = 0.5
    sharpness: float = 4.0
    smoothing: float = 1.0
    weight: float = field(default=1.0, kw_only=True)

    def __post_init__(self) -> None:
        for name in "fb_docs", "fb_terms":
            object.__setattr__(self, name, check_count(name, getattr(self, name)))
        for name in "sharpness", "smoothing", "weight":
            check_number(name, getattr(self, name))
        check_number("original_weight", self.original_weight, 1)
        check_positive("original_weight", self.original_weight)

    def after(self, ranker: Ranker) -> Stage:
        return _Expansion(self.weight, self, ranker)


@dataclass(frozen=True)
class _Expansion(Stage):
    model: RM3 = field(default_factory=RM3)
    ranker: Ranker = field(default_factory=Ranker)

    def rewrite(self, query: Query, engine: Engine) -> Query:
        """Operators and phrases still hold, and a filter has no say in the terms."""
        if isinstance(query, tree.Filtered):
            return query._replace(part=self.rewrite(query.part, engine))
        snapshot, model = engine.snapshot, self.model
        columns = FieldColumns.of(snapshot, self.ranker.scored_fields(snapshot))
        program = engine.compile(query, self.ranker, columns)
        scores, doc_nums, _ = engine.runner.top(program, min(model.fb_docs, engine.num_docs))
        padding = model.smoothing * snapshot.mean_lengths[None]
        likelihoods: dict[str, float] = {}
        for score, doc_num in zip(scores.tolist(), doc_nums.tolist(), strict=True):
            counts = sum(document_terms(snapshot, doc_num).values(), Counter[str]())
            share = (score / (float(scores[0]) or 1)) ** model.sharpness / (
                counts.total() + padding or 1
            )
            for term, count in counts.items():
                likelihoods[term] = likelihoods.get(term, 0.0) + share * count
        best = sorted((-p, term) for term, p in likelihoods.items() if p)[: model.fb_terms]
        # The query's own terms keep their boosts, so the others are scaled to them.
        mass = self.weight * sum(t.boost for t in program.terms) * (1 / model.original_weight - 1)
        if not (best and mass):
            return query
        total = sum(p for p, _ in best)
        added = tree.Or(tuple(tree.Term(term, None, mass * p / total) for p, term in best))
        conditions = conditions_of(query)
        return tree.Or((query, tree.Filtered(added, conditions) if conditions.parts[1:] else added))
