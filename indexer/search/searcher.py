"""Search one snapshot. Any number of threads may share a searcher."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from indexer.engine.collectors import Facet
from indexer.engine.engine import Engine, Top
from indexer.engine.program import FieldColumns, Program
from indexer.index.snapshot import Snapshot
from indexer.query.checking import checked
from indexer.query.tree import Query, describe
from indexer.rank import Ranker, Stage, make_ranker
from indexer.rank.pins import Pinned
from indexer.rank.stage import WINDOW, Context, refine
from indexer.results.explanation import Explanation
from indexer.results.results import Results
from indexer.schema import check_count
from indexer.search.details import Details
from indexer.search.interpreter import Interpretation, Interpreter
from indexer.search.request import Request, read_facets
from indexer.storage.arrays import Array

MOST_RANKERS = 32


class BoundRanker(NamedTuple):
    """A ranker, with what it needs of one snapshot."""

    ranker: Ranker
    columns: FieldColumns
    stages: Sequence[Stage]


@dataclass(slots=True)
class Plan:
    """A search that is ready for its first stage."""

    request: Request
    meant: Interpretation
    ranker: BoundRanker
    query: Query
    once: bool  # whether a word that it repeats counts once
    program: Program
    depth: int  # how many hits the first stage is to give
    sort_keys: Array | None
    facets: dict[str, tuple[Facet, int | None]]  # by field, with the most values wanted

    @property
    def collectors(self) -> list[Facet]:
        return [facet for facet, _ in self.facets.values()]


class Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.engine = snapshot, Engine(snapshot)
        self.interpreter = Interpreter(self.engine)
        self._rankers: dict[str | Ranker | None, BoundRanker] = {}

    def bound(self, given: str | Ranker | None) -> BoundRanker:
        """None is the index's default."""
        if (bound := self._rankers.get(given)) is None:
            snapshot = self.snapshot
            ranker = make_ranker(
                snapshot.commit.settings.ranker or "auto" if given is None else given
            )
            stages = list(ranker.stages())
            if given is None or ranker == self.bound(None).ranker:  # Baselines have no pins.
                stages.append(Pinned(1.0))
            stages = [stage for stage in stages if stage.applies_to(self.engine)]
            labels = self.engine.label_fields if stages else ()
            fields = dict.fromkeys([*ranker.scored_fields(snapshot), *labels])
            columns = FieldColumns.of(snapshot, list(fields))
            if len(self._rankers) >= MOST_RANKERS:
                self._rankers.clear()
            bound = self._rankers[given] = BoundRanker(ranker, columns, stages)
        return bound

    def search(
        self, request: Request, ranker: str | Ranker | None, query: Query | None = None
    ) -> Results:
        """`query` stands in for the request's text."""
        plan = self.plan(request, self.bound(ranker), query)
        facets = plan.collectors if plan.facets else ()
        return self.finish(plan, self.engine.top(plan.program, plan.depth, plan.sort_keys, facets))

    def plan(self, request: Request, ranker: BoundRanker, query: Query | None = None) -> Plan:
        engine, k, offset = self.engine, request.k, request.offset
        if type(k) is not int or type(offset) is not int or k < 0 or offset < 0:
            k = request.k = check_count("k", k)
            offset = request.offset = check_count("offset", offset)
        if query is None and isinstance(request.query, tuple):  # a tree
            query = checked(request.query)
            request.query = describe(query)
        if query is None:
            meant = self.interpreter.interpret(request, ranker.ranker)
        else:
            meant = Interpretation(query, self.interpreter.filtered(query, request), {})
        query, depth, sort_keys, facets = meant.query, offset + k, None, {}
        for stage in ranker.stages:
            query = stage.rewrite(query, engine)
        if request.sort is not None:
            sort_keys = engine.columns.sort_keys(request.sort)
        elif ranker.stages and k:
            depth = max(depth, WINDOW)
        if request.facets is not None:
            for field, most in read_facets(request.facets, engine.columns).items():
                facets[field] = Facet(engine.columns.values(field, by_year=True)), most
        once = request.syntax and ranker.ranker.idempotent
        program = engine.compile(query, ranker.ranker, ranker.columns, once)
        depth = depth if depth < engine.num_docs else engine.num_docs
        return Plan(request, meant, ranker, query, once, program, depth, sort_keys, facets)

    def finish(self, plan: Plan, top: Top) -> Results:
        details, scores, doc_nums = self._refine(plan, top)
        request, meant = plan.request, plan.meant
        if request.offset:
            scores, doc_nums = scores[request.offset :], doc_nums[request.offset :]
        results = Results(details, request.query, request.offset, scores, doc_nums)
        if meant.remarks:
            vars(results).update(meant.remarks)
        for field, (facet, most) in plan.facets.items():
            results.facets[field] = facet.commonest(most)
        return results

    def explain(self, request: Request, ranker: str | Ranker | None, doc_num: int) -> Explanation:
        plan = self.plan(request, self.bound(ranker))
        top = self.engine.top(plan.program, plan.depth, plan.sort_keys)
        return self._refine(plan, top)[0].explain(doc_num)

    def _refine(self, plan: Plan, top: Top) -> tuple[Details, Array, Array]:
        """Apply the ranker's stages, which a sort order has no use for."""
        (scores, doc_nums, total), request, (ranker, _, stages) = top, plan.request, plan.ranker
        details = Details(self.engine, ranker, plan.meant.typed, plan.query, plan.program, total)
        if not (stages and plan.sort_keys is None and request.k and len(scores)):
            return details, scores, doc_nums
        reader, text = details.reader(), request.query
        context = Context(self.engine, plan.query, plan.program, reader, {}, details, text)
        details.candidates = refine(stages, context, scores, doc_nums)
        scores, doc_nums = details.candidates.with_rest(scores, doc_nums)
        return details, *self.engine.select(scores, doc_nums, request.offset + request.k)
