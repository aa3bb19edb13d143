"""Join the documents nearest in meaning to those that match in words."""

from collections.abc import Iterable

import numpy as np

from indexer.engine.collectors import Matches
from indexer.engine.engine import Engine
from indexer.query import tree
from indexer.query.tree import Documents, Query
from indexer.rank.stage import Candidates, Context, Stage
from indexer.storage.arrays import Array

DEPTH = 100  # documents taken by meaning
LEAST_COSINE = 0.25  # for one that has none of the query's words to count as a match


class Dense(Stage):
    """The nearest document gains `weight` times the best score, and the next ones in proportion,
    down to nothing for the first that is left out."""

    def applies_to(self, engine: Engine) -> bool:
        return bool(engine.snapshot.commit.settings.model)

    def rewrite(self, query: Query, engine: Engine) -> Query:
        """Meaning stands in for the bare words alone: operators, phrases and filters still hold."""
        leaves = (node for node in tree.walk(query) if isinstance(node, (tree.Word, tree.Phrase)))
        text = " ".join(leaf.text for leaf in leaves if leaf.boost >= 1)
        if not text.strip():
            return query
        allowed, matches = np.zeros(engine.snapshot.num_rows, bool), Matches()
        engine.collect(engine.compile(_without_bare_words(query)), matches)
        allowed[matches.doc_nums] = True
        cosines, doc_nums = _nearest(text, allowed, engine)
        floor = cosines[DEPTH] if len(cosines) > DEPTH else 0.0
        in_words = np.isin(doc_nums, engine.matching(engine.compile(query), doc_nums))
        kept = (cosines > floor) & (in_words | (cosines >= LEAST_COSINE))
        shares = (cosines - floor) / (cosines.max(initial=0) - floor or 1)
        notes = zip(cosines[kept].tolist(), shares[kept].tolist(), strict=True)
        return tree.Or((query, Documents(tuple(doc_nums[kept].tolist()), tuple(notes))))

    def nominate(self, context: Context) -> Iterable[int]:
        return nearest.doc_nums if (nearest := _chosen(context.query)) else ()

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        if not (nearest := _chosen(context.query)):
            return candidates
        notes = dict(zip(*nearest, strict=True))
        cosines, shares = np.array([notes.get(n, (0, 0)) for n in candidates.doc_nums.tolist()]).T
        weight = self.weight * float(candidates.scores.max() or 1.0)
        details = {"cosine": cosines, "share": shares, "weight": weight}
        return candidates.plus("meaning", weight * shares, (), **details)


def _chosen(query: Query) -> Documents | None:
    return next((node for node in tree.walk(query) if isinstance(node, Documents)), None)


def _without_bare_words(query: Query) -> Query:
    if isinstance(query, tree.Filtered):
        return query._replace(part=_without_bare_words(query.part))
    parts = query.parts if isinstance(query, tree.And) else (query,)
    firm = [part for part in parts if not isinstance(part, (tree.Bare, tree.Optional))]
    return tree.And((tree.Everything(), *firm))


def _nearest(text: str, allowed: Array, engine: Engine) -> tuple[Array, Array]:
    """Cosines and doc_nums, one more than DEPTH. A document is as near as its best passage."""
    snapshot, vectors = engine.snapshot, engine.vectors
    assert vectors is not None
    best, query = np.zeros(snapshot.num_rows, np.float32), vectors.encoder.encode(text)
    for base, segment in zip(snapshot.bases, vectors.segments, strict=True):
        np.maximum.at(best[base:], *segment.cosines(query, allowed[base:], DEPTH))
    doc_nums = np.flatnonzero(best)
    return engine.select(best[doc_nums].astype(np.float64), doc_nums, DEPTH + 1)
