"""Run the searches behind one view of the search page."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import indexer
from indexer.web.pages.cards import Card, document_card, hit_card
from indexer.web.pages.refining import Refinements, refine
from indexer.web.pages.state import MAX_PAGE, VERSUS, State, tunable
from indexer.web.pages.topics import topic

PAGE_SIZE = 10
COMPARED = 100  # How deep to look for a hit's rank under the other ranker.


@dataclass(frozen=True, slots=True)
class Row:
    hit: indexer.Hit
    card: Card
    other_rank: int | None


@dataclass(frozen=True, slots=True)
class Column:
    ranker: str
    parameters: dict[str, float]
    rows: list[Row]


@dataclass(frozen=True, slots=True)
class View:
    results: indexer.Results
    instead: str | None  # what was searched for, if not what was typed
    num_partial: int  # further matches, which have only some of the words
    topic: str  # what grades are kept under
    like: Card | None
    columns: list[Column]  # one, or two side by side
    depth: int  # to which `other_rank` is known
    refinements: Refinements
    pages: int
    seconds: float


def is_search(state: State) -> bool:
    return any((state["q"], state["like"], state["sort"], state.refinements))


def search(index: indexer.Index, state: State) -> View:
    start = time.perf_counter()
    like, wanted = "" if state["q"] else state["like"], state.filter(index.fields)
    offset = (state.page - 1) * PAGE_SIZE
    rankers = [state.ranker(index.ranker)]
    if state[f"{VERSUS}ranker"]:
        rankers.append(state.ranker(index.ranker, VERSUS))
    query = state["q"]

    def run(
        k: int, ranker: indexer.Ranker, filter: Mapping[str, Any], **more: Any
    ) -> indexer.Results:
        more |= {"ranker": ranker, "sort": state["sort"] or None}
        more["filter"] = filter if filter or not (query or like) else None
        if like:
            return index.similar(like, k, **more)
        more.setdefault("match", state["match"] or "best")
        return index.search(query, k, correct=correct, rewrite=rewrite, **more)

    correct, rewrite = not state["exact"], bool(state["rewrite"])
    results = run(PAGE_SIZE, rankers[0], wanted, offset=offset)
    query, rewrite = results.rewritten or query, False  # The model is asked only once.
    instead = results.completed or results.corrected or results.rewritten

    num_partial = 0
    if results.match == "all" and len(query.split()) > 1:
        num_partial = run(0, rankers[0], wanted, match="any").total - results.total
    card = partial(hit_card, query=instead or query, sorted_by=state["sort"].removeprefix("-"))

    depth = max(COMPARED, offset + PAGE_SIZE)
    ranks: list[dict[str, int]] = [{}]
    listings = [results]
    if len(rankers) == 2:
        listings.append(run(PAGE_SIZE, rankers[1], wanted, offset=offset))
        ranks = [{h.doc_id: h.rank for h in run(depth, each, wanted)} for each in rankers[::-1]]
    columns = [
        Column(
            ranker.name,
            tunable(ranker),
            [Row(hit, card(hit), others.get(hit.doc_id)) for hit in hits],
        )
        for ranker, hits, others in zip(rankers, listings, ranks, strict=True)
    ]
    refinements = refine(
        state, index.fields, lambda filter, facets: run(0, rankers[0], filter, facets=facets)
    )
    return View(
        results,
        instead,
        num_partial,
        topic(results.corrected or query, wanted),
        document_card(index.document(like)) if like else None,
        columns,
        depth,
        refinements,
        min(math.ceil(results.total / PAGE_SIZE), MAX_PAGE),
        time.perf_counter() - start,
    )
