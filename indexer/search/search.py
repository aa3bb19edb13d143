"""What can be asked of a search as a whole, once it is ranked."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from indexer.analysis import is_stop
from indexer.index.snapshot import Snapshot
from indexer.memo import lazy
from indexer.query.tree import describe
from indexer.scoring import TfIdfFields
from indexer.search import facets
from indexer.search.explain import explain_clauses
from indexer.search.explanation import Explanation
from indexer.search.ranking import Ranked
from indexer.search.snippets import Snippets
from indexer.search.traversal import ALL, ANY


class Search(Ranked):
    @property
    def query(self) -> str:
        return self.request.query

    @lazy
    def snapshot(self) -> Snapshot:
        return self._stages.searcher.snapshot

    @property
    def understood(self) -> str:
        """The query as it was read, with every operator spelt out."""
        return describe(self._tree)

    @lazy
    def total(self) -> int:
        """The exact number of matches."""
        if self.request.offset + self.request.k > len(self.ranking) // 2:
            return len(self.ranking) // 2
        if self._stages.short_path and self._plain_words and self._plain_mode == ANY:
            return self._stages.short_path.count_any(self._plain_words)
        return int(np.count_nonzero(self._matches))

    @lazy
    def facets(self) -> dict[str, dict[Any, int]]:
        """For each field asked for, the number of matches with each value, the commonest first."""
        if self.request.facets is None:
            return {}
        columns = self._stages.searcher.matcher.columns
        return {
            field: facets.count_values(field, most, self._matches, columns)
            for field, most in self._facet_limits.items()
        }

    def range_of(self, field: str) -> tuple[Any, Any] | None:
        """The lowest and highest value of a number or date among all matches, if any has one."""
        return facets.value_range(field, self._matches, self._stages.searcher.matcher.columns)

    @lazy
    def snippets(self) -> Snippets:
        if self._plain_words is not None and self._plain_mode <= ALL:
            return Snippets(self.snapshot, [t for t in self._sequence() if not is_stop(t)])
        terms: list[str] = []
        prefixes = []
        for term in (term for term in self.plan.terms if not term.phrase):
            terms += [term.text] if term.variants is None else term.variants
            prefixes += [] if term.variants is None else [term.form]
        return Snippets(self.snapshot, terms, tuple(prefixes), self.plan.phrases)

    def explain(self, doc_num: int) -> Explanation:
        name = f"{self._stages.scorer.ranker.name} score of {self.snapshot.doc_id(doc_num)}"
        if not self._matches[doc_num]:
            return Explanation(f"{name}, which does not match", 0.0)
        parts = explain_clauses(self._clauses, doc_num, self.snapshot, self._stages.searcher.sizes)
        bonuses = self._bonuses(doc_num, sum(part.value for part in parts))
        return Explanation.total(name, [*parts, *bonuses])

    def _bonuses(self, doc_num: int, score: float) -> Iterator[Explanation]:
        if self._stages.rescorer and doc_num in self._window[1::2]:
            yield from self._stages.rescorer.explain(doc_num, score, self._text, self._sequence())
        if self._meaning_weight and (nearest := self._nearest):
            for at in np.flatnonzero(nearest.doc_nums == doc_num).tolist():
                weight, share = float(self._meaning_weight), float(nearest.shares[at])
                details = {"cosine": float(nearest.cosines[at]), "share": share, "weight": weight}
                yield Explanation("meaning", weight * share, details)

    def field_scores(self, doc_num: int) -> dict[str, float]:
        ranker = self._stages.scorer.ranker
        weights = ranker.field_weights(self.snapshot) if isinstance(ranker, TfIdfFields) else {}
        scores = dict.fromkeys(weights, 0.0)
        for leaf in self.explain(doc_num).leaves():
            if field := leaf.details.get("field"):
                scores[field] = scores.get(field, 0.0) + leaf.value / weights.get(field, 1.0)
        return scores
