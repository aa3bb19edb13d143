"""Draw queries from a corpus by seed, to match about as many documents as web queries do.

A short query starts as two to four neighbouring words of a random document, none of them among the
corpus's commonest. That would always be found, and what people ask often is not, so in most queries
one word is replaced by a word from another document.

The constants were set by the counts below, never by a timing. The web queries are the 300 of each
kind in quickwit-oss/search-benchmark-game, on this corpus; the drawn ones are those of seed 0.

                                                     web     drawn
    documents with any word: median                1,403     1,595
                             mean                  2,841     2,501
    documents with all words: none, for              44%       44%
                              mean                    19        20
    documents with the phrase: none, for             72%       67%
    phrases that hold a stop word                    13%       10%

They differ in that their words are a dictionary's: none is misspelt or missing from the corpus,
and few are names. So a search with every default has less to correct than it has on the web.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their"
    " then there these they this to was will with".split()
)
WORD = re.compile(r"[a-z]+")
LENGTHS = {2: 75, 3: 21, 4: 4}  # Words that are not stop words, and the percentage of queries.
COMMON = 0.02  # A word in more than this share of the documents is not asked for.
REPLACED = 0.7  # the share of short queries that get a word from another document
WITH_STOP_WORD = 0.15  # how often a run of words is drawn with room for one
SHORT_QUERIES, LONG_QUERIES, WARM_UP_QUERIES = 300, 200, 300
LONG_WORDS = 12

Words = list[str]


def without_stop_words(words: Words) -> Words:
    return [word for word in words if word not in STOP_WORDS]


class Queries:
    """Each query is a list of words. Only the short ones may hold stop words."""

    def __init__(self, texts: list[str], seed: int) -> None:
        self._chance = random.Random(seed)
        sample = self._chance.sample(texts, min(len(texts), 10_000))
        self._texts = [WORD.findall(text.lower()) for text in sample]
        doc_freqs = Counter(word for words in self._texts for word in set(words))
        self._askable = {
            word
            for word, doc_freq in doc_freqs.items()
            if len(word) > 2 and word not in STOP_WORDS and doc_freq <= COMMON * len(sample)
        }
        self.short = [self._short_query() for _ in range(SHORT_QUERIES)]
        self.long = list(islice(self._long_queries(), LONG_QUERIES))

    def warm_up_for(self, timed: list[Words]) -> list[Words]:
        """Queries of four words, none of which is in a timed query."""
        asked = {word for words in timed for word in words}
        unasked = ([word for word in words if word not in asked] for words in self._long_queries())
        return list(islice((words[:4] for words in unasked if len(words) >= 4), WARM_UP_QUERIES))

    def _long_queries(self) -> Iterator[Words]:
        """The first words of each document that has enough, common ones too."""
        for text in self._texts:
            words = [word for word in without_stop_words(text) if len(word) > 2]
            if len(words) >= LONG_WORDS:
                yield words[:LONG_WORDS]

    def _short_query(self) -> Words:
        [length] = self._chance.choices(list(LENGTHS), list(LENGTHS.values()))
        words = self._neighbours(length)
        if self._chance.random() < REPLACED:
            [words[self._chance.choice((0, -1))]] = self._neighbours(1)
        return words

    def _neighbours(self, length: int) -> Words:
        """So many askable words in a row, with the stop word that may stand among them."""
        while True:
            text = self._chance.choice(self._texts)
            start = self._chance.randrange(len(text) or 1)
            words = text[start : start + length + (self._chance.random() < WITH_STOP_WORD)]
            content = without_stop_words(words)
            if len(content) == length and self._askable.issuperset([*content, words[0], words[-1]]):
                return words
