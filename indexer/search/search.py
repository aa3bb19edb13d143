"""One query's way through the index, from its text to its ranking."""

from functools import cached_property
from typing import Any

import numpy as np

from indexer.query import tree
from indexer.query.lexer import MAX_LENGTH, check_length
from indexer.query.parser import parse, parse_words
from indexer.scoring import TfIdfFields
from indexer.scoring.bm25 import idf
from indexer.scoring.ranker import Clause
from indexer.search import facets, ordering
from indexer.search.conditions import EVERYTHING, Condition, all_of
from indexer.search.explain import explain_clauses
from indexer.search.explanation import Explanation
from indexer.search.filters import read_filter
from indexer.search.ordering import NO_HITS, Ranking
from indexer.search.plan import Plan, make_plan
from indexer.search.request import Request, check_count
from indexer.search.scorer import ALL, ANY, Scorer
from indexer.search.searcher import Searcher
from indexer.search.snippets import Snippets
from indexer.storage.arrays import Array


class Search:
    """Keeps the snapshot that it was run on, whatever is committed later."""

    corrected: str | None = None  # what was searched for, if spelling changed it
    rewritten: str | None = None  # what a language model made of the query
    notice: str | None = None  # why it was not rewritten
    ranking: Ranking = NO_HITS  # from the first hit of the first page
    _snippets: Snippets | None = None

    def __init__(self, searcher: Searcher, scorer: Scorer, request: Request) -> None:
        self._searcher = searcher
        self._scorer = scorer
        self.request = request
        self.snapshot = searcher.snapshot

    def run(self, plan: Plan | None = None) -> None:
        """Rank. `plan` stands in for that of the query's text."""
        request, searcher = self.request, self._searcher
        text, k, offset = self.rewritten or request.query, request.k, request.offset
        if type(text) is not str or len(text) > MAX_LENGTH:
            check_length(text)
        if type(k) is not int or type(offset) is not int or k < 0 or offset < 0:
            request.k, request.offset = k, offset = (
                check_count("k", k),
                check_count("offset", offset),
            )
        if request.correct and (corrected := searcher.speller.correct(text, request.syntax)):
            if request.strict:
                parse(text, self._fields, strict=True)  # An error is to point into what was typed.
            text = self.corrected = corrected
        if request.facets is not None:
            self._facet_limits = facets.read_facets(request.facets, searcher.matcher.columns)
        wanted = min(offset + k, self.snapshot.num_docs)
        ranking = None
        if plan is not None:
            self.plan = plan
        elif (
            wanted
            and request.filter is None
            and request.sort is None
            and searcher.allows_short_path
        ):
            ranking = self._rank_plain(text, wanted)
        self.ranking = self._rank(wanted) if ranking is None else ranking

    def _rank_plain(self, text: str, k: int) -> Ranking | None:
        """Plain words, words joined by AND and a lone phrase need no parser and no plan."""
        if not self.request.syntax:
            return self._scorer.top_plain(text.split(), ANY, k)
        if " AND " in text:
            return self._scorer.top_plain(text.split(" AND "), ALL, k)
        if text[:1] == '"' == text[-1]:
            words = text[1:-1].split()
            return self._scorer.top_plain(words, len(words), k)
        return self._scorer.top_plain(text.split(), ANY, k)

    def _rank(self, k: int) -> Ranking:
        condition = self._condition  # A malformed query or filter is an error even with no hits.
        if self.request.sort is not None:
            columns, num_rows = self._searcher.matcher.columns, self.snapshot.num_rows
            key = ordering.sort_key(self.request.sort, columns, num_rows)
            return self._scorer.top_of_all(self._matches, self._clauses, k, key) if k else NO_HITS
        return self._scorer.top(condition, self._clauses, k) if k else NO_HITS

    @property
    def query(self) -> str:
        return self.request.query

    def _fields(self) -> Any:
        return self._searcher.matcher.columns.kinds

    @cached_property
    def _tree(self) -> tree.Node:
        text = self.corrected or self.rewritten or self.query
        return (
            parse(text, self._fields, self.request.strict)
            if self.request.syntax
            else parse_words(text)
        )

    @property
    def understood(self) -> str:
        """The query as it was read, with every operator spelt out."""
        text = str(self._tree)
        return text[1:-1] if isinstance(self._tree, tree.And | tree.Or) else text

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self._tree, self._searcher.matcher, self._searcher.synonyms)

    @cached_property
    def _filter(self) -> Condition:
        given = self.request.filter
        return EVERYTHING if given is None else read_filter(given, self._searcher.matcher)

    @cached_property
    def _condition(self) -> Condition:
        """With no query, a filter or a sort order browses the whole index."""
        browsing = not self.query.strip() and (self.request.filter is not None or self.request.sort)
        return self._filter if browsing else all_of([self.plan.condition, self._filter])

    @cached_property
    def _clauses(self) -> list[Clause]:
        return self._scorer.clauses(self.plan.terms)

    @cached_property
    def _matches(self) -> Array:
        return self._searcher.matcher.mask(self._condition)

    @cached_property
    def total(self) -> int:
        """The exact number of matches."""
        if self.request.offset + self.request.k > len(self.ranking) // 2:
            return len(self.ranking) // 2
        return int(np.count_nonzero(self._matches))

    @cached_property
    def facets(self) -> dict[str, dict[Any, int]]:
        """For each field asked for, the number of matches with each value, the commonest first."""
        if self.request.facets is None:
            return {}
        columns = self._searcher.matcher.columns
        return {
            field: facets.count_values(field, most, self._matches, columns)
            for field, most in self._facet_limits.items()
        }

    def range_of(self, field: str) -> tuple[Any, Any] | None:
        """The lowest and highest value of a number or date among all matches, if any has one."""
        return facets.value_range(field, self._matches, self._searcher.matcher.columns)

    def snippets(self) -> Snippets:
        if self._snippets is None:
            snapshot, weights, prefixes = self.snapshot, {}, []
            for term in self.plan.terms:
                if term.variants is None:
                    rarity = idf(snapshot.num_docs, snapshot.doc_freq(term, None))
                    weights[term.text] = rarity * term.boost
                else:
                    prefixes.append(term.form)
                    weights |= dict.fromkeys(term.variants, 1.0)
            self._snippets = Snippets(
                snapshot.analyzer,
                snapshot.searched_fields,
                weights,
                tuple(prefixes),
                self.plan.phrases,
            )
        return self._snippets

    def explain(self, doc_num: int) -> Explanation:
        name = f"{self._scorer.ranker.name} score of {self.snapshot.doc_id(doc_num)}"
        if not self._matches[doc_num]:
            return Explanation(f"{name}, which does not match", 0.0)
        parts = explain_clauses(self._clauses, doc_num, self.snapshot, self._searcher.sizes)
        return Explanation.total(name, parts)

    def field_scores(self, doc_num: int) -> dict[str, float]:
        ranker = self._scorer.ranker
        weights = ranker.field_weights(self.snapshot) if isinstance(ranker, TfIdfFields) else {}
        scores = dict.fromkeys(weights, 0.0)
        for leaf in self.explain(doc_num).leaves():
            field = leaf.details.get("field", leaf.name)
            scores[field] = scores.get(field, 0.0) + leaf.value / weights.get(field, 1.0)
        return scores
