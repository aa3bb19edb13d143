"""The unstemmed words of all of a snapshot's segments, in rows that are live or not."""

from itertools import chain

from indexer.segment import Segment


class Words:
    def __init__(self, segments: list[Segment]) -> None:
        self._segments = segments

    def count(self, word: str) -> int:
        return sum([segment.lexicon.count(word) for segment in self._segments])

    def starting_with(self, prefix: str, most: int) -> list[str]:
        """The commonest such words of each segment."""
        each = [segment.lexicon.starting_with(prefix, most) for segment in self._segments]
        return list(dict.fromkeys(chain.from_iterable(each)))

    def stemmed_past(self, prefix: str) -> set[str]:
        return {word for segment in self._segments for word in segment.lexicon.stemmed_past(prefix)}

    def neighbours(self, word: str, edits: int) -> dict[str, int]:
        """The words within so many edits of this one, and how many each takes."""
        each = (segment.lexicon.neighbours(word, edits) for segment in self._segments)
        return dict(chain.from_iterable(each))
