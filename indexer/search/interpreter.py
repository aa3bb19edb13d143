"""Work out what a typed query means: parse it, and then rewrite its tree."""

from dataclasses import dataclass

from indexer.analysis import Token
from indexer.engine.engine import Engine
from indexer.query.filters import read_filter
from indexer.query.lexer import MAX_LENGTH, check_length
from indexer.query.parser import parse, parse_words
from indexer.query.spelling import Speller
from indexer.query.synonyms import Synonyms
from indexer.query.tree import Everything, Filtered, Query
from indexer.search.request import Request


@dataclass(slots=True)
class Interpretation:
    typed: Query  # as it was read, with any corrections
    query: Query  # what is to be run
    corrected: str | None = None
    suggestion: str | None = None
    rewritten: str | None = None
    notice: str | None = None


class Interpreter:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        recorded = engine.snapshot.commit.settings.synonyms
        self._synonyms = Synonyms(engine, recorded) if recorded else None

    def interpret(self, request: Request) -> Interpretation:
        text = request.query
        if type(text) is not str or len(text) > MAX_LENGTH:
            check_length(text)
        query = self._parse(text, request)
        meant = Interpretation(query, query)
        if request.rewrite:
            from indexer.query.language_model import try_rewriting

            meant.rewritten, meant.notice = try_rewriting(text, query, request.rewrite)
            if meant.rewritten:
                query = meant.typed = self._parse(text := meant.rewritten, request)
        if request.correct:
            meant.corrected = Speller(self._engine, self._is_word).correct(text, request.syntax)
            if meant.corrected:
                query = meant.typed = self._parse(meant.corrected, request)
        if self._synonyms:
            query = self._synonyms.expand(query)
        if (request.filter is not None or request.sort) and not text.strip():
            query = Everything()  # With no query, a filter or a sort order browses the index.
        meant.query = query if request.filter is None else self.filtered(query, request)
        return meant

    def filtered(self, query: Query, request: Request) -> Query:
        if request.filter is None:
            return query
        return Filtered(query, read_filter(request.filter, self._engine.fields()))

    def _parse(self, text: str, request: Request) -> Query:
        if request.syntax:
            return parse(text, self._engine.fields, request.strict)
        return parse_words(text)

    def _is_word(self, token: Token) -> bool:
        vectors = self._engine.vectors
        known = vectors is not None and vectors.encoder.knows(token.folded)
        return known or (self._synonyms is not None and self._synonyms.knows(token.folded))
