"""Statistics over all of a snapshot's terms at once."""

from itertools import permutations

import numpy as np

from indexer.analysis import STOP_MARK
from indexer.index.snapshot import Snapshot
from indexer.kernels.statistics import count_lists, sum_squares
from indexer.kernels.term_dictionary import number_terms
from indexer.schema import MAIN_FIELD
from indexer.scoring.ranker import DocNorm
from indexer.scoring.tfidf import IDFS
from indexer.storage.arrays import Floats, Ints, concatenate


def doc_norms(snapshot: Snapshot, norm: DocNorm) -> Floats:
    exact = (
        _vector_norms(snapshot, norm.field, norm.idf) if norm.idf else snapshot.lengths(norm.field)
    )
    values = exact.astype(np.float32)
    values[values == 0] = norm.if_zero
    return values


def vocabulary(snapshot: Snapshot) -> dict[str, tuple[int, int]]:
    """Each term of the live documents, in order, with its document and collection frequency."""
    found: dict[str, tuple[int, int]] = {}
    for segment, freqs in zip(snapshot.segments, _frequencies(snapshot, None), strict=True):
        pairs = zip(segment.terms.strings().all(), *freqs.tolist(), strict=True)
        found |= {term: (doc_freq, total) for term, doc_freq, total in pairs if doc_freq}
    return dict(sorted(found.items()))


def count_terms(snapshot: Snapshot) -> int:
    """The distinct terms of the live documents."""
    count = 0
    for number, freqs in enumerate(_frequencies(snapshot, None)):
        new = freqs[0] > 0
        for earlier in range(number):
            new &= _numbers_in(snapshot, earlier, number) < 0
        count += int(np.count_nonzero(new))
    return count


def _numbers_in(snapshot: Snapshot, segment: int, of: int) -> Ints:
    """The number that each term of one segment has in another, or -1."""
    own = snapshot.leaves[of].terms
    numbers = np.empty(len(own.starts) - 1, np.int64)
    number_terms.run(snapshot.leaves[segment].terms, own.text, own.starts, numbers)
    return numbers


def _frequencies(snapshot: Snapshot, field: str | None) -> list[Ints]:
    """For the terms of each segment: their df and their cf in the whole snapshot."""
    own = []
    for leaf in snapshot.leaves:
        first, term_nums = leaf.segment.lists_of(None if field == MAIN_FIELD else field)
        listed = np.empty((2, len(term_nums)), np.int64)
        count_lists.run(leaf.view, first, field == MAIN_FIELD, listed[0], listed[1])
        own.append(np.zeros((2, leaf.segment.terms.size), np.int64))
        own[-1][:, term_nums] = listed
    totals: list[Ints] = [freqs.copy() for freqs in own]
    for one, other in permutations(range(len(own)), 2):
        if (own[one].shape[1], one) < (own[other].shape[1], other):  # The fewer are looked up.
            numbers = _numbers_in(snapshot, other, one)
            shared = numbers >= 0
            totals[one][:, shared] += own[other][:, numbers[shared]]
            totals[other][:, numbers[shared]] += own[one][:, shared]
    return totals


def _vector_norms(snapshot: Snapshot, field: str | None, idf: str) -> Floats:
    """The Euclidean length of each document's tf * idf vector, stop words left out."""
    norms = []
    for leaf, freqs in zip(snapshot.leaves, _frequencies(snapshot, field), strict=True):
        segment = leaf.segment
        idfs = IDFS[idf](snapshot.num_docs, freqs[0])
        idfs[segment.terms.first_bytes() == ord(STOP_MARK)] = 0
        first, term_nums = segment.lists_of(None if field == MAIN_FIELD else field)
        squares = np.zeros(segment.num_rows)
        sum_squares.run(leaf.view, first, field == MAIN_FIELD, idfs[term_nums], squares)
        norms.append(np.sqrt(squares))
    return concatenate(norms, np.float64)
