"""Rank by one ranker over one snapshot, with the pruning kernels wherever they apply."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from indexer.memo import Memo
from indexer.schema import MAIN_FIELD
from indexer.scoring.ranker import Clause, Ranker, Term
from indexer.search import ordering
from indexer.search.conditions import (
    All,
    Any,
    Condition,
    Near,
    all_of,
    conjuncts,
    disjuncts,
)
from indexer.search.exhaustive import scores_of
from indexer.search.matching import Matcher
from indexer.search.ordering import Ranking
from indexer.search.traversal import ALL, ANY, Traversal
from indexer.storage.arrays import Array

MANY_CLAUSES = 100  # Past this, a repeated clause is weighted instead of being walked again.


class Scorer:
    def __init__(self, ranker: Ranker, matcher: Matcher, traversal: Traversal) -> None:
        self.ranker, self.snapshot, self.traversal = ranker, matcher.snapshot, traversal
        self._matcher = matcher
        self._of_term: Memo[Term, list[Clause]] = Memo(lambda t: self.ranker_clauses([t]), 20_000)

    def clauses(self, terms: Sequence[Term]) -> list[Clause]:
        if self.ranker.additive:
            clauses = [clause for term in terms for clause in self._of_term[term]]
        else:
            clauses = self.ranker_clauses(terms)
        if len(clauses) <= MANY_CLAUSES:
            return clauses
        return [each._replace(weight=n * each.weight) for each, n in Counter(clauses).items()]

    def ranker_clauses(self, terms: Sequence[Term]) -> list[Clause]:
        """Worked out anew. A clause of no weight is left out, as the kernels ask."""
        terms = [term for term in terms if self.ranker.scores_phrases or not term.phrase]
        return [c for c in self.ranker.clauses(terms, self.snapshot) if c.weight > 0]

    def top(self, condition: Condition, clauses: list[Clause], k: int) -> Ranking:
        """The k best documents that meet the condition."""
        traversal, others = self.traversal, list(clauses)
        required, phrase, rest = self._required_lists(conjuncts(condition))
        leading = [clause for clause in clauses if phrase and clause.term == phrase.as_term()][:1]
        if leading:  # The phrase that the kernel looks for is one that it can score too.
            others.remove(leading[0])
        scored = {(clause.term.text, clause.field) for clause in clauses}
        reachable = required or _needs_a_score(condition, scored)
        if not (clauses and reachable and all(map(traversal.can_take, others))):
            return self.top_of_all(self._matcher.mask(condition), clauses, k)

        if not required:
            rest = [part for part in rest if not _follows_from(part, scored)]
        rows = [
            b"".join([traversal.row(clause, number, True) for clause in leading])
            + b"".join([traversal.unscored_row(*key, number) for key in required[len(leading) :]])
            + b"".join([traversal.row(clause, number) for clause in others])
            for number in traversal.numbers
        ]
        mask = self._matcher.mask(all_of(rest)) if rest else None
        if phrase:
            return traversal.top(rows, len(phrase.terms), k, mask, phrase.slop)
        return traversal.top(rows, ALL if required else ANY, k, mask)

    def top_of_all(
        self, mask: Array, clauses: list[Clause], k: int, sort_key: Array | None = None
    ) -> Ranking:
        doc_nums = np.flatnonzero(mask)
        if sort_key is not None and len(doc_nums) > k:  # Only those that can make it need a score.
            values = sort_key[doc_nums]
            doc_nums = doc_nums[np.flatnonzero(values <= np.partition(values, k - 1)[k - 1])]
        scores = scores_of(doc_nums, clauses, self.snapshot, self.traversal.sizes)
        return ordering.best(self.snapshot, doc_nums, scores, k, sort_key)

    def _required_lists(
        self, parts: Iterable[Condition]
    ) -> tuple[list[tuple[str, str | None]], Near | None, list[Condition]]:
        """The lists that a match is in, the phrase that the first are of, and what is left."""
        phrase, terms, rest = None, [], []
        for part in parts:
            if isinstance(part, Term) and self.snapshot.has_list(part, part.field):
                terms.append((part.text, part.field))
            elif isinstance(part, Near) and not (phrase or part.field == MAIN_FIELD):
                phrase = part
            else:
                rest.append(part)
        places = [(term, phrase.field) for term in phrase.terms] if phrase else []
        return places + terms, phrase, rest


def _follows_from(condition: Condition, scored: set[tuple[str, str | None]]) -> bool:
    """Whether every document with a score meets the condition."""
    enough = {
        (part.text, part.field)
        for part in disjuncts(condition)
        if isinstance(part, Term) and part.variants is None
    }
    return all((text, field) in enough or (text, None) in enough for text, field in scored)


def _needs_a_score(condition: Condition, scored: set[tuple[str, str | None]]) -> bool:
    """Whether every document that meets the condition has a score."""
    match condition:
        case Term(text, field):
            return (text, field) in scored or (text, None) in scored
        case Near(terms, _, field):
            return any(_needs_a_score(Term(term, field), scored) for term in terms)
        case All(parts):
            return any(_needs_a_score(part, scored) for part in parts)
        case Any(parts):
            return all(_needs_a_score(part, scored) for part in parts)
    return False
