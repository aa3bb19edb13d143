"""Join the documents nearest in meaning to those that match in words."""

from collections.abc import Iterable, Iterator

import numpy as np

from indexer.engine.collectors import Matches
from indexer.engine.engine import Engine
from indexer.query import tree
from indexer.query.conditions import conditions_of
from indexer.query.tree import Documents, Query
from indexer.rank.stage import Candidates, Context, Stage
from indexer.storage.arrays import Floats, Ints

DEPTH = 100  # documents taken by meaning
FEEDBACK_DOCS, FEEDBACK_WEIGHT = 5, 0.5
NEIGHBOURS, NEIGHBOUR_WEIGHT, SMOOTHED = 5, 0.25, 50


class Nearest(Documents):
    """Its notes are the documents' cosines, and the query's vector."""

    __slots__ = ()


class DenseFusion(Stage):
    """The nearest candidate gains `weight` times the best score, and the others in proportion.

    Nearness is to the query's vector plus the mean of the best hits' (Rocchio, 1971). Each of the
    best then gains a share of its nearest rivals' scores, since documents that are alike tend to be
    relevant together (Diaz, 2005).
    """

    def applies_to(self, engine: Engine) -> bool:
        return bool(engine.snapshot.commit.settings.model)

    def rewrite(self, query: Query, engine: Engine) -> Query:
        """Meaning stands in for the bare words alone: operators, phrases and filters still hold."""
        if not (found := nearest(query, engine, DEPTH)):
            return query
        assert engine.vectors
        cosines, doc_nums, vector = found
        in_words = np.isin(doc_nums, engine.matching(engine.compile(query), doc_nums))
        kept = in_words | (cosines >= engine.vectors.encoder.floor)
        return tree.Or((query, as_node(cosines[kept], doc_nums[kept], vector)))

    def nominate(self, context: Context) -> Iterable[int]:
        return node.doc_nums if (node := chosen(context.query)) else ()

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        if not (node := chosen(context.query)):
            return candidates
        query = np.array(node.notes[1], np.float32)
        # In one order whatever the index's history, so that sums and ties come out the same.
        _, ranked = context.engine.runner.select(
            candidates.scores, candidates.doc_nums, len(candidates.scores)
        )
        by_num = candidates.doc_nums.argsort()
        order = by_num[candidates.doc_nums.searchsorted(ranked, sorter=by_num)]
        vectors, scores, back = (
            best_vectors(query, ranked, context),
            candidates.scores[order],
            order.argsort(),
        )
        weight = self.weight * float(scores[0] or 1.0)
        cosines = np.einsum("ij,j->i", vectors, query)
        best = (-(scores + weight * _shares(cosines))).argsort(kind="stable")[:FEEDBACK_DOCS]
        moved = query + FEEDBACK_WEIGHT * vectors[best].mean(axis=0)
        shares = _shares(np.einsum("ij,j->i", vectors, moved))
        details = {"cosine": cosines[back], "share": shares[back], "weight": weight}
        candidates = candidates.plus("meaning", weight * shares[back], (), **details)
        return candidates.plus(
            "similar hits", _from_neighbours(candidates.scores[order], vectors)[back]
        )


def _shares(cosines: Floats) -> Floats:
    """From 1 for the nearest, down to 0 for the first that is past DEPTH."""
    floor = max(float(np.sort(cosines)[-DEPTH - 1]), 0.0) if len(cosines) > DEPTH else 0.0
    above = (cosines.astype(float) - floor).clip(min=0)
    shares: Floats = above / (above.max() or 1)
    return shares


def _from_neighbours(scores: Floats, vectors: Floats) -> Floats:
    gains, best = np.zeros(len(scores)), (-scores).argsort(kind="stable")[:SMOOTHED]
    if len(best) > 2 * NEIGHBOURS:  # Among fewer, the nearest need not be near at all.
        # A matrix product would wake BLAS's threads, which takes far longer than this.
        alike = np.einsum("ik,jk->ij", vectors[best], vectors[best])
        np.fill_diagonal(alike, -np.inf)
        neighbours = (-alike).argsort(axis=1, kind="stable")[:, :NEIGHBOURS]
        gains[best] = NEIGHBOUR_WEIGHT * scores[best][neighbours].mean(axis=1)
    return gains


def as_node(cosines: Floats, doc_nums: Ints, vector: Floats) -> Nearest:
    return Nearest(tuple(doc_nums.tolist()), (tuple(cosines.tolist()), tuple(vector.tolist())))


def chosen(query: Query) -> Nearest | None:
    return next((node for node in tree.walk(query) if isinstance(node, Nearest)), None)


def nearest(query: Query, engine: Engine, depth: int) -> tuple[Floats, Ints, Floats] | None:
    """Cosines, doc_nums and the query's vector. A document is as near as its best passage."""
    if not (text := " ".join(_texts(query))).strip():
        return None
    snapshot, vectors = engine.snapshot, engine.vectors
    assert vectors is not None
    allowed, matches = np.zeros(snapshot.num_rows, bool), Matches()
    engine.collect(engine.compile(conditions_of(query)), matches)
    allowed[matches.doc_nums] = True
    best, vector = np.zeros(snapshot.num_rows, np.float32), vectors.encoder.query(text)
    for base, segment in zip(snapshot.bases, vectors.segments, strict=True):
        np.maximum.at(best[base:], *segment.cosines(vector, allowed[base:], depth))
    doc_nums = np.flatnonzero(best)
    return *engine.runner.select(best[doc_nums].astype(np.float64), doc_nums, depth), vector


def best_vectors(query: Floats, doc_nums: Ints, context: Context) -> Floats:
    """That of each document's nearest passage, which the reader is told of. 0 if it has none."""
    engine, vectors = context.engine, np.zeros((len(doc_nums), len(query)), np.float32)
    assert engine.vectors is not None
    snapshot = engine.snapshot
    for base, segment, own in zip(
        snapshot.bases, snapshot.segments, engine.vectors.segments, strict=True
    ):
        inside = np.flatnonzero((doc_nums >= base) & (doc_nums < base + segment.num_rows))
        having, found, places = own.best_passages(query, doc_nums[inside] - base)
        vectors[inside[having]] = found
        pairs = zip(doc_nums[inside[having]].tolist(), places.tolist(), strict=True)
        context.reader.nearest.update(pairs)
    return vectors


def _texts(query: Query) -> Iterator[str]:
    """The words and phrases, less the guesses at what else was meant."""
    if isinstance(query, tree.Word | tree.Phrase):
        yield query.text
    for at, part in enumerate(tree.wanted_parts(query)):
        if not (at and isinstance(query, tree.Either) and getattr(part, "boost", 1) < 1):
            yield from _texts(part)
