"""A search that is ready for its first stage."""

from collections.abc import Mapping, Sequence

from indexer.engine.collectors import Facet
from indexer.engine.engine import Engine
from indexer.engine.program import Program
from indexer.query.checking import checked
from indexer.query.tree import Query, describe
from indexer.rank.stage import WINDOW
from indexer.schema import check_count
from indexer.search.interpreter import BoundRanker, Interpretation, Interpreter
from indexer.search.request import Request, read_facets
from indexer.storage.arrays import Ints


class Plan:
    program: Program  # for the first stage
    spares: list[Program] | None = None  # where that goes back to, if the shortcut lent it
    sort_keys: Ints | None = None
    facets: Mapping[str, tuple[Facet, int | None]] = {}  # by field, with the most values wanted
    collectors: Sequence[Facet] = ()
    remarks: Mapping[str, str | None] = {}
    _interpretation: Interpretation | None = None

    def __init__(
        self,
        engine: Engine,
        interpreter: Interpreter,
        request: Request,
        ranker: BoundRanker,
        query: Query | None = None,
    ) -> None:
        """`query` stands in for the request's text."""
        self.engine = engine
        self._interpreter = interpreter
        self.request = request
        self.ranker = ranker
        k, offset = request.k, request.offset
        if type(k) is not int or type(offset) is not int or k < 0 or offset < 0:
            k = request.k = check_count("k", k)
            offset = request.offset = check_count("offset", offset)
        shortcut = ranker.shortcut if query is None and request.is_as_typed() else None
        if shortcut and (lent := shortcut.compile(request.query, request.syntax)):
            self.program, self.spares = lent
        else:
            if query is None and isinstance(request.query, tuple):  # a tree
                query = checked(request.query)
                request.query = describe(query)
            self._interpretation = interpreter.interpret(request, ranker, query)
            self.program = self._interpretation.program
            self.remarks = self._interpretation.remarks
        depth = offset + k
        if request.sort is not None:
            self.sort_keys = engine.columns.sort_keys(request.sort)
        elif ranker.stages and k:
            depth = max(depth, WINDOW)
        self.depth = depth if depth < engine.num_docs else engine.num_docs  # of the first stage
        if request.facets is not None:
            self.facets = {
                field: (Facet(engine.columns.values(field, by_year=True)), most)
                for field, most in read_facets(request.facets, engine.columns).items()
            }
            self.collectors = [facet for facet, _ in self.facets.values()]

    @property
    def interpretation(self) -> Interpretation:
        """After the shortcut, this is worked out only if it is wanted."""
        if self._interpretation is None:
            self._interpretation = self._interpreter.interpret(self.request, self.ranker)
        return self._interpretation
