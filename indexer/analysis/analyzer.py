"""Turn the words of a text into terms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from indexer.analysis.folding import fold, spelling
from indexer.analysis.stemmers import stemmer
from indexer.analysis.stopwords import ENGLISH_ANALYZERS, stop_list
from indexer.analysis.tokenizer import Form, is_plain, words

STOP_MARK = "("


def stop_term(word: str) -> str:
    """A stop word is indexed in brackets, so that it never meets a stem: "wills" is not "will"."""
    return f"({word})"


def is_stop(term: str) -> bool:
    return term[:1] == STOP_MARK


@dataclass(slots=True)
class Token:
    """One term of a text, with each step that led to it."""

    text: str
    folded: str  # the form that was stemmed; a whole form may keep its accents
    term: str
    position: int
    width: int  # in positions
    start: int
    end: int
    whole: bool  # a whole form, laid over its parts

    @property
    def stop(self) -> bool:
        return is_stop(self.term)


class Analyzer:
    """Tokenize, fold, set stop words apart, and stem.

    `stop_words` is True for the language's usual list, False for none, or the words to use.
    """

    def __init__(self, name: str = "english", stop_words: bool | Iterable[str] = True) -> None:
        self.name = name
        self._stem = stemmer(name)
        self.stop_words = stop_list(name, stop_words)
        self._folded_stop_words = frozenset(map(fold, self.stop_words))
        # The steps of one search ask for the same few words, again and again.
        self.term_of = lru_cache(64)(self.make_term)

    def make_term(self, form: str) -> str:
        """Only plain words are stemmed: `os.stats` stays as it is."""
        if form in self._folded_stop_words:
            return stop_term(form)
        return (self._stem(form) or form) if form.isalpha() or _has_marks_only(form) else form

    def forms(self, text: str) -> Iterator[tuple[list[Form], list[Form]]]:
        """The tokenizer's words, each with the spellings that this language needs as well."""
        if self.name in ENGLISH_ANALYZERS or text.isascii():
            return words(text)
        return (
            (parts, wholes + list(self._spellings(text, parts, wholes)))
            for parts, wholes in words(text)
        )

    def _spellings(self, text: str, parts: list[Form], wholes: list[Form]) -> Iterator[Form]:
        """A whole form for each part whose accents give it another term.

        A stemmer knows some endings only by their accents. So "köyler" has the term of its
        spelling, "koy", which its inflections share, over the term of its folded form, "koyler",
        which it shares with the word typed without accents.
        """
        taken = {position for _, position, width, _, _ in wholes if width == 1}
        for form, position, width, start, end in parts:
            written = text[start:end]
            if position in taken or written.lower() == form or not form.isalpha():
                continue
            spelt = spelling(written)
            if fold(spelt) == form and self._differs(spelt, form):
                yield spelt, position, width, start, end

    def _differs(self, spelt: str, folded: str) -> bool:
        if folded in self._folded_stop_words:
            # Swedish "år" is not "är". A list without any accents stands for all spellings.
            has_accents = self.stop_words != self._folded_stop_words
            return has_accents and spelt != folded and spelt not in self.stop_words
        return self.term_of(spelt) != self.term_of(folded)

    def words(self, text: str) -> list[tuple[list[Token], list[Token]]]:
        """Each word's parts and whole forms."""

        def tokens(forms: list[Form], whole: bool) -> list[Token]:
            return [
                Token(text[start:end], form, self.term_of(form), at, width, start, end, whole)
                for form, at, width, start, end in forms
            ]

        return [(tokens(parts, False), tokens(wholes, True)) for parts, wholes in self.forms(text)]

    def tokens(self, text: str) -> list[Token]:
        return [token for parts, wholes in self.words(text) for token in (*wholes, *parts)]

    def terms(self, text: str) -> list[str]:
        """The terms in a document's vector: all but the stop words."""
        return [term for term in self.all_terms(text) if not is_stop(term)]

    def all_terms(self, text: str) -> list[str]:
        """Of its parts and its whole forms, stop words included."""
        if is_plain(text):
            return [self.make_term(text.lower())]
        return [self.term_of(f[0]) for parts, wholes in self.forms(text) for f in wholes + parts]

    def part_terms(self, text: str) -> list[str]:
        """A term for each position, as a phrase has them."""
        if is_plain(text.replace(" ", "")):
            return list(map(self.term_of, text.lower().split()))
        return [self.term_of(form) for parts, _ in words(text) for form, *_ in parts]

    def settings(self) -> dict[str, Any]:
        """What an index records, and `Analyzer(**settings)` takes."""
        return {"name": self.name, "stop_words": sorted(self.stop_words)}

    def __repr__(self) -> str:
        return f"Analyzer({self.name!r}, {len(self.stop_words)} stop words)"


def _has_marks_only(form: str) -> bool:
    """The vowel signs of Indic scripts are not letters to Python, but their words are stemmed."""
    if form.isascii() or not form[0].isalpha():
        return False
    return not any(char.isascii() and not char.isalpha() for char in form)
