"""Other ways to say a query's words, from groups of equivalents or from WordNet."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from indexer.analysis import is_stop
from indexer.analysis.stemmers import require_wordnet
from indexer.errors import OptionError
from indexer.index.snapshot import Snapshot

WORDNET = "wordnet"
SYNONYM_WEIGHT = 0.7
WORDNET_SENSES = 2  # Later senses are rare, and their synonyms mislead.

Terms = tuple[str, ...]
Source = str | Path | Iterable[Iterable[str]]


def read_synonyms(source: Source) -> list[list[str]] | str:
    """What the index records. A file has a group on each line, with commas between."""
    if source == WORDNET:
        require_wordnet()
        return WORDNET
    if isinstance(source, str | Path):
        from indexer.ingest import read_text

        lines = [line for line in read_text(Path(source)).splitlines() if line.lstrip()[:1] != "#"]
        source = [line.replace("\t", ",").replace(";", ",").split(",") for line in lines]
    groups = []
    for group in source:
        words = [] if isinstance(group, str) else [w for word in group if (w := word.strip(' "'))]
        if isinstance(group, str) or len(words) == 1 or any("=>" in word for word in words):
            raise OptionError(
                f"{group!r} is not a group of synonyms. List two or more words or phrases that "
                "mean the same, in a file with commas between them: car, automobile"
            )
        groups.append(words)
    return [group for group in groups if group]


class Synonyms:
    def __init__(self, snapshot: Snapshot | None) -> None:
        self._snapshot = snapshot
        recorded = snapshot.commit.settings.synonyms if snapshot else None
        self._wordnet = recorded == WORDNET
        self._groups: dict[Terms, list[Terms]] = defaultdict(list)
        for group in recorded if isinstance(recorded, list) else ():
            members = list(map(self._terms, group))
            for member in members:
                self._groups[member] += members
        self.longest = max(map(len, self._groups), default=int(self._wordnet))

    def _terms(self, text: str) -> Terms:
        assert self._snapshot
        return tuple(t.term for t in self._snapshot.analyzer.tokens(text) if not t.whole)

    def of(self, terms: Terms, typed: str = "") -> list[tuple[Terms, float]]:
        """Each synonym and its boost, which keeps a rare synonym from outweighing the word."""
        found = self._from_wordnet(typed) if self._wordnet and typed else self._groups.get(terms)
        if not found:
            return []
        own = self._rarity(terms)
        return [
            (synonym, SYNONYM_WEIGHT * min(1.0, (own or rarity) / rarity))
            for synonym in dict.fromkeys(found)
            if synonym != terms and (rarity := self._rarity(synonym))
        ]

    def _from_wordnet(self, word: str) -> list[Terms]:
        from nltk.corpus import wordnet

        require_wordnet()
        senses = wordnet.synsets(word)[:WORDNET_SENSES]
        return [self._terms(name.replace("_", " ")) for s in senses for name in s.lemma_names()]

    def _rarity(self, terms: Terms) -> float:
        snapshot = self._snapshot
        assert snapshot
        return sum(snapshot.idfs[term] for term in terms if not is_stop(term))


NO_SYNONYMS = Synonyms(None)
