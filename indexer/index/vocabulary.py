"""Statistics over all of a snapshot's terms at once."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from indexer.analysis import stop_terms_in
from indexer.index.snapshot import Snapshot
from indexer.schema import MAIN_FIELD
from indexer.scoring.tfidf import IDFS
from indexer.storage.arrays import Array


class Vocabulary:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def _merged(self) -> tuple[list[str], list[Array]]:
        """The terms of all segments, sorted, and the place among them of each segment's."""
        own = [segment.terms.all() for segment in self._snapshot.segments]
        if len(own) == 1:
            return own[0], [np.arange(len(own[0]))]
        terms = list(dict.fromkeys(sorted(chain(*own))))
        place_of = {term: place for place, term in enumerate(terms)}
        return terms, [np.fromiter(map(place_of.__getitem__, each), np.int64) for each in own]

    @property
    def terms(self) -> list[str]:
        """Some may occur only in rows that are no longer live."""
        return self._merged[0]

    @cached_property
    def size(self) -> int:
        """The number of terms in live documents."""
        segments = self._snapshot.segments
        if not self._snapshot.all_live:
            return int(np.count_nonzero(self.frequencies()[0]))
        return len(segments[0].terms if len(segments) == 1 else self.terms)

    def _postings(self, field: str | None) -> Iterator[tuple[Array, Array, Array]]:
        """The term, doc_num and frequency of every live posting, a segment at a time."""
        snapshot = self._snapshot
        for base, segment, places in zip(
            snapshot.bases, snapshot.segments, self._merged[1], strict=True
        ):
            term_nums, sizes, extent = segment.lists_of(None if field == MAIN_FIELD else field)
            terms = np.repeat(places[term_nums], sizes)
            doc_nums, term_freqs = segment.unpack([extent], base)
            if field == MAIN_FIELD:
                keys = terms << 32 | doc_nums
                for other in segment.first_lists:
                    term_nums, sizes, extent = segment.lists_of(other)
                    others, their_freqs = segment.unpack([extent], base)
                    their_keys = np.repeat(places[term_nums], sizes) << 32 | others
                    term_freqs[keys.searchsorted(their_keys)] -= their_freqs
            elif snapshot.all_live:
                yield terms, doc_nums, term_freqs
                continue
            kept = snapshot.live[doc_nums] & (term_freqs > 0)
            yield terms[kept], doc_nums[kept], term_freqs[kept]

    def frequencies(self, field: str | None = None) -> tuple[Array, Array]:
        """Each term's document frequency and collection frequency."""
        doc_freqs, collection_freqs = np.zeros((2, len(self.terms)), np.int64)
        for terms, _, term_freqs in self._postings(field):
            doc_freqs += np.bincount(terms, minlength=len(self.terms))
            collection_freqs += np.bincount(terms, term_freqs, len(self.terms)).astype(np.int64)
        return doc_freqs, collection_freqs

    def vector_norms(self, field: str | None, idf: str) -> Array:
        """The Euclidean length of each document's tf * idf vector, stop words left out."""
        idfs = IDFS[idf](self._snapshot.num_docs, self.frequencies(field)[0])
        idfs[stop_terms_in(self.terms)] = 0
        squares = np.zeros(self._snapshot.num_rows)
        for terms, doc_nums, term_freqs in self._postings(field):
            squares += np.bincount(doc_nums, (term_freqs * idfs[terms]) ** 2, len(squares))
        return np.sqrt(squares)

    def count(self, word: str) -> int:
        """How often an unstemmed word occurs, in rows that are live or not."""
        return sum([segment.lexicon.counts.get(word, 0) for segment in self._snapshot.segments])

    def words_under(self, prefix: str, most: int | None = None) -> list[str]:
        """The unstemmed words with this prefix: all, or the commonest of each segment."""
        each = (segment.lexicon.starting_with(prefix, most) for segment in self._snapshot.segments)
        return list(dict.fromkeys(chain.from_iterable(each)))

    def neighbours(self, word: str, edits: int) -> dict[str, int]:
        """The unstemmed words within so many edits of this one, and how many each takes."""
        each = (segment.lexicon.neighbours(word, edits) for segment in self._snapshot.segments)
        return dict(chain.from_iterable(each))
