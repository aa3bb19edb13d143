"""A ranker with one more stage: `BM25() >> RM3()`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from indexer.errors import OptionError
from indexer.rank.stage import Candidates, Context, Stage
from indexer.scoring.ranker import Clause, Collection, Ranker, Statistics


@dataclass(frozen=True)
class Pipeline(Ranker):
    ranker: Ranker
    stage: Stage

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", f"{self.ranker.name}+{self.stage.name}")
        for trait in "idempotent", "reads_operators", "relaxes":
            object.__setattr__(self, trait, getattr(self.ranker, trait))

    def scored_fields(self, collection: Collection) -> Sequence[str]:
        return self.ranker.scored_fields(collection)

    def clauses(self, query: Statistics) -> list[Clause]:
        return self.ranker.clauses(query)

    def field_scales(self, collection: Collection) -> Mapping[str, float]:
        return self.ranker.field_scales(collection)

    def stages(self) -> Sequence[Stage]:
        return [*self.ranker.stages(), self.stage.after(self.ranker), _CheckGains()]

    def settings(self) -> dict[str, Any]:
        """Of parameters with one name, that of the last stage."""
        own = {each.name: getattr(self.stage, each.name) for each in fields(self.stage)}
        return self.ranker.settings() | own | {"name": self.name}


class _CheckGains(Stage):
    """A loss would let the hits past the candidates overtake them on some pages and not others."""

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        for gain in candidates.gains:
            if not (np.isfinite(gain.values) & (gain.values >= 0)).all():
                raise OptionError(
                    f"The gain {gain.name!r} must be finite, and 0 or more. To lower some "
                    "candidates, raise the others, or use Rerank."
                )
        return candidates
