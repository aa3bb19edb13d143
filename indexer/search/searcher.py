"""Search one snapshot. Any number of threads may share a searcher."""

from functools import partial

from indexer.engine.engine import Engine
from indexer.engine.runner import Top
from indexer.index.snapshot import Snapshot
from indexer.memo import Memo
from indexer.query.tree import Query
from indexer.rank import Ranker, make_ranker
from indexer.rank.pins import Pinned
from indexer.rank.stage import Context, refine
from indexer.results.explanation import Explanation
from indexer.results.results import Results
from indexer.search.details import SearchDetails
from indexer.search.interpreter import BoundRanker, Interpreter
from indexer.search.plan import Plan
from indexer.search.request import Request
from indexer.storage.arrays import Floats, Ints

MOST_RANKERS = 32


class Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.engine = snapshot, Engine(snapshot)
        self.interpreter = Interpreter(self.engine)
        self._bound = Memo(partial(_bind, self.interpreter, snapshot), MOST_RANKERS)

    def bound(self, ranker: str | Ranker | None) -> BoundRanker:
        """None is the index's default."""
        return self._bound[ranker]

    def plan(self, request: Request, ranker: BoundRanker) -> Plan:
        return Plan(self.engine, self.interpreter, request, ranker)

    def search(
        self, request: Request, ranker: str | Ranker | None, query: Query | None = None
    ) -> Results:
        """`query` stands in for the request's text."""
        plan = Plan(self.engine, self.interpreter, request, self._bound[ranker], query)
        top = self.engine.runner.top(plan.program, plan.depth, plan.sort_keys, plan.collectors)
        if plan.spares is not None:
            plan.spares.append(plan.program)
        return self.finish(plan, top)

    def finish(self, plan: Plan, top: Top) -> Results:
        (scores, doc_nums, total), request = top, plan.request
        details = SearchDetails(plan, total)
        if plan.ranker.stages:
            scores, doc_nums = self._refine(plan, details, scores, doc_nums)
        if request.offset:
            scores, doc_nums = scores[request.offset :], doc_nums[request.offset :]
        details.doc_nums = doc_nums
        results = Results(details, request.query, request.offset, scores, doc_nums)
        if plan.spares is None:  # The shortcut changes nothing that it would have to remark on.
            vars(results).update(plan.interpretation.remarks)
        if plan.facets:
            results.facets = {name: f.commonest(most) for name, (f, most) in plan.facets.items()}
        return results

    def explain(self, request: Request, ranker: str | Ranker | None, doc_num: int) -> Explanation:
        plan = self.plan(request, self.bound(ranker))
        scores, doc_nums, total = self.engine.runner.top(plan.program, plan.depth, plan.sort_keys)
        self._refine(plan, details := SearchDetails(plan, total), scores, doc_nums)
        return details.explain(doc_num)

    def _refine(
        self, plan: Plan, details: SearchDetails, scores: Floats, doc_nums: Ints
    ) -> tuple[Floats, Ints]:
        """Apply the ranker's stages, which a sort order has no use for."""
        request, stages = plan.request, plan.ranker.stages
        if not (stages and plan.sort_keys is None and request.k and len(scores)):
            return scores, doc_nums
        context = Context(
            self.engine,
            plan.interpretation.query,
            plan.program,
            details.reader(),
            details.snippets(),
            {},
            details,
            request.query,
        )
        details.candidates = refine(stages, context, scores, doc_nums)
        scores, doc_nums = details.candidates.with_rest(scores, doc_nums)
        return self.engine.runner.select(scores, doc_nums, request.offset + request.k)


def _bind(interpreter: Interpreter, snapshot: Snapshot, given: str | Ranker | None) -> BoundRanker:
    default = make_ranker(snapshot.commit.settings.ranker or "auto")
    ranker = default if given is None else make_ranker(given)
    pins = [Pinned(1.0)] if ranker == default else []  # Baselines have none.
    return interpreter.bind(ranker, [*ranker.stages(), *pins])
