"""One commit, seen as a single inverted index of its live documents.

Here a doc_num counts rows through all segments. Every statistic leaves out what was deleted or
replaced, so scores are those of a fresh build whatever the index's history.
"""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from indexer.analysis import Analyzer
from indexer.errors import UnknownDocumentError
from indexer.index.commit import Commit
from indexer.memo import Memo
from indexer.schema import MAIN_FIELD
from indexer.scoring.bm25 import idf
from indexer.scoring.ranker import Term
from indexer.segment.reader import Extent
from indexer.segment.table import Document
from indexer.storage.arrays import Array, starts_of
from indexer.storage.strings import hashes, unpack_strings


def concatenate(arrays: Iterable[Array], dtype: Any = np.int64) -> Array:
    arrays = list(arrays)
    if len(arrays) == 1:
        return arrays[0].astype(dtype, copy=False)
    return np.concatenate([np.zeros(0, dtype), *arrays], dtype=dtype)


class Snapshot:
    def __init__(self, commit: Commit, analyzer: Analyzer | None = None) -> None:
        self.commit = commit
        self.analyzer = analyzer or Analyzer(**commit.settings.analyzer)
        self.segments = [part.segment for part in commit.parts]
        *self.bases, self.num_rows = accumulate((s.num_rows for s in self.segments), initial=0)
        self.live = concatenate((part.live for part in commit.parts), bool)
        self.num_docs = int(np.count_nonzero(self.live))
        self.all_live = self.num_docs == self.num_rows
        declared = commit.settings.fields.items()
        self.field_weights = {name: f.weight for name, f in declared if f.weight is not None}
        # Where the list of a (term, field) lies in each segment; the main field has no lists.
        self.extents: Memo[tuple[str, str | None], list[Extent]] = Memo(
            lambda key: [segment.extents[key] for segment in self.segments]
        )
        self.lengths: Memo[str | None, Array] = Memo(self._lengths)
        self._mean_lengths: Memo[str | None, float] = Memo(self._mean_length)
        self.idfs: Memo[str, float] = Memo(
            lambda t: idf(self.num_docs, self.doc_freq(Term(t), None))
        )
        self._mean_term_freqs: Memo[str, float] = Memo(self._mean_term_freq)
        self._doc_freqs: Memo[tuple[str, str | None], int] = Memo(
            lambda key: len(self.postings(Term(key[0]), key[1])[0])
        )

    @cached_property
    def indexed_fields(self) -> list[str]:
        """The fields that some row, live or not, has terms in."""
        return sorted({field for segment in self.segments for field in segment.searched_fields})

    @cached_property
    def searched_fields(self) -> list[str]:
        return [field for field in self.indexed_fields if self.mean_length(field)]

    @cached_property
    def side_fields(self) -> list[str]:
        """The fields with lists of their own."""
        return [field for field in self.indexed_fields if field != MAIN_FIELD]

    @cached_property
    def id_table(self) -> tuple[Array, Array]:
        """The doc_ids of all rows end to end, and where each begins: kernels break ties by them."""
        each = [unpack_strings(segment.file, "ids") for segment in self.segments]
        text = concatenate((text for text, _ in each), np.uint8)
        text.flags.writeable = False  # as a mapped one is, or Numba would compile for each
        return text, starts_of(concatenate(sizes for _, sizes in each))

    def _lengths(self, field: str | None) -> Array:
        if field is not None:
            return concatenate((segment.lengths(field) for segment in self.segments), np.uint32)
        total = np.zeros(self.num_rows, np.uint32)
        for base, segment in zip(self.bases, self.segments, strict=True):
            for each in segment.searched_fields:
                total[base : base + segment.num_rows] += segment.lengths(each)
        return total

    def mean_length(self, field: str | None) -> float:
        """A field's mean is over the documents that have it, and the bag's over all."""
        return self._mean_lengths[field]

    def _mean_length(self, field: str | None) -> float:
        lengths = self.lengths[field] if self.all_live else self.lengths[field] * self.live
        count = self.num_docs if field is None else np.count_nonzero(lengths)
        return int(lengths.sum(dtype=np.int64)) / int(count) if count else 0.0

    def has_list(self, term: Term, field: str | None) -> bool:
        """Whether the term's postings in the field are stored as they are."""
        return term.variants is None and not term.phrase and field != MAIN_FIELD

    def doc_freq(self, term: Term, field: str | None) -> int:
        if term.variants is not None:
            return len(self.postings(term, field)[0])
        if self.all_live and field != MAIN_FIELD:
            return sum([end - start for start, end in self.extents[term.text, field]])
        return self._doc_freqs[term.text, field]

    def mean_term_freq(self, term: Term) -> float:
        """cf / df: how often the term occurs in a document that has it. 1 if none has."""
        return self._mean_term_freqs[term.text] if term.variants is None else 1.0

    def _mean_term_freq(self, text: str) -> float:
        if self.all_live:
            extents = zip(self.segments, self.extents[text, None], strict=True)
            total = sum([len(segment.positions_in(extent)) for segment, extent in extents])
        else:
            total = int(self.postings(Term(text), None)[1].sum())
        return total / self.doc_freq(Term(text), None) if total else 1.0

    def postings(self, term: Term, field: str | None) -> tuple[Array, Array]:
        """The live documents with the term in the field, ascending, and its frequency in each."""
        if field == MAIN_FIELD:
            doc_nums, term_freqs = self.postings(term, None)
            for other in self.side_fields:
                others, their_freqs = self.postings(term, other)
                term_freqs[doc_nums.searchsorted(others)] -= their_freqs
            return doc_nums[term_freqs > 0], term_freqs[term_freqs > 0]
        lists = [self._postings_in(number, term, field) for number in range(len(self.segments))]
        if len(lists) == 1:
            [(doc_nums, term_freqs)] = lists
        else:
            doc_nums, term_freqs = (concatenate(pair[at] for pair in lists) for at in (0, 1))
        if term.variants is not None:
            doc_nums, places = np.unique(doc_nums, return_inverse=True)
            term_freqs = np.bincount(places, term_freqs).astype(np.int64)
        if self.all_live:
            return doc_nums, term_freqs
        live = self.live[doc_nums]
        return doc_nums[live], term_freqs[live]

    def _postings_in(self, number: int, term: Term, field: str | None) -> tuple[Array, Array]:
        segment, base = self.segments[number], self.bases[number]
        texts = term.phrase or ((term.text,) if term.variants is None else term.variants)
        extents = [self.extents[text, field][number] for text in texts]
        if term.phrase:
            return segment.find_phrase(extents, term.slop, base)
        if term.variants is not None:
            extents.append(segment.lists_under(term.form, field))
        return segment.unpack(extents, base)

    def document(self, doc_num: int) -> Document:
        number = bisect_right(self.bases, doc_num) - 1
        return self.segments[number].document(doc_num - self.bases[number])

    def doc_id(self, doc_num: int) -> str:
        number = bisect_right(self.bases, doc_num) - 1
        return self.segments[number].ids[doc_num - self.bases[number]]

    def find(self, doc_id: str) -> int | None:
        [id_hash] = hashes([doc_id.encode(errors="replace")]).tolist()
        for base, segment in zip(self.bases, self.segments, strict=True):
            for doc_num in segment.rows_of(doc_id, id_hash):
                if self.live[base + doc_num]:
                    return base + doc_num
        return None

    def doc_num(self, doc_id: str) -> int:
        if (doc_num := self.find(str(doc_id))) is None:
            raise UnknownDocumentError(f"The index has no document with doc_id {doc_id!r}.")
        return doc_num
