"""One query's way through the index, from its text to its ranking."""

from collections.abc import Mapping

import numpy as np

from indexer.memo import lazy
from indexer.query import tree
from indexer.query.lexer import MAX_LENGTH, check_length
from indexer.query.parser import parse, parse_words
from indexer.schema import Kind
from indexer.scoring.ranker import Clause
from indexer.search import ordering
from indexer.search.conditions import EVERYTHING, Condition, Rows, all_of
from indexer.search.exhaustive import scores_of
from indexer.search.facets import read_facets
from indexer.search.filters import read_filter
from indexer.search.fusion import Nearest
from indexer.search.ordering import NO_HITS, Ranking
from indexer.search.plan import Plan, make_plan
from indexer.search.request import Request, check_count
from indexer.search.rescoring import WINDOW
from indexer.search.searcher import Stages
from indexer.search.traversal import ALL, ANY
from indexer.storage.arrays import Array


class Ranked:
    """Keeps the snapshot that it was run on, whatever is committed later."""

    corrected: str | None = None  # what was searched for, if spelling changed it
    rewritten: str | None = None  # what a language model made of the query
    notice: str | None = None  # why it was not rewritten
    _given_plan: Plan | None = None
    _plain_words: list[str] | None = None  # if the short path was taken
    _plain_mode = ANY
    _window: Ranking = NO_HITS  # the hits that were rescored
    _meaning_weight = 0.0  # what the document nearest in meaning gained
    ranking: Ranking  # from the first hit of the first page

    def __init__(self, stages: Stages, request: Request, plan: Plan | None = None) -> None:
        """`plan` stands in for that of the query's text."""
        self._stages = stages
        self.request = request
        self._text = request.query
        if plan is not None:
            self._given_plan = plan

    def run(self) -> None:
        self.finish(self.first_stage(self.prepare()))

    def prepare(self) -> int:
        """Check the request and correct its spelling. Returns how deep the first stage must go."""
        request, stages = self.request, self._stages
        text, k, offset = self.rewritten or self._text, request.k, request.offset
        if type(text) is not str or len(text) > MAX_LENGTH:
            check_length(text)
        if type(k) is not int or type(offset) is not int or k < 0 or offset < 0:
            k = request.k = check_count("k", k)
            offset = request.offset = check_count("offset", offset)
        if request.correct and (corrected := stages.searcher.speller.correct(text, request.syntax)):
            if request.strict:
                parse(text, self._kinds, strict=True)  # An error is to point into what was typed.
            text = self.corrected = corrected
        self._text = text
        if request.facets is not None:
            self._facet_limits = read_facets(request.facets, stages.searcher.matcher.columns)
        return min(max(offset + k, stages.least_depth), stages.num_docs)

    def first_stage(self, depth: int, within: Rows | None = None) -> Ranking:
        """The best documents by the ranker's clauses alone."""
        request, stages = self.request, self._stages
        plain = request.filter is None and request.sort is None and not (within or self._given_plan)
        if plain and depth and stages.short_path:
            # Plain words, words joined by AND and a lone phrase need no parser and no plan.
            text = self._text
            if request.syntax and " AND " in text:
                words, mode = text.split(" AND "), ALL
            elif request.syntax and text[:1] == '"' == text[-1]:
                words = text[1:-1].split()
                mode = len(words)
            else:
                words, mode = text.split(), ANY
            if (ranking := stages.short_path.top(words, mode, request.syntax, depth)) is not None:
                self._plain_words, self._plain_mode = words, mode
                return ranking
        # A malformed query, filter or sort order is an error even if no hit is wanted.
        condition = self._condition if within is None else all_of([self._condition, within])
        if request.sort is None:
            return stages.scorer.top(condition, self._clauses, depth) if depth else NO_HITS
        matcher = stages.searcher.matcher
        key = matcher.columns.sort_key(request.sort)
        matches = self._matches if within is None else self._matches & matcher.mask(within)
        return stages.scorer.top_of_all(matches, self._clauses, depth, key) if depth else NO_HITS

    def finish(self, ranking: Ranking) -> None:
        """Apply the ranker's later stages, which a sort order has no use for."""
        stages, request = self._stages, self.request
        if stages.rescorer:
            if request.sort is None:
                self._window = ranking[: 2 * WINDOW]
                stages.rescorer.rescore(self._window, self._text, self._sequence())
                if stages.meaning and self._nearest:
                    ranking = self._fuse(ranking, self._nearest)
            ranking = ranking[: 2 * (request.offset + request.k)]
        self.ranking = ranking

    def _sequence(self) -> list[str]:
        if self._plain_words is None:
            return self.plan.sequence
        terms_in = self._stages.scorer.snapshot.analyzer.terms_in
        return [terms_in[word][0] for word in self._plain_words]

    def _fuse(self, ranking: Ranking, nearest: Nearest) -> Ranking:
        searcher = self._stages.searcher
        self._meaning_weight = self._stages.meaning * (ranking[:1].sum() or 1.0)
        ranked = ranking[1::2].astype(np.int64)
        doc_nums = np.union1d(ranked, nearest.doc_nums)
        scores = scores_of(doc_nums, self._clauses, searcher.snapshot, searcher.sizes)
        scores[doc_nums.searchsorted(ranked)] = ranking[::2]  # These may have had bonuses.
        scores[doc_nums.searchsorted(nearest.doc_nums)] += self._meaning_weight * nearest.shares
        return ordering.best(searcher.snapshot, doc_nums, scores, len(doc_nums))

    def _kinds(self) -> Mapping[str, Kind]:
        return self._stages.searcher.matcher.columns.kinds

    @lazy
    def _tree(self) -> tree.Node:
        if self.request.syntax:
            return parse(self._text, self._kinds, self.request.strict)
        return parse_words(self._text)

    @lazy
    def plan(self) -> Plan:
        searcher = self._stages.searcher
        once = self.request.syntax and self._stages.scorer.ranker.idempotent
        return self._given_plan or make_plan(self._tree, searcher.matcher, searcher.synonyms, once)

    @lazy
    def _filter(self) -> Condition:
        given = self.request.filter
        return EVERYTHING if given is None else read_filter(given, self._stages.searcher.matcher)

    @lazy
    def _condition(self) -> Condition:
        """With no query, a filter or a sort order browses the whole index."""
        browsing = not self._text.strip() and (self.request.filter is not None or self.request.sort)
        return self._filter if browsing else all_of([self.plan.condition, self._filter])

    @lazy
    def _clauses(self) -> list[Clause]:
        return self._stages.scorer.clauses(self.plan.terms)

    @lazy
    def _matches_in_words(self) -> Array:
        return self._stages.searcher.matcher.mask(self._condition)

    @lazy
    def _nearest(self) -> Nearest | None:
        """Meaning stands in for the bare words alone: operators, phrases and filters still hold."""
        searcher, plan = self._stages.searcher, self.plan
        if not (self._stages.meaning and searcher.meaning and plan.words and plan.constraint):
            return None
        allowed = searcher.matcher.mask(all_of([plan.constraint, self._filter]))
        return searcher.meaning.nearest(" ".join(plan.words), allowed, self._matches_in_words)

    @lazy
    def _matches(self) -> Array:
        if not (self._stages.meaning and self._nearest):
            return self._matches_in_words
        matches = np.copy(self._matches_in_words)
        matches[self._nearest.doc_nums] = True
        return matches
