"""Work out what a typed query means: parse it, and then rewrite its tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from indexer.engine.engine import Engine
from indexer.engine.program import FieldColumns, Program
from indexer.engine.shortcut import Shortcut
from indexer.errors import OptionError
from indexer.query.filters import read_filter
from indexer.query.guessing import guess
from indexer.query.lexer import MAX_LENGTH, check_length
from indexer.query.matching import relaxations, with_all_words
from indexer.query.options import literal_operators
from indexer.query.parser import parse, parse_words
from indexer.query.synonyms import Synonyms
from indexer.query.tree import Everything, Filtered, Query
from indexer.rank import Ranker, Stage
from indexer.scoring.bm25 import BM25
from indexer.search.request import Request

# What the results are to say of how a query was read, by the names of their attributes.
Remarks = dict[str, str | None]


@dataclass(frozen=True, slots=True)
class BoundRanker:
    """A ranker, with what it needs of one snapshot."""

    ranker: Ranker
    columns: FieldColumns
    stages: Sequence[Stage]
    shortcut: Shortcut | None


@dataclass(slots=True)
class Interpretation:
    typed: Query  # as it was read, with any corrections
    query: Query  # what is to be run
    once: bool  # whether a word that it repeats counts once
    program: Program
    remarks: Remarks


class Interpreter:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        recorded = engine.snapshot.commit.settings.synonyms
        self._synonyms = Synonyms(engine, recorded) if recorded else None

    def bind(self, ranker: Ranker, stages: Sequence[Stage]) -> BoundRanker:
        engine, snapshot, shortcut = self._engine, self._engine.snapshot, None
        stages = [stage for stage in stages if stage.applies_to(engine)]
        labels = engine.label_fields if stages else ()
        fields = dict.fromkeys([*ranker.scored_fields(snapshot), *labels])
        if type(ranker) is BM25 and not stages:
            shortcut = Shortcut(engine, ranker, self._synonyms.touches if self._synonyms else None)
        return BoundRanker(ranker, FieldColumns.of(snapshot, list(fields)), stages, shortcut)

    def interpret(
        self, request: Request, bound: BoundRanker, given: Query | None = None
    ) -> Interpretation:
        """A tree that is `given` stands in for the request's text."""
        ranker, columns, stages = bound.ranker, bound.columns, bound.stages
        if given is None:
            typed, query, remarks = self._read(request, ranker)
        else:
            typed, query, remarks = given, self._filtered(given, request), {}
        for stage in stages:
            query = stage.rewrite(query, self._engine)
        once = request.syntax and ranker.idempotent
        program = self._engine.compile(query, ranker, columns, once)
        return Interpretation(typed, query, once, program, remarks)

    def _read(self, request: Request, ranker: Ranker) -> tuple[Query, Query, Remarks]:
        text = request.query
        remarks: Remarks = {}
        if type(text) is not str or len(text) > MAX_LENGTH:
            check_length(text)
        typed = query = self._parse(request, ranker, text)
        if request.rewrite:
            from indexer.query.language_model import try_rewriting

            rewritten, remarks["notice"] = try_rewriting(text, query, request.rewrite)
            if rewritten:
                text = remarks["rewritten"] = rewritten
                typed = query = self._parse(request, ranker, text)
        if request.correct:
            read = partial(self._parse, request, ranker)
            typed, query, said = guess(
                text, query, self._engine, read, self._is_word, request.syntax
            )
            remarks |= said
        if self._synonyms:
            query = self._synonyms.expand(query)
        if request.match != "any":
            query = self._tightened(query, request.match, remarks)
        if ranker.relaxes and request.match != "all" and not request.strict:
            query = self._relaxed(query, remarks)
        if request.filter is not None or request.sort:
            # With no query, a filter or a sort order browses the whole index.
            query = self._filtered(query if text.strip() else Everything(), request)
        return typed, query, remarks

    def _filtered(self, query: Query, request: Request) -> Query:
        if request.filter is None:
            return query
        engine = self._engine
        return Filtered(query, read_filter(request.filter, engine.fields(), engine.snapshot.find))

    def _parse(self, request: Request, ranker: Ranker, text: str) -> Query:
        if not request.syntax:
            return parse_words(text)
        if ("-" in text or "NOT" in text) and not (request.strict or ranker.reads_operators):
            return parse(text, self._engine.fields, False, literal_operators(text, self._engine))
        return parse(text, self._engine.fields, request.strict)

    def _is_word(self, word: str) -> bool:
        vectors = self._engine.vectors
        known = vectors is not None and vectors.encoder.knows(word)
        return known or (self._synonyms is not None and self._synonyms.knows(word))

    def _tightened(self, query: Query, match: str, remarks: Remarks) -> Query:
        """Filters have no say in this or in `_relaxed`, so that they only ever narrow the hits."""
        if match not in ("all", "best"):
            raise OptionError(f"match is 'any', 'all' or 'best', not {match!r}.")
        tight = with_all_words(query)
        if match == "best" and tight != query and not self._engine.count(tight):
            return query
        remarks["match"] = "all"
        return tight

    def _relaxed(self, query: Query, remarks: Remarks) -> Query:
        if (looser := relaxations(query)) and not self._engine.count(query):
            for relaxed, asked in looser:
                if self._engine.count(relaxed):
                    remarks["notice"] = f"No document has all of the query. These have {asked}."
                    return relaxed
        return query
