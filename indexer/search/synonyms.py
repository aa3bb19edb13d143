"""Other ways to say a query's words, from groups of equivalents or from WordNet."""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from indexer.analysis import is_stop
from indexer.analysis.stemmers import require_wordnet
from indexer.analysis.stopwords import FUNCTION_WORDS
from indexer.errors import OptionError
from indexer.index.snapshot import Snapshot
from indexer.memo import Memo

WORDNET = "wordnet"
SYNONYM_WEIGHT = 0.7
WORDNET_SENSES = 2  # Later senses are rare, and their synonyms mislead.

Terms = tuple[str, ...]
Source = str | os.PathLike[str] | Iterable[Iterable[str]]

_COMMENT = re.compile(r"^\s*#.*|\s#\s.*")  # C# is a word.
_SEPARATOR = re.compile("[,;\t，、]")
_wordnet_lock = threading.Lock()  # NLTK seeks in files that all threads share.


def read_synonyms(source: Source) -> list[list[str]] | str:
    """What the index records. A file has a group on each line, with commas between."""
    if isinstance(source, str) and source == WORDNET:
        require_wordnet()
        return WORDNET
    if isinstance(source, str | os.PathLike):
        from indexer.ingest import read_text

        lines = read_text(Path(source).expanduser()).splitlines()
        source = [_SEPARATOR.split(_COMMENT.sub("", line)) for line in lines]
    groups = map(_group, source if isinstance(source, Iterable) else [source])
    return [group for group in groups if group]


def _group(given: object) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        words = [word for each in given if (word := str(each).strip().strip('" '))]
        if len(words) != 1 and not any("=>" in word for word in words):
            return words
    raise OptionError(
        f"{given!r} is not a group of synonyms. List two or more words or phrases that "
        "mean the same, in a file with commas between them: car, automobile"
    )


class Synonyms:
    def __init__(self, snapshot: Snapshot, recorded: list[list[str]] | str | None = None) -> None:
        self._snapshot = snapshot
        self._wordnet = recorded == WORDNET
        self._from_wordnet = Memo(self._look_up)
        self._groups: dict[Terms, list[Terms]] = defaultdict(list)
        for group in recorded if isinstance(recorded, list) else ():
            members = list(map(self._terms, group))
            for member in members:
                self._groups[member] += members
        self.longest = max(map(len, self._groups), default=int(self._wordnet))

    def _terms(self, text: str) -> Terms:
        return tuple(t.term for t in self._snapshot.analyzer.tokens(text) if not t.whole)

    def of(self, terms: Terms, typed: str = "") -> list[tuple[Terms, float]]:
        """Each synonym and its boost, which keeps a rare synonym from outweighing the word."""
        found = self._from_wordnet[typed] if self._wordnet and typed else self._groups.get(terms)
        if not found:
            return []
        own = self._rarity(terms)
        return [
            (synonym, SYNONYM_WEIGHT * min(1.0, (own or rarity) / rarity))
            for synonym in dict.fromkeys(found)
            if synonym != terms and (rarity := self._rarity(synonym))
        ]

    def _look_up(self, word: str) -> list[Terms]:
        from nltk.corpus import wordnet

        term = self._snapshot.analyzer.term_of[word]
        if is_stop(term) or word in FUNCTION_WORDS:
            return []  # To WordNet, "he" is helium.
        with _wordnet_lock:
            require_wordnet()
            senses = wordnet.synsets(word)[:WORDNET_SENSES]
        found = (self._terms(name.replace("_", " ")) for s in senses for name in s.lemma_names())
        return [terms for terms in found if term not in terms]  # "car" finds "railway car" as it is

    def _rarity(self, terms: Terms) -> float:
        return sum(self._snapshot.idfs[term] for term in terms if not is_stop(term))
