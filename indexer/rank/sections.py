"""Favour the document with the best single section."""

from collections.abc import Iterator

import numpy as np

from indexer.engine.engine import Engine
from indexer.engine.sections import SIGNALS
from indexer.rank.stage import Candidates, Context, Stage

MOST_NOMINEES = 50


class BestSection(Stage):
    """A long page that defines a name scores less, as a whole, than a short one that uses it."""

    def applies_to(self, engine: Engine) -> bool:
        parts = engine.snapshot.commit.parts
        return any(part.live[part.segment.sections.divided].any() for part in parts)

    def nominate(self, context: Context) -> Iterator[int]:
        """Documents with a section that is called what was typed, unless that is a common name."""
        for wording in context.reader.wordings:
            named = context.engine.snapshot.with_section(wording.text)
            yield from named.tolist() if len(named) <= MOST_NOMINEES else ()

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        doc_nums, reader = candidates.doc_nums, context.reader
        gains = np.zeros((len(doc_nums), len(SIGNALS)))
        for number, leaf in enumerate(context.engine.snapshot.leaves):
            rows = doc_nums - leaf.base
            if len(own := np.flatnonzero((rows >= 0) & (rows < leaf.view.num_rows))):
                scored = reader.score_sections(number, rows[own])
                best = scored.best()
                gains[own] = scored.signals[best]
                sections = zip(doc_nums[own].tolist(), scored.sections[best].tolist(), strict=True)
                reader.best_sections.update(sections)
        return candidates.plus("best section", self.weight * gains, SIGNALS)
