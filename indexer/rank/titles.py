"""Favour the document whose title the query is, alone or with the words of one of its labels."""

from collections.abc import Iterable, Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from indexer.analysis import fold, is_stop
from indexer.analysis.folding import as_typed
from indexer.analysis.names import name_key
from indexer.rank.stage import Candidates, Context, Stage

LEAD_SHARE = 0.5
MOST_WORDS = 20
MOST_NAMESAKES = 200  # A title that more documents have tells none of them apart.


class _Title(NamedTuple):
    """A run of the query's words at its start or its end, and the documents that it names."""

    named: dict[int, bool]  # by doc_num: whether it is the whole title, and not only its lead
    rest: tuple[str, ...]
    weight: float  # of the wording
    accented: list[str]  # those of its words that were typed with accents


class Titles(Stage):
    """It gains `weight` times the best score so far, which puts it before any near miss. So does
    the book for `divergent veronica roth`, since the other words are in its label `authors`.

    If the query is a title without its article, subtitle or site name, the document gains half
    that weight of its own score.
    """

    def nominate(self, context: Context) -> Iterable[int]:
        return [doc_num for title in _titles(context) for doc_num in title.named]

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        if not (titles := _titles(context)):
            return candidates
        scores, doc_nums = candidates.scores.tolist(), candidates.doc_nums.tolist()
        places = dict(zip(doc_nums, range(len(doc_nums)), strict=True))
        gains, best = np.zeros(len(scores)), max(scores)
        for title in titles:
            named = [doc_num for doc_num in title.named if doc_num in places]
            if title.accented:  # Accents are often left off, but seldom put on by mistake.
                spelt = {n: as_typed(context.reader.heads[n]["title"]) for n in named}
                named = [n for n in named if all(word in spelt[n] for word in title.accented)]
            if title.rest and named:
                named = _labelled(named, title.rest, context)
            for doc_num in named:
                at = places[doc_num]
                if title.rest or title.named[doc_num]:
                    gains[at] = max(gains[at], title.weight * best)
                elif not context.reader.labels:  # "Jane Austen: A Life" is not by her.
                    gains[at] = max(gains[at], title.weight * LEAD_SHARE * scores[at])
        return candidates.plus("the query is the title", self.weight * gains, field="title")


def _titles(context: Context) -> list[_Title]:
    titles: list[_Title] | None = context.notes.get(Titles)
    if titles is None:
        titles = context.notes[Titles] = []
        for words, weight in context.reader.wordings:
            for run, rest in _splits(words, context):
                named = context.engine.snapshot.titled(name_key("".join(run)), MOST_NAMESAKES)
                if 0 < len(named) < MOST_NAMESAKES:
                    accented = [
                        as_typed(w) for w in run if not w.isascii() and as_typed(w) != fold(w)
                    ]
                    titles.append(_Title(dict(named), rest, weight, accented))
    return titles


def _splits(
    words: tuple[str, ...], context: Context
) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Each run that may be a title, with the other words, which must all be in some labels."""
    yield words, ()
    if 1 < len(words) <= MOST_WORDS and not context.reader.labels:
        in_labels = context.reader.in_labels
        for at in range(1, len(words)):
            if not in_labels(words[at - 1]):
                break
            yield words[at:], words[:at]
        for at in range(len(words) - 1, 0, -1):
            if not in_labels(words[at]):
                break
            yield words[:at], words[at:]


def _labelled(doc_nums: list[int], words: tuple[str, ...], context: Context) -> list[int]:
    """Those that have all these words in their labels."""
    program, engine = context.program, context.engine
    wanted = {t for word in words for t in engine.analyzer.part_terms(word) if not is_stop(t)}
    terms = {term.text: term for term in program.terms if term.text in wanted}
    if not terms:
        return []
    rows = [program.row(t, field) for t in terms.values() for field in engine.label_fields]
    freqs = program.freqs(rows, np.array(doc_nums)).reshape(len(doc_nums), len(terms), -1)
    return list(compress(doc_nums, (freqs.sum(axis=2).min(axis=1) > 0).tolist()))
