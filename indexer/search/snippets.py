"""Pick the passage of a document that best shows why it matched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import not_
from typing import Any

from indexer.analysis import is_stop
from indexer.index.snapshot import Snapshot
from indexer.memo import lazy
from indexer.schema import MAIN_FIELD
from indexer.scoring.bm25 import idf
from indexer.scoring.ranker import Term
from indexer.search.conditions import Near
from indexer.segment.columns import PROSE_FROM
from indexer.segment.table import Document

WORDS = 36  # in a snippet
LEAD = 6  # of them before the first match
SHORT = 240  # characters; a text up to this long is its own snippet

_PIECES = re.compile(r"\S{1,6}\s*")  # stand in for words in text without spaces
_SENTENCE_END = (".", "!", "?", ":", "。")


class Snippets:
    """For one query's terms, prefixes and phrases."""

    def __init__(
        self,
        snapshot: Snapshot,
        terms: Iterable[str],
        prefixes: tuple[str, ...] = (),
        phrases: Sequence[Near] = (),
    ) -> None:
        self._snapshot, self._analyzer = snapshot, snapshot.analyzer
        self._wanted, self._prefixes, self._phrases = frozenset(terms), prefixes, phrases
        self._other_fields = [field for field in snapshot.side_fields if field != "title"]

    @lazy
    def _weights(self) -> dict[str, float]:
        snapshot = self._snapshot
        return {t: idf(snapshot.num_docs, snapshot.doc_freq(Term(t), None)) for t in self._wanted}

    def passage(self, document: Document) -> tuple[str, str | None]:
        """The snippet, and the anchor of the section that it comes from, if it has one."""
        if document.get("noarchive"):
            return "", None
        text = document.get(MAIN_FIELD) or ""
        start = _after_title(text, document.get("title") or "")
        sections = document.get("sections")
        if sections is not None:
            sections = self._linkable(sections, document)
            start = next((s["start"] for s in sections if self._covers(s["heading"])), start)
        body = text[start:]
        if len(body) <= SHORT and body and not sections and not self._other_fields:
            return " ".join(body.split()), None
        snippet, at = self._best(body, bool(sections))
        if at is None:
            for other in map(document.get, self._other_fields):
                if isinstance(other, str) and len(other) >= PROSE_FROM:
                    instead, found = self._best(other, False)
                    if found is not None or not snippet:
                        return instead, None
            return snippet, None
        inside = [s["anchor"] for s in sections or () if s["start"] <= start + at]
        return snippet, inside[-1] if inside else None

    def _linkable(self, sections: Any, document: Document) -> list[dict[str, Any]]:
        """The sections past the top of the page; none if its title is what was searched for."""
        if not isinstance(sections, list) or self._covers(document.get("title") or ""):
            return []
        return [
            {
                "heading": str(each.get("heading") or ""),
                "anchor": each["anchor"],
                "start": each["start"],
            }
            for each in sections
            if isinstance(each, dict)
            and isinstance(each.get("start"), int)
            and each["start"] > 0
            and isinstance(each.get("anchor"), str)
        ]

    def _covers(self, heading: str) -> bool:
        return bool(self._wanted) and self._wanted.issubset(self._analyzer.terms_in[heading])

    def _best(self, text: str, locate: bool) -> tuple[str, int | None]:
        """The best passage, and where its first match is: None if it has none, 0 if not asked."""
        words, glue = text.split(), " "
        if len(text) > 20 * len(words) and not text.isascii():
            words, glue = _PIECES.findall(text), ""
        terms = list(map(self._analyzer.terms_in.__getitem__, words))
        wanted = self._wanted
        if self._prefixes:
            wanted |= {t for each in set(terms) for t in each if t.startswith(self._prefixes)}
        matches = list(compress(count(), map(not_, map(wanted.isdisjoint, terms))))
        first = matches[0] if matches else 0
        if matches and matches[-1] - first >= WORDS - LEAD:
            first = self._densest(matches, [wanted.intersection(terms[at]) for at in matches])

        start = 0 if matches[-1:] < [WORDS] else max(0, min(first - LEAD, len(words) - WORDS))
        for at in range(first, start, -1) if start else ():
            if words[at - 1].endswith(_SENTENCE_END):
                start = at
                break
        shown = words[start : start + WORDS]
        snippet = glue.join(shown) if glue else " ".join("".join(shown).split())
        if len(snippet) > 4 * SHORT:
            snippet = snippet[: 4 * SHORT] + "…"
        snippet = ("… " if start else "") + snippet + (" …" if start + WORDS < len(words) else "")
        if not (matches and locate):
            return snippet, 0 if matches else None
        rest = text.split(None, first)[-1] if glue else "".join(words[first:])
        return snippet, len(text) - len(rest)

    def _densest(self, matches: list[int], terms: list[frozenset[str]]) -> int:
        """The match that starts the window with the most weight of distinct terms. Two of
        them side by side count for half as much again."""
        features: list[list[tuple[object, float]]] = []
        for number, own in enumerate(terms):
            features.append([(term, self._weights.get(term, 1.0)) for term in own])
            if number and matches[number] - matches[number - 1] <= 2 and own != terms[number - 1]:
                features[-1].append(((terms[number - 1], own), features[-1][0][1] / 2))
        inside: dict[object, int] = {}
        best, best_score, score, end = 0, 0.0, 0.0, 0
        for number, at in enumerate(matches):
            while end < len(matches) and matches[end] < at + WORDS - LEAD:
                for feature, weight in features[end]:
                    score += 0 if inside.get(feature) else weight
                    inside[feature] = inside.get(feature, 0) + 1
                end += 1
            if score > best_score + 1e-9:
                best, best_score = at, score
            for feature, weight in features[number]:
                inside[feature] -= 1
                score -= 0 if inside[feature] else weight
        return best

    def highlights(self, text: str) -> list[tuple[int, int]]:
        """Where the query's terms and phrases are in the text: in order, none overlapping."""
        merged: list[tuple[int, int]] = []
        for start, end in sorted(self._spans(text)):
            if merged and start <= merged[-1][1]:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((start, end))
        return merged

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        tokens = self._analyzer.tokens(text)
        parts = [token for token in tokens if not token.whole]
        held = {(token.position, token.term) for token in tokens}
        shown: set[str] = set()  # A phrase's words are not marked apart from it as well.
        for phrase in self._phrases:
            for at, part in enumerate(parts):
                if all(each in held for each in enumerate(phrase.terms, at)):
                    shown.update(phrase.terms)
                    yield part.start, parts[at + len(phrase.terms) - 1].end
        for token in tokens:
            prefixed = token.folded.startswith(self._prefixes) and not is_stop(token.term)
            if prefixed or (token.term in self._wanted and token.term not in shown):
                yield token.start, token.end


def _after_title(text: str, title: str) -> int:
    """Where the text goes on after repeating the title as a line or sentence of its own."""
    if not (title and text.startswith(title)):
        return 0
    rest = text[len(title) :]
    body = rest.lstrip(" \t\r\n.:—–-")
    own_line = len(rest) - len(body) > 1 or rest[:1] == "\n" or not rest
    return len(text) - len(body) if own_line or (rest[:1] == " " and not body[:1].islower()) else 0
