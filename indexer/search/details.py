"""Work out what a search's results tell only when they are asked."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from indexer.engine.collectors import Facet
from indexer.engine.explain import explain_clauses
from indexer.engine.heads import Heads
from indexer.engine.passages import passages_in
from indexer.engine.reader import HitReader
from indexer.engine.snippets import Snippets
from indexer.errors import OptionError
from indexer.index.columns import show_date, show_number
from indexer.query import tree
from indexer.rank.stage import Candidates
from indexer.results.details import shown
from indexer.results.explanation import Explanation
from indexer.results.passage import Passage
from indexer.results.snippets import Snippet
from indexer.schema import ORDERED_KINDS, Document
from indexer.search.plan import Plan
from indexer.storage.arrays import Ints

PAGE = 10  # hits


class SearchDetails:
    """The `Details` of one search. They keep its snapshot, whatever is committed later."""

    candidates: Candidates | None = None  # as the ranker's stages left them
    doc_nums: Ints | None = None  # of the hits, once they are known
    _heads: Heads | None = None
    _reader: HitReader | None = None
    _snippets: Snippets | None = None
    _pages: dict[int, list[int]] | None = None

    def __init__(self, plan: Plan, total: int | None) -> None:
        self._plan, self._engine, self._total = plan, plan.engine, total

    def heads(self) -> Heads:
        if self._heads is None:
            self._heads = Heads(self._engine.snapshot)
        return self._heads

    def reader(self) -> HitReader:
        if self._reader is None:
            meant = self._plan.interpretation
            self._reader = HitReader(self._engine, meant.query, meant.program, self.heads())
        return self._reader

    def snippets(self) -> Snippets:
        if self._snippets is None:
            self._snippets = Snippets(self.reader())
        return self._snippets

    def _page_of(self, doc_num: int) -> list[int]:
        """The hits to read with this one: whoever wants one of a page mostly wants them all."""
        if self.doc_nums is None:
            return [doc_num]
        if self._pages is None:
            ranked = self.doc_nums.tolist()
            pages = [ranked[at : at + PAGE] for at in range(0, len(ranked), PAGE)]
            self._pages = {each: page for page in pages for each in page}
        return self._pages.get(doc_num) or [doc_num]

    def total(self) -> int:
        if self._total is None:
            self._total = self._engine.collect(self._plan.interpretation.program)
        return self._total

    def understood(self) -> str:
        return tree.describe(self._plan.interpretation.typed)

    def excluded(self) -> list[str]:
        nodes = tree.walk(self._plan.interpretation.typed)
        return [tree.describe(node.part) for node in nodes if type(node) is tree.Not]

    def ordered_fields(self) -> list[str]:
        return [field for field, kind in self._engine.fields().items() if kind in ORDERED_KINDS]

    def range_of(self, field: str) -> tuple[Any, Any] | None:
        columns = self._engine.columns
        field = columns.resolve(field, "find the range of")
        if columns.kinds[field] == "label":
            raise OptionError(f"{field} holds labels, and only numbers and dates have a range.")
        self._engine.collect(
            self._plan.interpretation.program, facet := Facet(columns.values(field))
        )
        show = show_date if columns.kinds[field] == "date" else show_number
        return (show(ends[0]), show(ends[1])) if (ends := facet.extremes()) else None

    def doc_id(self, doc_num: int) -> str:
        return self._engine.snapshot.doc_id(doc_num)

    def head(self, doc_num: int) -> Document:
        if doc_num not in (heads := self._heads or self.heads()):
            heads.read(self._page_of(doc_num))
        return heads[doc_num]

    def document(self, doc_num: int) -> Document:
        return shown(self._engine.snapshot.document(doc_num))

    def snippet(self, doc_num: int) -> Snippet:
        if doc_num not in (snippets := self._snippets or self.snippets()):
            snippets.read(self._page_of(doc_num))
        return snippets[doc_num]

    def passages(self, doc_num: int) -> list[Passage]:
        """The best of each section that matches."""
        best: dict[int, Passage] = {}
        for passage in self.all_passages(doc_num):
            if passage.score:
                best.setdefault(passage.section_start, passage)
        return list(best.values())

    def all_passages(self, doc_num: int) -> Iterator[Passage]:
        return passages_in(self._engine.snapshot, self.reader(), doc_num)

    def title_highlights(self, doc_num: int) -> list[tuple[int, int]]:
        title = self.head(doc_num).get("title") or ""
        return self.reader().occurrences.marks_in(doc_num, "title", title)

    def explain(self, doc_num: int) -> Explanation:
        name = f"{self._plan.ranker.ranker.name} score of {self.doc_id(doc_num)}"
        if not len(self._engine.matching(self._plan.interpretation.program, np.array([doc_num]))):
            return Explanation(f"{name}, which does not match", 0.0)
        gains = self.candidates.explain(doc_num) if self.candidates else []
        return Explanation.total(
            name, explain_clauses(self._plan.interpretation.program, doc_num) + gains
        )

    def field_scores(self, doc_num: int) -> dict[str, float]:
        scales = self._plan.ranker.ranker.field_scales(self._engine.snapshot)
        scores = dict.fromkeys(scales, 0.0)
        for leaf in self.explain(doc_num).leaves():
            if field := leaf.details.get("field"):
                scores[field] = scores.get(field, 0.0) + leaf.value / (scales.get(field) or 1.0)
        return scores
