"""Suggest things that exist as the user types: titles, labels, headings and words."""

import math
from collections.abc import Iterator
from dataclasses import replace
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from indexer.analysis import Token, fold, is_stop
from indexer.engine.collectors import Facet, Matches
from indexer.engine.engine import Engine
from indexer.index.columns import label_key
from indexer.query.lexer import check_length
from indexer.query.tree import And, Or, Phrase, Prefix, Query, Term
from indexer.segment.column import leaves
from indexer.storage.arrays import Ints

LOOKED_AT = 3  # documents or words for each suggestion asked for
CONTEXT = 5  # earlier words that a suggestion must go with
MOST_LABELS = 3  # of one field
LONGEST = 120  # characters


class _Typing(NamedTuple):
    text: str
    terms: list[str]  # of the finished words
    last: Token | None  # the word being typed

    def query(self, field: str) -> Query:
        finished = [Term(term, field) for term in self.terms]
        if not self.last:
            return And(tuple(finished))
        # A prefix stands for no stop word.
        return And((*finished, Or((Prefix(self.last.text, field), Term(self.last.term, field)))))


def suggest(engine: Engine, text: str, k: int) -> list[str]:
    """Names that begin with the text, the popular first; then words; then names that have it."""
    check_length(text)
    if not k or not (typing := _read(engine, text)):
        return []
    standings: dict[str, float] = {}
    for name, standing in _names(engine, typing, LOOKED_AT * k):
        standings[name] = max(standing, standings.get(name, 0.0))
    typed = label_key(text)
    names = sorted(standings, key=lambda name: (-standings[name], len(name), name))
    leading = [name for name in names if label_key(name).startswith((typed, f"the {typed}"))]
    completions = _completions(engine, typing, k)
    room = k - min(len(completions), k // 2)
    ordered = [*leading[:room], *completions[: k // 2], *leading, *names, *completions]
    spellings = {label_key(name): name for name in reversed(names)}
    return [spellings.get(key, each) for key, each in _distinct(ordered)][:k]


def _read(engine: Engine, text: str) -> _Typing | None:
    if not (words := engine.analyzer.words(text)):
        return None
    parts, wholes = words[-1]
    last: Token | None = parts[-1] if parts[-1].end == len(text) else None
    start = (wholes or parts)[0].start
    is_name = wholes and not wholes[0].folded.isalnum() and wholes[0].end == len(text)
    if is_name or text[parts[-1].end :] == ".":  # Of os.path.jo, the whole is being typed.
        last = replace(parts[0], text=text[start:], folded=fold(text[start:]), start=start)
    finished = (part for parts, _ in words for part in parts if not last or part.end <= last.start)
    return _Typing(text, [part.term for part in finished][-CONTEXT:], last)


def _distinct(suggestions: list[str]) -> list[tuple[str, str]]:
    distinct: dict[str, str] = {}
    for suggestion in suggestions:
        distinct.setdefault(label_key(suggestion), suggestion)
    return list(distinct.items())


def _names(engine: Engine, typing: _Typing, most: int) -> Iterator[tuple[str, float]]:
    """Titles, labels and headings with all the words, each with a standing from 0 to about 1."""
    snapshot = engine.snapshot
    for field in ("title", *engine.label_fields, "headings"):
        program, matches = engine.compile(typing.query(field)), Matches()
        facets = [Facet(engine.columns.values(field))] if field in engine.label_fields else []
        if not engine.collect(program, matches, *facets):
            continue
        doc_nums = np.sort(matches.doc_nums)
        doc_nums = doc_nums[~snapshot.unarchived[doc_nums]] if field == "headings" else doc_nums
        standings = (
            _standing(engine.links.to_pages[doc_nums])
            if engine.popularity is None
            else engine.popularity[doc_nums]
        )
        lengths = snapshot.lengths(field)[doc_nums].clip(max=255)
        found = [
            (str(value), float(standings[at]))
            for at in _lowest(lengths - 256 * (1000 * standings).astype(np.int64), most)
            for _, value in leaves(field, _value(engine, int(doc_nums[at]), field))
        ]
        if facets and engine.popularity is None:
            found = [
                (str(label), float(_standing(n)))
                for label, n in facets[0].commonest(4 * most).items()
            ]
        fitting = (each for each in dict(found[::-1]).items() if _has_all(engine, each[0], typing))
        # The volumes of a series are not to crowd out all else.
        for name, standing in nlargest(MOST_LABELS if facets else most, fitting, key=itemgetter(1)):
            yield name, standing / 2 if field == "headings" else standing


def _lowest(values: Ints, k: int) -> Ints:
    """The places of the k lowest values, in order; equal ones keep theirs."""
    keys = values.astype(np.int64) << 32 | np.arange(len(values))
    if len(keys) > k:
        keys.partition(k)
        keys = keys[:k]
    keys.sort()
    return keys & 0xFFFFFFFF


def _standing(count: np.ndarray | int) -> np.ndarray:
    """From how many documents have a label, or link to a page."""
    return np.log1p(count) / math.log(1000)


def _value(engine: Engine, doc_num: int, field: str) -> object:
    number, row = engine.snapshot.locate(doc_num)
    stored = engine.snapshot.segments[number].stored
    value: object = stored.without_text(row) if field == "headings" else stored.head(row)
    if isinstance(value, dict) and field in value:
        return value[field]
    for name in field.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _has_all(engine: Engine, name: str, typing: _Typing) -> bool:
    """A field with several values may have the words in different ones."""
    if len(name) > LONGEST or (typing.last and typing.last.folded not in label_key(name)):
        return False
    tokens = engine.analyzer.tokens(name)
    started = not typing.last or any(
        token.folded.startswith(typing.last.folded) for token in tokens
    )
    return started and {token.term for token in tokens}.issuperset(typing.terms)


def _completions(engine: Engine, typing: _Typing, k: int) -> list[str]:
    """The text with its last word finished, as some document that may be shown has it."""
    if not typing.last:
        return []
    surface_forms, before = engine.surface_forms, typing.text[: typing.last.start]
    starting = surface_forms.starting_with(typing.last.folded, LOOKED_AT * k)
    words = [w for w in starting if w[1:] and not is_stop(engine.analyzer.term_of(w))]
    if not typing.terms:
        live = engine.doc_freqs(list(map(engine.analyzer.term_of, words)))
        return [before + word for word, doc_freq in zip(words, live, strict=True) if doc_freq][:k]
    words = list({engine.analyzer.term_of(word): word for word in reversed(words)}.values())[::-1]
    counts, context = {}, " ".join(before.split()[-CONTEXT:])
    for word, found in zip(
        words, engine.phrase_counts([f"{context} {w}" for w in words]), strict=True
    ):
        if found:
            engine.collect(engine.compile(Phrase(f"{context} {word}")), matches := Matches())
            counts[before + word] = np.count_nonzero(~engine.snapshot.unarchived[matches.doc_nums])
    return sorted(filter(counts.__getitem__, counts), key=lambda each: -counts[each])[:k]
