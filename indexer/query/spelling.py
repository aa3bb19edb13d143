"""Correct misspelt words from the index's own words."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from indexer.analysis import Token, is_stop, word_lists
from indexer.analysis.stopwords import FUNCTION_WORDS
from indexer.analysis.tokenizer import is_unspaced
from indexer.query.collection import Lookups
from indexer.query.lexer import Lexer
from indexer.query.sentence import PHRASE_EVIDENCE, Sentence, TypedWord
from indexer.query.slips import (
    EDIT_COST,
    SHORTEST,
    common_slips,
    cost_of,
    could_be_misspelt,
    same_digits,
)
from indexer.query.tree import Word

TWO_EDITS_FROM = 6  # letters, if the slip is of a common kind
ANY_TWO_EDITS_FROM = 8

# A word in at most RARE documents is suspect if one slip away from a word that is common.
RARE, COMMON_RATIO = 2, 200

CONSIDERED = 8  # corrections of a word that are tried among its neighbours
MOST_CORRECTIONS = 30  # words in a query

_NAME_AND_NUMBER = re.compile("([a-z]{2,})([0-9]+)|([0-9]+)([a-z]{2,})")  # iphone15, 10kg


class Correction(NamedTuple):
    score: float  # ln(count), less the cost of the mistake, plus the evidence of the other words
    text: str


class Speller:
    """A word that the language's word list has, or that `is_word` vouches for, is left alone."""

    def __init__(self, sentence: Sentence, is_word: Callable[[str], bool]) -> None:
        self._sentence, self._is_word = sentence, is_word
        self._collection = collection = sentence.collection
        self._analyzer, self._surface_forms = collection.analyzer, collection.surface_forms
        self._doc_freqs = {typed.term: typed.doc_freq for typed in sentence.words}

    def correct_all(self, but: int | None) -> dict[int, str]:
        """By place. Each word is put right in the sentence too, to help with the next."""
        corrections = {}
        places = [
            at for at in range(len(self._sentence.words)) if at != but and self._is_suspect(at)
        ]
        for at in places[:MOST_CORRECTIONS]:
            if correction := self.correction(at):
                corrections[at] = correction.text
                self._sentence.replace(at, correction.text)
        return corrections

    def is_no_word(self, typed: TypedWord) -> bool:
        """Whether neither the documents, but for a stray one, nor the language have it."""
        known = word_lists.is_word(self._analyzer.name, typed.word.text.lower())
        absent = self._is_rare(typed.form) or not self._surface_forms.count(typed.form)
        return absent and not (known or self._is_word(typed.form))

    def _is_suspect(self, at: int) -> bool:
        typed = self._sentence.words[at]
        return typed.doc_freq <= RARE or self._only_its_stem_occurs(typed.form)

    def correction(self, at: int) -> Correction | None:
        text = respelt = self._sentence.words[at].word.text
        if not self._is_suspect(at) or (
            not text.isalpha() and self._sentence.making_names(at, [text])
        ):
            return None  # The text may lack a name such as dict.get, which only an anchor has.
        all_occur, term_of, score = True, self._analyzer.term_of, 0.0
        for token, (score, better) in reversed(list(self._mistakes(text, at))):  # noqa: B007
            end = token.end - 2 if token.text[-2:] in ("'s", "’s") else token.end
            respelt = respelt[: token.start] + better + respelt[end:]
            occurs = self._doc_freq(token.folded) > 0
            all_occur &= occurs and term_of(token.folded) != term_of(better)
        if respelt == text:
            return None
        # A rare word may be right after all, so it is searched for beside its correction.
        return Correction(score, f"{respelt} {text}" if all_occur else respelt)

    def _doc_freq(self, word: str) -> int:
        if (term := self._analyzer.term_of(word)) not in self._doc_freqs:
            [self._doc_freqs[term]] = self._collection.doc_freqs([term])
        return self._doc_freqs[term]

    def _mistakes(self, text: str, at: int) -> Iterator[tuple[Token, Correction]]:
        """Each misspelt token with its correction. A name such as os.path is tried whole first."""
        for parts, wholes in self._analyzer.words(text):
            if is_unspaced(parts[0].text) or (wholes and self._doc_freq(wholes[0].folded)):
                continue
            if (
                wholes
                and not wholes[0].folded.isalnum()
                and (better := self._better(wholes[0], at))
            ):
                yield wholes[0], better
            else:
                yield from ((part, better) for part in parts if (better := self._better(part, at)))

    def _better(self, token: Token, at: int) -> Correction | None:
        word = token.folded
        if token.stop or word in FUNCTION_WORDS:
            return None
        if not could_be_misspelt(word) and not _NAME_AND_NUMBER.fullmatch(word):
            return None
        if not (self._is_rare(word) or self._only_its_stem_occurs(word)) or self._is_word(word):
            return None
        if not (ranked := self._candidates(word)):
            return None
        # Asked last, so that the word list is loaded only when there is something to change.
        if any(word_lists.is_word(self._analyzer.name, w) for w in {word, token.text.lower()}):
            return None
        if word != self._sentence.words[at].form:
            return ranked[0]
        fits = self._sentence.evidence(at, [each.text for each in ranked])
        if self._doc_freq(word) and len(self._sentence.words) > 1 and max(fits) < PHRASE_EVIDENCE:
            return None  # The word may be right, and nothing beside it speaks for another.
        return max(Correction(s + fit, text) for (s, text), fit in zip(ranked, fits, strict=True))

    def _is_rare(self, word: str) -> bool:
        doc_freq = self._doc_freq(word)
        return doc_freq <= RARE and doc_freq * COMMON_RATIO <= self._collection.num_docs

    def _only_its_stem_occurs(self, word: str) -> bool:
        return (
            len(word) >= TWO_EDITS_FROM
            and not self._surface_forms.count(word)
            and self._analyzer.term_of(word) != word
        )

    def _candidates(self, word: str) -> list[Correction]:
        """The likeliest, whatever the other words are."""
        doc_freq = self._doc_freq(word)
        if doc_freq and len(word) < TWO_EDITS_FROM:
            return []
        reach = 2 if not doc_freq and len(word) >= TWO_EDITS_FROM and word.isalpha() else 1
        ranked = [] if doc_freq else list(self._splits(word))
        near = self._surface_forms.neighbours(word, reach) if could_be_misspelt(word) else {}
        terms = list(map(self._analyzer.term_of, near))
        self._doc_freqs.update(zip(terms, self._collection.doc_freqs(terms), strict=True))
        for (candidate, edits), term in zip(near.items(), terms, strict=True):
            slips = common_slips(word, candidate)
            if self._doc_freqs[term] and self._is_credible(word, candidate, edits, slips):
                score = math.log(self._surface_forms.count(candidate)) - cost_of(edits, slips)
                ranked.append(Correction(score, candidate))
        return sorted(ranked, reverse=True)[:CONSIDERED]

    def _is_credible(self, word: str, candidate: str, edits: int, slips: set[str]) -> bool:
        if not same_digits(word, candidate):
            return False
        # Short words and names have near neighbours that are other words and other names.
        if (len(word) <= SHORTEST or not word.isalpha()) and not slips & {"swap", "doubling"}:
            return False
        if not (doc_freq := self._doc_freq(word)):
            return edits == 1 or len(word) >= ANY_TWO_EDITS_FROM or bool(slips - {"first letter"})
        term_of = self._analyzer.term_of
        if self._only_its_stem_occurs(word) and term_of(word) == term_of(candidate):
            # A slip inside "occured"; one at the end would be another form of the word.
            return bool(slips - {"first letter"}) and word[-1] == candidate[-1]
        commoner = self._doc_freq(candidate) > doc_freq * COMMON_RATIO
        # Names often differ from words in a last vowel: Fortunata.
        common = slips & {"doubling", "swap"} or ("vowels" in slips and word[-1] == candidate[-1])
        return self._is_rare(word) and commoner and bool(common)

    def _splits(self, word: str) -> Iterator[Correction]:
        """Two words run together, if some document has them side by side."""
        count, term_of = self._surface_forms.count, self._analyzer.term_of
        if joined := _NAME_AND_NUMBER.fullmatch(word):
            cuts = [" ".join(filter(None, joined.groups()))]
        else:
            cuts = [
                " ".join(halves)
                for halves in ((word[:at], word[at:]) for at in range(1, len(word) - 1))
                if all(count(half) and (len(half) > 1 or is_stop(term_of(half))) for half in halves)
            ]
        for cut, found in zip(cuts, self._collection.phrase_counts(cuts), strict=True):
            if found:
                yield Correction(math.log(found) - EDIT_COST + 1, cut)


