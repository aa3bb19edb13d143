"""A query's words in order, to judge by the documents what else would fit among them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

from indexer.analysis import fold, is_stop
from indexer.analysis.tokenizer import is_plain, is_unspaced
from indexer.query.collection import Lookups
from indexer.query.tree import And, Query, Term, Word, walk

# What speaks for a word in some place, in the units of ln(count).
NAME_EVIDENCE = 10.0  # With it, the query is a title or a heading.
PHRASE_EVIDENCE = 6.0  # Some document has it beside its neighbour.
SHARED_EVIDENCE = 3.0  # Some document has it with the query's rarest other word.

SELDOM = 2  # Words that at most so many documents have side by side may be there by chance.

LONGEST = 12  # words; a longer query is a text, and says enough without such help


@dataclass(slots=True)
class TypedWord:
    word: Word
    form: str  # folded, without punctuation around it; empty unless it is one word or compound
    term: str
    doc_freq: int = 0
    is_content: bool = field(init=False)

    def __post_init__(self) -> None:
        self.is_content = bool(self.form) and not is_stop(self.term)


class Sentence:
    """The words that are searched for in prose; not phrases, exclusions or labels."""

    def __init__(self, query: Query, collection: Lookups) -> None:
        self.collection = collection
        self.words = [
            self._read(node)
            for node in walk(query)
            if isinstance(node, Word)
            and (node.field is None or collection.fields().get(node.field) == "prose")
        ]
        terms = [typed.term for typed in self.words]
        for typed, doc_freq in zip(self.words, collection.doc_freqs(terms), strict=True):
            typed.doc_freq = doc_freq

    def _read(self, word: Word) -> TypedWord:
        analyzer = self.collection.analyzer
        if is_plain(word.text):
            return TypedWord(word, form := word.text.lower(), analyzer.term_of(form))
        found = analyzer.words(word.text)
        if len(found) != 1 or is_unspaced(found[0][0][0].text):
            return TypedWord(word, "", "")
        parts, wholes = found[0]
        token = wholes[0] if wholes and fold(wholes[0].folded) == wholes[0].folded else parts[0]
        return TypedWord(word, token.folded, token.term)

    def replace(self, at: int, text: str) -> None:
        self.words[at] = typed = self._read(self.words[at].word._replace(text=text))
        [typed.doc_freq] = self.collection.doc_freqs([typed.term])

    def _side(self, at: int, step: int) -> list[str]:
        """The words on one side, up to the nearest that is no stop word if the index has that."""
        side = []
        while 0 <= (at := at + step) < len(self.words) <= LONGEST and self.words[at].form:
            side.append(self.words[at].word.text)
            if self.words[at].is_content:
                return side[::step] if self.words[at].doc_freq else []
        return []

    def has_neighbours(self, at: int) -> bool:
        return bool(self._side(at, -1) or self._side(at, 1))

    def phrase_counts(self, at: int, candidates: Sequence[str]) -> list[int]:
        """How many documents have each candidate beside the words before this place, plus how
        many have it beside those after."""
        counts = [0] * len(candidates)
        before, after = " ".join(self._side(at, -1)), " ".join(self._side(at, 1))
        for start, end in (before, ""), ("", after):
            if candidates and (start or end):
                found = self.collection.phrase_counts([f"{start} {c} {end}" for c in candidates])
                counts = list(map(sum, zip(counts, found, strict=True)))
        return counts

    def making_names(self, at: int, candidates: Sequence[str]) -> list[str]:
        """Those with which, in this place, the query is a title or what a section is called."""
        texts = [typed.word.text for typed in self.words]
        before, after = "".join(texts[:at]), "".join(texts[at + 1 :])
        named = self.collection.are_names([before + candidate + after for candidate in candidates])
        return list(compress(candidates, named))

    def evidence(self, at: int, candidates: Sequence[str], least: float = 0.0) -> list[float]:
        """How well each candidate fits in this place. At least PHRASE_EVIDENCE is a good fit, and
        one under `least` may be given as 0."""
        if len(self.words) > LONGEST:
            return [0.0] * len(candidates)
        names = self.making_names(at, candidates) if len(self.words) > 1 else []
        found = [
            NAME_EVIDENCE * (candidate in names)
            + (PHRASE_EVIDENCE + min(math.log(count), 3.9) if count else 0.0)
            for candidate, count in zip(candidates, self.phrase_counts(at, candidates), strict=True)
        ]
        others = [t for n, t in enumerate(self.words) if n != at and t.is_content and t.doc_freq]
        if any(found) or not others or len(candidates) < 2 or least >= SHARED_EVIDENCE:
            return found
        rarest = Term(min(others, key=lambda typed: typed.doc_freq).term)
        shared = (self.collection.count(And((rarest, Word(each)))) for each in candidates)
        return [SHARED_EVIDENCE * count / (count + 1) for count in shared]
