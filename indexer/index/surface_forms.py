"""The unstemmed words of all of a snapshot's segments, in rows that are live or not."""

from indexer.segment import Segment


class SnapshotForms:
    def __init__(self, segments: list[Segment]) -> None:
        self._segments = segments

    def count(self, word: str) -> int:
        total = 0
        for segment in self._segments:
            total += segment.surface_forms.count(word)
        return total

    def starting_with(self, prefix: str, most: int) -> dict[str, int]:
        """The commonest such words, in that order, with their counts."""
        each = [segment.surface_forms.starting_with(prefix, most) for segment in self._segments]
        if len(each) == 1:
            return each[0]
        counts = {word: self.count(word) for word in set().union(*each)}
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:most])

    def stemmed_past(self, prefix: str) -> set[str]:
        words: set[str] = set()
        for segment in self._segments:
            words.update(segment.surface_forms.stemmed_past(prefix))
        return words

    def neighbours(self, word: str, edits: int) -> dict[str, int]:
        """The words within so many edits of this one, and how many each takes."""
        words: dict[str, int] = {}
        for segment in self._segments:
            words |= segment.surface_forms.neighbours(word, edits)
        return words