def respell(
    text: str, replacements: Mapping[str, str], collection: Lookups, syntax: bool
) -> str | None:
    """The query with other words for some, or None if none can be changed.

    Phrases, prefixes, excluded words and labels are left alone.
    """
    respelt = text
    for start, end, bare in reversed(list(_words(text, collection, syntax))):
        if (better := replacements.get(text[start:end])) and (bare or " " not in better):
            respelt = respelt[:start] + better + respelt[end:]
        elif better and not better.endswith(f" {text[start:end]}"):
            respelt = f'{respelt[:start]}"{better}"{respelt[end:]}'
    return None if respelt == text else respelt


def _words(text: str, collection: Lookups, syntax: bool) -> Iterator[tuple[int, int, bool]]:
    """Where each word that may be changed lies, and whether it can be replaced by two."""
    if not syntax:
        yield from ((*word.span(), True) for word in re.finditer(r"\S+", text))
        return
    lexemes = Lexer(text, collection.fields).lexemes()
    bare = all(isinstance(each.node, Word) and not each.node.field for each in lexemes)
    excluded: list[bool] = [False]  # for each open parenthesis
    before = ""
    for lexeme in lexemes:
        negated, node = excluded[-1] or before in ("NOT", "-"), lexeme.node
        if lexeme.kind == "(":
            excluded.append(negated)
        elif lexeme.kind == ")":
            excluded.pop()
        elif (
            isinstance(node, Word)
            and not negated
            and (not node.field or collection.fields()[node.field] == "prose")
        ):
            yield lexeme.start, lexeme.start + len(node.text), bare
        before = lexeme.kind
