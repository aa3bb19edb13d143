"""Rank plain words with no parser or plan: under an additive ranker, a word has fixed rows."""

from collections.abc import Iterable
from functools import partial

from indexer.analysis import fold, is_stop
from indexer.memo import Memo
from indexer.query.lexer import OPERATORS
from indexer.scoring.ranker import Clause, Term
from indexer.search.ordering import Ranking
from indexer.search.plan import LONGEST_PHRASE
from indexer.search.scorer import Scorer
from indexer.search.traversal import ALL

PUNCTUATION = ",.;?!"  # after a word, none of it is syntax


class ShortPath:
    """The tables give None for a word that needs the parser, which `bytes.join` then refuses."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._traversal = scorer, scorer.traversal
        self._terms_in = scorer.snapshot.analyzer.terms_in
        self._idempotent = scorer.ranker.idempotent
        self._clauses = Memo(self._read_word)
        self._word_rows = [Memo(partial(self._as_word, n)) for n in self._traversal.numbers]
        self._phrase_rows = [Memo(partial(self._in_phrase, n)) for n in self._traversal.numbers]

    def top(self, words: Iterable[str], mode: int, syntax: bool, k: int) -> Ranking | None:
        """None unless each word is one plain term, and one is not a stop word."""
        if mode > ALL and (mode > LONGEST_PHRASE or not any(map(self._clauses.__getitem__, words))):
            return None
        if syntax and self._idempotent and mode <= ALL:
            words = dict.fromkeys(words)
        rows = []
        try:
            for rows_of in self._phrase_rows if mode > ALL else self._word_rows:
                rows.append(b"".join(map(rows_of.__getitem__, words)))  # type: ignore[arg-type]
        except TypeError:
            return None
        return self._traversal.top(rows, mode, k) if rows[0] else None

    def count_any(self, words: list[str]) -> int:
        """How many documents have any of the words, which `top` has taken."""
        rows = [b"".join([rows_of[word] or b"" for word in words]) for rows_of in self._word_rows]
        return self._traversal.count_any(rows)

    def _read_word(self, word: str) -> list[Clause] | None:
        bare = word.rstrip(PUNCTUATION)
        if not bare.isalnum() or word in OPERATORS or len(self._terms_in[word]) != 1:
            return None
        [text] = self._terms_in[word]
        if is_stop(text):
            return []
        clauses = self._scorer.ranker_clauses([Term(text, form=fold(bare))])
        in_bag_first = clauses and clauses[0].field is None
        return clauses if in_bag_first and all(map(self._traversal.can_take, clauses)) else None

    def _as_word(self, number: int, word: str) -> bytes | None:
        clauses = self._clauses[word]
        return None if clauses is None else self._rows(clauses, number)

    def _in_phrase(self, number: int, word: str) -> bytes | None:
        """The word's share of the phrase's weight, then any rows of its own."""
        if (clauses := self._clauses[word]) is None:
            return None
        [text] = self._terms_in[word]
        if not clauses:
            return self._traversal.unscored_row(text, None, number)
        terms = [Term(text, phrase=(text,)), Term(text, quoted=True)]
        return self._rows(self._scorer.ranker_clauses(terms), number)

    def _rows(self, clauses: list[Clause], number: int) -> bytes:
        """The first clause, for all fields, is the required one."""
        row = self._traversal.row
        return b"".join([row(clause, number, not at) for at, clause in enumerate(clauses)])
