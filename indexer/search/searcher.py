"""All that searches of one snapshot share. Any number of threads may use it."""

from dataclasses import dataclass
from functools import cached_property

from indexer.analysis import Token
from indexer.index.snapshot import Snapshot
from indexer.memo import Memo
from indexer.scoring import Auto, Ranker, make_ranker
from indexer.search.fusion import Meaning
from indexer.search.matching import Matcher
from indexer.search.rescoring import WINDOW, Rescorer
from indexer.search.scorer import Scorer
from indexer.search.short_path import ShortPath
from indexer.search.sizes import SizeTable
from indexer.search.spelling import Speller
from indexer.search.suggest import Suggester
from indexer.search.synonyms import Synonyms
from indexer.search.traversal import Traversal


@dataclass(frozen=True, slots=True)
class Stages:
    """What one ranker does to a query."""

    searcher: "Searcher"
    scorer: Scorer
    num_docs: int
    short_path: ShortPath | None
    least_depth: int = 0  # of the first stage
    rescorer: Rescorer | None = None
    meaning: float = 0  # the weight of nearness in meaning


class Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.matcher = Matcher(snapshot)
        self.sizes = SizeTable(self.matcher)
        self.synonyms = Synonyms(snapshot, snapshot.commit.settings.synonyms)
        self.speller = Speller(self.matcher, self._is_word)
        # By ranker or its name; None is the index's default.
        self.stages: Memo[str | Ranker | None, Stages] = Memo(self._stages, 32)

    def _stages(self, ranker: str | Ranker | None) -> Stages:
        chosen = self.snapshot.commit.settings.ranker or "auto" if ranker is None else ranker
        scorer = Scorer(make_ranker(chosen), self.matcher, self._traversal)
        num_docs = self.snapshot.num_docs
        short = ShortPath(scorer) if scorer.ranker.additive and not self.synonyms.longest else None
        if not isinstance(auto := scorer.ranker, Auto):
            return Stages(self, scorer, num_docs, short)
        rescorer = Rescorer(self._traversal, auto)
        meaning = auto.meaning if self.snapshot.commit.settings.model else 0
        return Stages(self, scorer, num_docs, None if meaning else short, WINDOW, rescorer, meaning)

    @cached_property
    def _traversal(self) -> Traversal:
        return Traversal(self.snapshot, self.sizes)

    @cached_property
    def meaning(self) -> Meaning | None:
        model = self.snapshot.commit.settings.model
        return Meaning(self.snapshot, model) if model else None

    def _is_word(self, token: Token) -> bool:
        known = self.meaning is not None and self.meaning.encoder.knows(token.folded)
        return known or bool(self.synonyms.of((token.term,), token.folded))

    @cached_property
    def suggester(self) -> Suggester:
        return Suggester(self.matcher)
