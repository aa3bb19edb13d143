"""Rank by one ranker over one snapshot, with the pruning kernels wherever they apply."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from indexer.analysis import fold, is_stop
from indexer.kernels.clauses import pack_row, required_row
from indexer.kernels.conjunction import top_all
from indexer.kernels.maxscore import top_any
from indexer.kernels.union import count_any
from indexer.memo import Memo
from indexer.query.lexer import OPERATORS
from indexer.schema import MAIN_FIELD
from indexer.scoring.ranker import Clause, Ranker, Term
from indexer.search import ordering
from indexer.search.conditions import (
    All,
    Any,
    Condition,
    Near,
    all_of,
    conjuncts,
    disjuncts,
)
from indexer.search.exhaustive import scores_of
from indexer.search.matching import Matcher
from indexer.search.ordering import NO_HITS, Ranking
from indexer.search.sizes import SizeTable
from indexer.storage.arrays import Array

# How the rows combine: any of them, all the required ones, or (from 1 up) the first so many
# required ones as a phrase.
ANY, ALL = -1, 0

PUNCTUATION = ",.;?!"  # after a word, none of it is syntax

_EVERY_ROW = np.zeros(0, bool)


class _SegmentScorer:
    """All that a kernel call on one segment needs, kept at hand."""

    def __init__(self, scorer: "Scorer", number: int) -> None:
        snapshot = scorer.snapshot
        segment = snapshot.segments[number]
        self.base, self.end = snapshot.bases[number], snapshot.bases[number] + segment.num_rows
        self.lists = segment.postings, segment.shift
        self.id_ranks = segment.arrays["id_ranks"]
        self.positions = segment.positions, segment.arrays["marks"]
        live = snapshot.commit.parts[number].live
        self.live = _EVERY_ROW if live.all() else live
        self.word_rows = Memo(partial(scorer.word_rows, number))
        self.phrase_rows = Memo(partial(scorer.phrase_rows, number))


class Scorer:
    def __init__(
        self, ranker: Ranker, matcher: Matcher, table: SizeTable, scratch: list[tuple[Array, Array]]
    ) -> None:
        self.ranker, self.snapshot = ranker, matcher.snapshot
        self._matcher, self.sizes = matcher, table
        self._scratch = scratch  # spare accumulators; a query takes one and puts it back clean
        self._segments = [_SegmentScorer(self, n) for n in range(len(self.snapshot.segments))]
        self._idempotent = ranker.idempotent
        self._term_clauses: Memo[Term, list[Clause]] = Memo(lambda t: self._clauses([t]), 20_000)
        self._word_clauses = Memo(self._read_word)

    def clauses(self, terms: Sequence[Term]) -> list[Clause]:
        if self.ranker.additive:
            return [clause for term in terms for clause in self._term_clauses[term]]
        return self._clauses(terms)

    def _clauses(self, terms: Sequence[Term]) -> list[Clause]:
        terms = [term for term in terms if self.ranker.scores_phrases or not term.phrase]
        return [c for c in self.ranker.clauses(terms, self.snapshot) if c.weight > 0]

    def top_plain(self, words: list[str], mode: int, syntax: bool, k: int) -> Ranking | None:
        """The short path, for an additive ranker. None unless each word is one plain term."""
        once, rows = syntax and self._idempotent and mode <= ALL, []
        try:
            if mode > ALL and not any(map(self._word_clauses.__getitem__, words)):
                return None  # Stop words alone, so they are to score.
            for segment in self._segments:
                rows_of = segment.phrase_rows if mode > ALL else segment.word_rows
                each: Iterable[bytes] = map(rows_of.__getitem__, words)  # type: ignore[arg-type]
                rows.append(b"".join(dict.fromkeys(each) if once else each))
        except TypeError:
            return None
        return self._run(rows, mode, None, k) if rows[0] else None

    def count_plain(self, words: list[str]) -> int:
        """How many documents have any of the words, which `top_plain` has taken."""
        count = 0
        for segment in self._segments:
            rows = np.frombuffer(b"".join(map(segment.word_rows.__getitem__, words)))  # type: ignore[arg-type]
            count += count_any.run(rows, *segment.lists, len(segment.id_ranks), segment.live)
        return int(count)

    def _read_word(self, word: str) -> list[Clause] | None:
        terms = self.snapshot.analyzer.terms_in[word] if word.rstrip(PUNCTUATION).isalnum() else ()
        if len(terms) != 1 or word in OPERATORS:
            return None
        if is_stop(terms[0]):
            return []
        clauses = self._clauses([Term(terms[0], form=fold(word.rstrip(PUNCTUATION)))])
        usable = clauses and clauses[0].field is None and all(map(self._is_stored, clauses))
        return clauses if usable else None

    def word_rows(self, number: int, word: str) -> bytes | None:
        """A word's rows for one segment. The first, for all fields, is the required one."""
        if (clauses := self._word_clauses[word]) is None:
            return None
        return b"".join([self.row(clause, number, not at) for at, clause in enumerate(clauses)])

    def phrase_rows(self, number: int, word: str) -> bytes | None:
        """The same for a word of a phrase: its share of the phrase's weight, then its own rows."""
        if (clauses := self._word_clauses[word]) is None:
            return None
        [text] = self.snapshot.analyzer.terms_in[word]
        if not clauses:
            return required_row(self.snapshot.extents[text, None][number])
        share, *own = self._clauses([Term(text, phrase=(text,)), Term(text, quoted=True)])
        return b"".join([self.row(share, number, True), *(self.row(each, number) for each in own)])

    def _is_stored(self, clause: Clause) -> bool:
        return not clause.blend and self.snapshot.has_list(clause.term, clause.field)

    def row(self, clause: Clause, number: int, required: bool = False) -> bytes:
        """A phrase's row is that of its first word."""
        [text, *_] = clause.term.phrase or [clause.term.text]
        extent = self.snapshot.extents[text, clause.field][number]
        size, base, slope = clause.norm
        sizes = self.sizes.offset(size) + self.snapshot.bases[number]
        return pack_row(*extent, clause.weight, clause.saturation, base, slope, sizes, required)

    def top(self, condition: Condition, clauses: list[Clause], k: int) -> Ranking:
        """The k best documents that meet the condition."""
        required, phrase, rest = self._required_lists(conjuncts(condition))
        leading = [clause for clause in clauses if phrase and clause.term == phrase.as_term()][:1]
        others = [clause for clause in clauses if not (leading and clause is leading[0])]
        if clauses and len(leading + others) == len(clauses) and all(map(self._is_stored, others)):
            scored = {(clause.term.text, clause.field) for clause in clauses}
            if not required:
                rest = [part for part in rest if not _follows_from(part, scored)]
            if required or _needs_a_score(condition, scored):
                mask = self._matcher.mask(all_of(rest)) if rest else None
                extents = [self.snapshot.extents[key] for key in required[len(leading) :]]
                rows = [
                    b"".join([self.row(clause, n, True) for clause in leading])
                    + b"".join([required_row(each[n]) for each in extents])
                    + b"".join([self.row(clause, n) for clause in others])
                    for n in range(len(self._segments))
                ]
                if phrase:
                    return self._run(rows, len(phrase.terms), mask, k, phrase.slop)
                return self._run(rows, ALL if required else ANY, mask, k)
        return self.top_of_all(self._matcher.mask(condition), clauses, k)

    def top_of_all(
        self, mask: Array, clauses: list[Clause], k: int, sort_key: Array | None = None
    ) -> Ranking:
        doc_nums = np.flatnonzero(mask)
        if sort_key is not None and len(doc_nums) > k:  # Only those that can make it need a score.
            values = sort_key[doc_nums]
            doc_nums = doc_nums[np.flatnonzero(values <= np.partition(values, k - 1)[k - 1])]
        scores = scores_of(doc_nums, clauses, self.snapshot, self.sizes)
        keys = [-scores] if sort_key is None else [sort_key[doc_nums], -scores]
        best = ordering.first(self.snapshot, doc_nums, keys, k)
        return ordering.ranking_of(scores[best], doc_nums[best])

    def _required_lists(
        self, parts: Iterable[Condition]
    ) -> tuple[list[tuple[str, str | None]], Near | None, list[Condition]]:
        """The lists that a match is in, the phrase that the first are of, and what is left."""
        phrase, terms, rest = None, [], []
        for part in parts:
            if isinstance(part, Term) and self.snapshot.has_list(part, part.field):
                terms.append((part.text, part.field))
            elif isinstance(part, Near) and not (phrase or part.field == MAIN_FIELD):
                phrase = part
            else:
                rest.append(part)
        places = [(term, phrase.field) for term in phrase.terms] if phrase else []
        return places + terms, phrase, rest

    def _run(
        self, rows: list[bytes], mode: int, mask: Array | None, k: int, slop: int = 0
    ) -> Ranking:
        if len(rows) == 1:
            return self._run_segment(self._segments[0], rows[0], mode, slop, mask, k, 0.0)
        hits: list[float] = []
        floor = 0.0
        for segment, own_rows in zip(self._segments, rows, strict=True):
            if mask is not None and not mask[segment.base : segment.end].any():
                continue
            found = self._run_segment(segment, own_rows, mode, slop, mask, k, floor).tolist()
            found[1::2] = [doc_num + segment.base for doc_num in found[1::2]]
            hits += found
            if len(found) == 2 * k:
                floor = found[-2]
        return ordering.merge(self.snapshot, hits, k) if hits else NO_HITS

    def _run_segment(
        self,
        segment: _SegmentScorer,
        rows: bytes,
        mode: int,
        slop: int,
        mask: Array | None,
        k: int,
        floor: float,
    ) -> Ranking:
        allowed = segment.live if mask is None else mask[segment.base : segment.end]
        heap = np.empty(2 * k)
        common = (np.frombuffer(rows), *segment.lists, self.sizes.flat, segment.id_ranks, allowed)
        if mode == ANY:
            try:
                scratch = self._scratch.pop()
            except IndexError:
                size = max(each.num_rows for each in self.snapshot.segments) + 1
                scratch = np.zeros(size), np.empty(size, np.uint32)
            count = top_any.run(*common, *scratch, floor, heap)
            self._scratch.append(scratch)
        else:
            count = top_all.run(*common, *segment.positions, mode, slop, floor, heap)
        return heap if count == k else heap[: 2 * count]


def _follows_from(condition: Condition, scored: set[tuple[str, str | None]]) -> bool:
    """Whether every document with a score meets the condition."""
    enough = {
        (part.text, part.field)
        for part in disjuncts(condition)
        if isinstance(part, Term) and part.variants is None
    }
    return all((text, field) in enough or (text, None) in enough for text, field in scored)


def _needs_a_score(condition: Condition, scored: set[tuple[str, str | None]]) -> bool:
    """Whether every document that meets the condition has a score."""
    match condition:
        case Term(text, field):
            return (text, field) in scored or (text, None) in scored
        case Near(terms, _, field):
            return any(_needs_a_score(Term(term, field), scored) for term in terms)
        case All(parts):
            return any(_needs_a_score(part, scored) for part in parts)
        case Any(parts):
            return all(_needs_a_score(part, scored) for part in parts)
    return False
