"""Favour the documents that have the query as a label: an author's books over books about her."""

from collections.abc import Iterator

import numpy as np

from indexer.engine.engine import Engine
from indexer.query.tree import Filtered, Or
from indexer.rank.stage import Candidates, Context, Stage
from indexer.scoring.ranker import DocNorm

NOMINEES = 20
PART_SHARE = 0.3  # for having the query's words within a field's labels, as a surname is
ALONE_SHARE = 0.5  # for having few other labels in that field: a novel before an anthology


class Labels(Stage):
    """The gain is `weight` times the best score so far."""

    def applies_to(self, engine: Engine) -> bool:
        return bool(engine.label_fields)

    def nominate(self, context: Context) -> Iterator[int]:
        if labels := tuple(label for label, _ in context.reader.labels):
            engine = context.engine
            program = engine.compile(Filtered(context.query, Or(labels)))
            yield from engine.runner.top(program, min(NOMINEES, engine.num_docs))[1].tolist()

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        engine, reader = context.engine, context.reader
        words = reader.occurrences
        is_within = bool(words.terms) and reader.in_labels(reader.wordings[-1].text)
        if not (reader.labels or is_within):
            return candidates
        doc_nums, shares = candidates.doc_nums, np.zeros(len(candidates.doc_nums))
        for label, weight in reader.labels:
            has = engine.columns.values(label.field).holders(label.text, doc_nums)
            offset = engine.norms[DocNorm(label.field, if_zero=1)]
            lengths = engine.norms.array[offset + doc_nums].astype(np.float64)
            alone = lengths[has].min(initial=lengths.max()) / lengths
            share = (1 - ALONE_SHARE + ALONE_SHARE * alone) * has
            shares = np.maximum(shares, weight * _importance(label.field, engine) * share)
        for field in engine.label_fields if is_within else ():
            rows = [context.program.row(term, field) for term in words.terms]
            if not any(map(context.program.doc_freqs.__getitem__, rows)):
                continue
            has_all = words.coverage(context.program.freqs(rows, doc_nums)) > 0.999
            shares = np.maximum(shares, PART_SHARE * _importance(field, engine) * has_all)
        if not np.count_nonzero(shares):
            return candidates
        weights = self.weight * shares
        gains = weights * max(candidates.scores.tolist())
        return candidates.plus("the query is a label", gains, weight=weights)


def _importance(field: str, engine: Engine) -> float:
    """Less than 1 if the index's owner has given another field more weight than this one."""
    weights = engine.snapshot.field_weights
    others = (weight for name, weight in weights.items() if name != "title")
    return min(1.0, weights.get(field, 1.0) / max([1.0, *others]))
