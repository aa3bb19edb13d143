"""Correct misspelt words from the index's own vocabulary."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import groupby

from indexer.analysis import Token, dictionary, is_stop
from indexer.analysis.stopwords import FUNCTION_WORDS
from indexer.analysis.tokenizer import is_unspaced
from indexer.query.collection import Collection
from indexer.query.lexer import Lexer
from indexer.query.tree import Phrase, Word

SHORTEST, LONGEST = 3, 40
TWO_EDITS_FROM = 6  # letters, if the slip is of a common kind
ANY_TWO_EDITS_FROM = 8

# A word in at most RARE documents is suspect if one slip away from a word that is common.
RARE, COMMON_RATIO = 2, 200

# A candidate scores ln(count) less the cost of the mistake, in the same units.
EDIT_COST = 7.0
DISCOUNTS = {"doubling": 4.0, "swap": 3.5, "vowels": 2.5, "omission": 2.0, "first letter": 2.0}

_DIGITS = re.compile(r"\d")
_NAME_AND_NUMBER = re.compile("([a-z]{2,})([0-9]+)|([0-9]+)([a-z]{2,})")  # iphone15, 10kg
_VOWELS = re.compile("[aeiouy]")


class Speller:
    """A word that the dictionary has, or that `is_word` vouches for, is left alone."""

    def __init__(self, collection: Collection, is_word: Callable[[Token], bool]) -> None:
        self._collection, self._analyzer, self._is_word = collection, collection.analyzer, is_word

    def correct(self, query: str, syntax: bool) -> str | None:
        """The query with its words put right, or None if there is nothing to change.

        Phrases, prefixes, excluded words, numbers and labels are left alone.
        """
        respelt = {word: self._respell(word) for word in set(query.split())}
        if not any(respelt.values()):
            return None
        corrected = query
        for start, end, bare in reversed(list(self._words(query, syntax))):
            if (better := self._respell(query[start:end])) and (bare or " " not in better):
                corrected = corrected[:start] + better + corrected[end:]
            elif better and not _keeps(better, query[start:end]):
                corrected = f'{corrected[:start]}"{better}"{corrected[end:]}'
        return None if corrected == query else corrected

    def _words(self, query: str, syntax: bool) -> Iterator[tuple[int, int, bool]]:
        """Where each word that may be changed lies, and whether it can be replaced by two."""
        if not syntax:
            yield from ((*word.span(), True) for word in re.finditer(r"\S+", query))
            return
        lexemes = Lexer(query, self._collection.fields).lexemes()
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
                and (not node.field or self._collection.fields()[node.field] == "prose")
            ):
                yield lexeme.start, lexeme.end, bare
            before = lexeme.kind

    def _doc_freq(self, word: str) -> int:
        return self._collection.doc_freqs([self._analyzer.term_of(word)])[0]

    def _mistakes(self, text: str) -> Iterator[tuple[Token, str]]:
        """Each misspelt token with its correction. A name such as os.path is tried whole first."""
        for parts, wholes in self._analyzer.words(text):
            if is_unspaced(parts[0].text) or (wholes and self._doc_freq(wholes[0].folded)):
                continue
            if wholes and not wholes[0].folded.isalnum() and (better := self._better(wholes[0])):
                yield wholes[0], better
            else:
                yield from ((part, better) for part in parts if (better := self._better(part)))

    def _better(self, token: Token) -> str | None:
        word = token.folded
        if token.stop or word in FUNCTION_WORDS:
            return None
        if not _could_be_misspelt(word) and not _NAME_AND_NUMBER.fullmatch(word):
            return None
        if not (self._is_rare(word) or self._only_its_stem_occurs(word)):
            return None
        if self._is_word(token) or not (better := self._correction(word)):
            return None
        # Asked last, so that the dictionary is loaded only when there is something to change.
        known = (dictionary.is_word(self._analyzer.name, w) for w in {word, token.text.lower()})
        return None if any(known) else better

    def _is_rare(self, word: str) -> bool:
        doc_freq = self._doc_freq(word)
        return doc_freq <= RARE and doc_freq * COMMON_RATIO <= self._collection.num_docs

    def _only_its_stem_occurs(self, word: str) -> bool:
        inflected = len(word) >= TWO_EDITS_FROM and self._analyzer.term_of(word) != word
        return inflected and not self._collection.lexicon.count(word)

    def _respell(self, text: str) -> str | None:
        respelt, all_occur, term_of = text, True, self._analyzer.term_of
        for token, better in reversed(list(self._mistakes(text))):
            end = token.end - 2 if token.text[-2:] in ("'s", "’s") else token.end
            respelt = respelt[: token.start] + better + respelt[end:]
            occurs = self._doc_freq(token.folded) > 0
            all_occur &= occurs and term_of(token.folded) != term_of(better)
        if respelt == text:
            return None
        # A rare word may be right after all, so it is searched for beside its correction.
        return f"{respelt} {text}" if all_occur else respelt

    def _correction(self, word: str) -> str | None:
        vocabulary, doc_freq = self._collection.lexicon, self._doc_freq(word)
        if doc_freq and len(word) < TWO_EDITS_FROM:
            return None
        reach = 2 if not doc_freq and len(word) >= TWO_EDITS_FROM and word.isalpha() else 1
        ranked = [] if doc_freq else list(self._splits(word))
        near = vocabulary.neighbours(word, reach) if _could_be_misspelt(word) else {}
        for candidate, edits in near.items():
            slips = _slips(word, candidate)
            if self._is_credible(word, candidate, edits, slips):
                cost = edits * EDIT_COST - sum(DISCOUNTS[slip] for slip in slips)
                ranked.append((math.log(vocabulary.count(candidate)) - cost, candidate))
        live = (
            best for _, best in sorted(ranked, reverse=True) if " " in best or self._doc_freq(best)
        )
        return next(live, None)

    def _is_credible(self, word: str, candidate: str, edits: int, slips: set[str]) -> bool:
        if _DIGITS.findall(word) != _DIGITS.findall(candidate):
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

    def _splits(self, word: str) -> Iterator[tuple[float, str]]:
        """Two words run together, if some document has them side by side."""
        count, term_of = self._collection.lexicon.count, self._analyzer.term_of
        if joined := _NAME_AND_NUMBER.fullmatch(word):
            cuts = [tuple(filter(None, joined.groups()))]
        else:
            cuts = [
                halves
                for halves in ((word[:at], word[at:]) for at in range(1, len(word) - 1))
                if all(count(half) and (len(half) > 2 or is_stop(term_of(half))) for half in halves)
            ]
        for first, second in cuts:
            if found := self._collection.count(Phrase(f"{first} {second}")):
                yield math.log(found) - EDIT_COST + 1, f"{first} {second}"


def _could_be_misspelt(word: str) -> bool:
    """Numbers and codes cannot: a word starts with a letter, and is at most a third digits."""
    digits = len(_DIGITS.findall(word))
    return SHORTEST <= len(word) <= LONGEST and 3 * digits <= len(word) and not word[0].isdigit()


def _slips(typed: str, meant: str) -> set[str]:
    """The ways in which this mistake is of a kind that people often make."""
    slips = {"first letter"} if typed[0] == meant[0] else set()
    if _undoubled(typed) == _undoubled(meant):
        slips.add("doubling")
    elif sorted(typed) == sorted(meant):
        slips.add("swap")
    elif _VOWELS.sub("", _undoubled(typed)) == _VOWELS.sub("", _undoubled(meant)):
        slips.add("vowels")
    letters = iter(meant)
    if all(letter in letters for letter in typed):
        slips.add("omission")
    return slips


def _undoubled(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))


def _keeps(better: str, text: str) -> bool:
    return better.endswith(f" {text}")
