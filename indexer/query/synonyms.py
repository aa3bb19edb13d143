"""Other ways to say a query's words, from groups of equivalents or from WordNet."""

import os
import re
import string
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from indexer.analysis import fold, is_stop
from indexer.analysis.stemmers import require_wordnet
from indexer.analysis.stopwords import FUNCTION_WORDS
from indexer.errors import OptionError
from indexer.query.collection import Lookups
from indexer.query.tree import Bare, Either, Phrase, Query, Word, rewrite
from indexer.scoring.bm25 import idf

WORDNET = "wordnet"
SYNONYM_WEIGHT = 0.7
WORDNET_SENSES = 2  # Later senses are rare, and their synonyms mislead.

Terms = tuple[str, ...]
SynonymSource = str | os.PathLike[str] | Iterable[Iterable[str]]

_COMMENT = re.compile(r"^\s*#.*|\s#\s.*")  # C# is a word.
_SEPARATOR = re.compile("[,;\t，、]")
_wordnet_lock = threading.Lock()  # NLTK seeks in files that all threads share.


def read_synonyms(source: SynonymSource) -> list[list[str]] | str:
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
    def __init__(self, collection: Lookups, recorded: list[list[str]] | str) -> None:
        self._collection, self._analyzer = collection, collection.analyzer
        self._wordnet = recorded == WORDNET
        self._groups: dict[Terms, dict[Terms, str]] = defaultdict(dict)
        for group in recorded if isinstance(recorded, list) else ():
            members = {self._terms(text): text for text in group}
            for terms in members:
                self._groups[terms] |= members
        self._longest = max(map(len, self._groups), default=1)
        self._first_terms = {term for terms in self._groups for term in terms[:1]}

    def expand(self, query: Query) -> Query:
        """Offer each word, and each run of bare words, in its other forms. Phrases stay."""
        return rewrite(query, self._expand)

    def touches(self, terms: Iterable[str]) -> bool:
        """Whether a query of these terms may have synonyms."""
        return self._wordnet or not self._first_terms.isdisjoint(terms)

    def knows(self, word: str) -> bool:
        return bool(self._alternatives(word, None))

    def _expand(self, node: Query) -> Query:
        if isinstance(node, Word) and self._is_searched(node.field):
            others = self._alternatives(node.text, node.field)
            return Either((node, *others)) if others else node
        if isinstance(node, Bare) and self._longest > 1:
            return Bare(tuple(self._runs(node.parts)))
        return node

    def _is_searched(self, field: str | None) -> bool:
        return field is None or self._collection.fields().get(field) == "prose"

    def _runs(self, parts: tuple[Query, ...]) -> Iterator[Query]:
        """From left to right, the longest run that has a synonym."""
        typed = [part.parts[0] if isinstance(part, Either) else part for part in parts]
        at = 0
        while at < len(parts):
            run = takewhile(lambda part: isinstance(part, Word), typed[at : at + self._longest])
            words = [word.text for word in run if isinstance(word, Word)]
            while len(words) > 1 and not (others := self._alternatives(" ".join(words), None)):
                words.pop()
            size = max(len(words), 1)
            yield Either((Bare(parts[at : at + size]), *others)) if size > 1 else parts[at]
            at += size

    def _terms(self, text: str) -> Terms:
        return tuple(self._analyzer.part_terms(text))

    def _alternatives(self, text: str, field: str | None) -> list[Query]:
        """Each has a boost that keeps a rare synonym from outweighing the word."""
        own = self._terms(text)
        found = self._from_wordnet(text, own) if self._wordnet else self._groups.get(own)
        if not found:
            return []
        own_rarity, alternatives = self._rarity(own), list[Query]()
        for terms, synonym in found.items():
            if terms != own and (rarity := self._rarity(terms)):
                boost = SYNONYM_WEIGHT * min(1.0, (own_rarity or rarity) / rarity)
                alternatives.append(
                    Phrase(synonym, 0, field, boost) if terms[1:] else Word(synonym, field, boost)
                )
        return alternatives

    def _from_wordnet(self, text: str, own: Terms) -> dict[Terms, str]:
        from nltk.corpus import wordnet

        word = fold(text).strip(string.punctuation)
        if len(own) != 1 or is_stop(own[0]) or word in FUNCTION_WORDS:
            return {}  # To WordNet, "he" is helium.
        with _wordnet_lock:
            require_wordnet()
            senses = wordnet.synsets(word)[:WORDNET_SENSES]
        names = (name.replace("_", " ") for sense in senses for name in sense.lemma_names())
        found = {self._terms(name): name for name in names}
        # "car" finds "railway car" as it is.
        return {terms: name for terms, name in found.items() if own[0] not in terms}

    def _rarity(self, terms: Terms) -> float:
        doc_freqs = self._collection.doc_freqs([term for term in terms if not is_stop(term)])
        return sum(idf(self._collection.num_docs, doc_freq) for doc_freq in doc_freqs)
