"""Run the searches behind one view of the search page."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import indexer
from indexer.web.pages.cards import Card, document_card, hit_card
from indexer.web.pages.grading import altered_words, topic
from indexer.web.pages.refining import Refinements, refine
from indexer.web.pages.state import MAX_PAGE, VERSUS, SearchState, tunable_parameters

PAGE_SIZE = 10
COMPARED = 100  # How deep to look for a hit's rank under the other ranker.


@dataclass(frozen=True, slots=True)
class ShownHit:
    hit: indexer.Hit
    card: Card
    other_rank: int | None  # under the other ranker, when two are compared


@dataclass(frozen=True, slots=True)
class RankerColumn:
    ranker: str
    parameters: dict[str, float]
    rows: list[ShownHit]


@dataclass(frozen=True, slots=True)
class SearchView:
    results: indexer.Results
    instead: str | None  # what was searched for, if not what was typed
    num_partial: int  # further matches, which have only some of the words
    topic: str  # what grades are kept under
    like: Card | None
    columns: list[RankerColumn]  # one, or two side by side
    depth: int  # to which `other_rank` is known
    refinements: Refinements
    pages: int
    seconds: float


def is_search(state: SearchState) -> bool:
    return any((state["q"], state["like"], state["sort"], state.refinements))


def search(index: indexer.Index, state: SearchState) -> SearchView:
    start = time.perf_counter()
    like = "" if state["q"] else state["like"]
    filters = state.filter(index.fields)
    offset = (state.page - 1) * PAGE_SIZE
    rankers = [state.ranker(index.ranker)]
    if state[f"{VERSUS}ranker"]:
        rankers.append(state.ranker(index.ranker, VERSUS))
    query = state["q"]
    correct = not state["exact"]
    rewrite = bool(state["rewrite"])

    def run(
        k: int, ranker: indexer.Ranker, filter: Mapping[str, Any], **more: Any
    ) -> indexer.Results:
        more |= {"ranker": ranker, "sort": state["sort"] or None}
        more["filter"] = filter if filter or not (query or like) else None
        if like:
            return index.similar(like, k, **more)
        more.setdefault("match", state["match"] or "best")
        return index.search(query, k, correct=correct, rewrite=rewrite, **more)

    results = run(PAGE_SIZE, rankers[0], filters, offset=offset)
    query = results.rewritten or query
    rewrite = False  # The language model is asked only once.
    instead = results.completed or results.corrected or results.rewritten

    num_partial = 0
    if results.match == "all" and len(query.split()) > 1:
        num_partial = run(0, rankers[0], filters, match="any").total - results.total
    card = partial(hit_card, query=instead or query, sorted_by=state["sort"].removeprefix("-"))

    depth = max(COMPARED, offset + PAGE_SIZE)
    ranks: list[dict[str, int]] = [{}]
    listings = [results]
    if len(rankers) == 2:
        listings.append(run(PAGE_SIZE, rankers[1], filters, offset=offset))
        ranks = [{h.doc_id: h.rank for h in run(depth, each, filters)} for each in rankers[::-1]]
    columns = [
        RankerColumn(
            ranker.name,
            tunable_parameters(ranker),
            [ShownHit(hit, card(hit), others.get(hit.doc_id)) for hit in hits],
        )
        for ranker, hits, others in zip(rankers, listings, ranks, strict=True)
    ]
    refinements = refine(
        state, index.fields, lambda filter, facets: run(0, rankers[0], filter, facets=facets)
    )
    literal = set() if correct else altered_words(index, query)
    # Quotes around one word would make all of them required.
    any_word = state["match"] == "any" or bool(literal and results.match != "all")
    return SearchView(
        results=results,
        instead=instead,
        num_partial=num_partial,
        topic=topic(results.corrected or query, filters, any_word, literal),
        like=document_card(index.document(like)) if like else None,
        columns=columns,
        depth=depth,
        refinements=refinements,
        pages=min(math.ceil(results.total / PAGE_SIZE), MAX_PAGE),
        seconds=time.perf_counter() - start,
    )
