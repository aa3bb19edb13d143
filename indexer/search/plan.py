"""A search that is ready for its first stage."""

from collections.abc import Sequence

from indexer.engine.collectors import Facet
from indexer.engine.engine import Engine
from indexer.engine.program import Program
from indexer.query.checking import checked
from indexer.query.tree import Query, describe
from indexer.rank.stage import WINDOW
from indexer.schema import check_count
from indexer.search.interpreter import BoundRanker, Interpretation, Interpreter
from indexer.search.request import Request, read_facets


class Plan:
    """`program` is for the first stage, to `depth` hits. If the shortcut lent it, it goes back to
    `spares`. `facets` has each field's collector, with the most values wanted."""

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
        self.spares: list[Program] | None
        self._interpretation: Interpretation | None
        shortcut = ranker.shortcut if query is None and request.is_as_typed() else None
        if shortcut and (lent := shortcut.compile(request.query, request.syntax)):
            self.program, self.spares = lent
            self._interpretation = None
        else:
            if query is None and isinstance(request.query, tuple):  # a tree
                query = checked(request.query)
                request.query = describe(query)
            self._interpretation = interpreter.interpret(request, ranker, query)
            self.program = self._interpretation.program
            self.spares = None
        depth = (
            max(offset + k, WINDOW) if ranker.stages and k and request.sort is None else offset + k
        )
        self.depth = depth if depth < engine.num_docs else engine.num_docs
        self.sort_keys = None if request.sort is None else engine.columns.sort_keys(request.sort)
        self.facets: dict[str, tuple[Facet, int | None]] | None = None
        self.collectors: Sequence[Facet] = ()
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
