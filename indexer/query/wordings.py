"""The words of a query as a name: without its syntax, and in each way that it may be meant."""

from typing import NamedTuple

from indexer.query.tree import Either, Phrase, Prefix, Query, Word, wanted_parts

MOST_WORDINGS = 8


class Wording(NamedTuple):
    words: tuple[str, ...]
    weight: float  # 1 for the words as typed

    @property
    def text(self) -> str:
        return " ".join(self.words)


def wordings(query: Query) -> list[Wording]:
    """That as typed comes first. Conditions on fields other than the title are no part of it."""
    if isinstance(query, (Word, Phrase, Prefix)):
        named = query.field in (None, "title")
        return [Wording(tuple(query.text.split()) if named else (), min(query.boost, 1.0))]
    if isinstance(query, Either):
        return [each for part in query.parts for each in wordings(part)][:MOST_WORDINGS]
    found, *others = list(map(wordings, wanted_parts(query))) or [[Wording((), 1.0)]]
    for own in others:
        found = [Wording(a.words + b.words, a.weight * b.weight) for a in found for b in own]
        del found[MOST_WORDINGS:]
    return found
