"""All that searches of one snapshot share. Any number of threads may use it."""

from functools import cached_property

from indexer.analysis import Token
from indexer.index.snapshot import Snapshot
from indexer.memo import Memo
from indexer.scoring import Ranker, make_ranker
from indexer.search.matching import Matcher
from indexer.search.scorer import Scorer
from indexer.search.sizes import SizeTable
from indexer.search.spelling import Speller
from indexer.search.suggest import Suggester
from indexer.search.synonyms import Synonyms
from indexer.storage.arrays import Array


class Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.matcher = Matcher(snapshot)
        self.sizes = SizeTable(self.matcher)
        self.synonyms = Synonyms(snapshot)
        self.speller = Speller(self.matcher, self._is_word)
        self.allows_short_path = not self.synonyms.longest
        self._scratch: list[tuple[Array, Array]] = []
        # By ranker or its name; None is the index's default.
        self.scorers: Memo[str | Ranker | None, Scorer] = Memo(self._scorer, 32)

    def _scorer(self, ranker: str | Ranker | None) -> Scorer:
        chosen = self.snapshot.commit.settings.ranker or "auto" if ranker is None else ranker
        return Scorer(make_ranker(chosen), self.matcher, self.sizes, self._scratch)

    def _is_word(self, token: Token) -> bool:
        return bool(self.synonyms.of((token.term,), token.folded))

    @cached_property
    def suggester(self) -> Suggester:
        return Suggester(self.matcher)
