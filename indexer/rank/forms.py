"""Favour a word as it was typed over another with its stem, or with other accents."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from indexer.analysis import fold, is_stop
from indexer.analysis.folding import as_typed
from indexer.memo import Memo
from indexer.rank.stage import Candidates, Context, Stage

DEPTH = 10  # The index does not tell forms apart, so these many documents are read.
MOST_WORDS = 4  # More than these say what is meant well enough by themselves.
INFLECTED = 0.8  # how like "whales" is to "whale"; "animal" is not at all like "animation"

_WORD = re.compile(r"\w+")


class TypedForms(Stage):
    """A score grows by `weight`, over the number of the query's words, times how like those in the
    document's title and snippet are to what was typed."""

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        reader, term_of = context.reader, context.engine.analyzer.term_of
        words = _WORD.findall(as_typed(reader.wordings[0].text))
        typed = {word: term for word in words if not is_stop(term := term_of(fold(word)))}
        if not 0 < len(typed) <= MOST_WORDS or len(candidates.doc_nums) < 2:
            return candidates
        _, ranked = context.engine.runner.select(candidates.scores, candidates.doc_nums, DEPTH)
        best = ranked.tolist()
        context.snippets.read(best)
        doc_nums, shares = candidates.doc_nums.tolist(), np.zeros(len(candidates.doc_nums))
        likenesses = Memo(partial(_likenesses, typed, term_of))
        for doc_num in best:
            text, marks, _ = context.snippets[doc_num]
            found = likenesses[" ".join({text[start:end] for start, end in marks})]
            found = found + likenesses[reader.heads[doc_num].get("title") or ""]
            shares[doc_nums.index(doc_num)] = sum(found) / len(found) if found else INFLECTED
        gains = self.weight / len(typed) * shares * candidates.scores
        return candidates.plus("words as typed", gains, share=shares)


def _likenesses(typed: dict[str, str], term_of: Callable[[str], str], text: str) -> list[float]:
    """For each typed word, given with its term, that the text has in some form."""
    spelt, folded, found = as_typed(text), fold(text), []
    words = spelt.split() if spelt.replace(" ", "").isalnum() else _WORD.findall(spelt)
    for word, term in typed.items():
        if word in words:
            found.append(1.0)
        elif (start := term[:2]) in folded:
            # Only a word with the term's first letters is worth stemming.
            alike = [w for w in words if w not in typed and (start in w or not w.isascii())]
            if forms := [w for w in alike if term_of(fold(w)) == term]:
                found.append(INFLECTED * any(_differ_by_an_ending(word, form) for form in forms))
    return found


def _differ_by_an_ending(word: str, other: str) -> bool:
    shorter, longer = sorted((word, other), key=len)
    return longer.startswith(shorter) and len(longer) <= len(shorter) + 2
