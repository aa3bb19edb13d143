"""Pick the passage of a document that best shows why it matched."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, compress, count
from math import fsum
from operator import not_
from typing import Any

from indexer.analysis import Token, is_stop
from indexer.index.snapshot import Snapshot
from indexer.schema import MAIN_FIELD
from indexer.search.conditions import Near
from indexer.segment.columns import PROSE_FROM
from indexer.segment.table import Document

WORDS = 40  # in a snippet
LEAD = 6  # of them before the first match
SHORT = 300  # characters; a text up to this long is its own snippet

_PIECES = re.compile(r"\S{1,6}\s*")  # stand in for words in text without spaces
_AFTER_TITLE = re.compile(r"[.:]?\s[\s.:—–-]*|[.:]?$")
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
        unspaced = not text.isascii() and text.count(" ", 0, 1000) * 20 < min(len(text), 1000)
        glue, reach, wanted = "" if unspaced else " ", 3 * WORDS, self._wanted
        pieces = _PIECES.findall(text) if unspaced else None
        while True:  # A long text is read only as far as a passage with all of the query in it.
            words = pieces or text.split(None, reach + WORDS)
            terms = list(map(self._analyzer.terms_in.__getitem__, words[:reach]))
            if self._prefixes:
                wanted |= {t for each in set(terms) for t in each if t.startswith(self._prefixes)}
            matches = list(compress(count(), map(not_, map(wanted.isdisjoint, terms))))
            first = matches[0] if matches else 0
            if matches and matches[-1] >= max(WORDS, first + WORDS - LEAD):
                first = self._densest(matches, [wanted.intersection(terms[at]) for at in matches])
            if reach >= len(words) or self._suffices(terms[first : first + WORDS - LEAD]):
                break
            reach *= 8

        start = 0 if matches[-1:] < [WORDS] else max(0, min(first - LEAD, len(words) - WORDS))
        for at in range(first, start, -1) if start else ():
            if words[at - 1].endswith(_SENTENCE_END):
                start = at
                break
        if first > start and sum(map(len, words[start:first])) > 2 * SHORT:
            start = first  # The cut below must not fall before the match.
        shown = words[start : start + WORDS]
        snippet = glue.join(shown) if glue else " ".join("".join(shown).split())
        if len(snippet) > 4 * SHORT:
            snippet = snippet[: 4 * SHORT] + "…"
        snippet = ("… " if start else "") + snippet + (" …" if start + WORDS < len(words) else "")
        if not (matches and locate):
            return snippet, 0 if matches else None
        rest = text.split(None, first)[-1] if glue else "".join(words[first:])
        return snippet, len(text) - len(rest)

    def _suffices(self, terms: list[tuple[str, ...]]) -> bool:
        found = list(chain.from_iterable(terms))
        return (
            self._wanted.issubset(found)
            and all(any(term.startswith(prefix) for term in found) for prefix in self._prefixes)
            and all(" ".join(phrase.terms) in " ".join(found) for phrase in self._phrases)
        )

    def _densest(self, matches: list[int], terms: list[frozenset[str]]) -> int:
        """The match that starts the window with the most weight of distinct terms. Of equal
        windows, that with the most different matches next to each other wins, then the first."""
        if terms.count(terms[0]) == len(terms):
            return matches[0]
        joined = [
            b - a <= 2 and x != y
            for a, b, x, y in zip(matches, matches[1:], terms, terms[1:], strict=False)
        ]
        weight_of, ranked = self._snapshot.idfs.__getitem__, []
        for number, at in enumerate(matches):
            if number + 1 < len(terms) and terms[number] == terms[number + 1]:
                continue  # The next window has all that this one has.
            end = bisect_left(matches, at + WORDS - LEAD)
            weight = fsum(map(weight_of, terms[number].union(*terms[number:end])))
            ranked.append((weight, sum(joined[number : end - 1]), -at))
        return -max(ranked)[2]

    def highlights(self, text: str) -> list[tuple[int, int]]:
        """Where the query's terms and phrases are in the text: in order, none overlapping."""
        merged: list[tuple[int, int]] = []
        for start, end in sorted(self._spans(text)):
            if merged and start <= merged[-1][1]:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((start, end))
        return merged

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        pieces = text.split(" ")
        placed: Iterable[tuple[int, int, str]] = zip(
            count(), accumulate(map(len, pieces), initial=0), pieces
        )
        if not (self._phrases or self._prefixes):  # Then only the words that match need a look.
            terms = map(self._analyzer.terms_in.__getitem__, pieces)
            placed = compress(placed, map(not_, map(self._wanted.isdisjoint, terms)))
        tokens: list[tuple[Token, int]] = []  # each with the offset of its piece
        parts: list[tuple[int, int]] = []
        held: set[tuple[int, str]] = set()  # (position, term)
        for spaces, before, piece in placed:
            offset, first = before + spaces, len(parts)
            for own_parts, wholes in self._analyzer.words_in[piece]:
                tokens += [(token, offset) for token in own_parts + wholes]
                if self._phrases:
                    parts += [(offset + part.start, offset + part.end) for part in own_parts]
                    held.update([(first + t.position, t.term) for t in own_parts + wholes])

        shown: set[str] = set()  # A phrase's words are not marked apart from it as well.
        for phrase in self._phrases:
            for at in [at for at, term in held if term == phrase.terms[0]]:
                if held.issuperset(enumerate(phrase.terms, at)):
                    shown.update(phrase.terms)
                    yield parts[at][0], parts[at + len(phrase.terms) - 1][1]
        for token, offset in tokens:
            prefixed = token.folded.startswith(self._prefixes) and not is_stop(token.term)
            if prefixed or (token.term in self._wanted and token.term not in shown):
                yield offset + token.start, offset + token.end


def _after_title(text: str, title: str) -> int:
    """Where the text goes on after repeating the title as a line or sentence of its own."""
    if not (title and text.startswith(title)):
        return 0
    gap = _AFTER_TITLE.match(text, len(title))
    goes_on = gap and gap[0] == " " and text[gap.end() : gap.end() + 1].islower()
    return gap.end() if gap and not goes_on else 0
