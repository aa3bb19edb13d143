"""Invert a stream of chunks into posting lists.

Each term has one list over all searched fields, and a further list for each field that holds
it, but for the main one: what `text` holds is what the others do not. Positions run through the
whole document, with a gap after each value that no phrase can span.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from indexer.kernels.invert import POSITION_BITS, compact, scatter, tally
from indexer.kernels.postings import MARK_EVERY
from indexer.schema import MAIN_FIELD
from indexer.segment.chunks import ChunkAnalysis
from indexer.storage.arrays import Array, narrow, starts_of
from indexer.storage.strings import hashes, pack_json, pack_strings

VALUE_GAP = 128


@dataclass(frozen=True, slots=True)
class Spans:
    """Each searched value: its document, its field's number, and its part of the stream."""

    doc_nums: Array
    fields: Array
    starts: Array
    ends: Array

    def take(self, chosen: Array) -> "Spans":
        return Spans(
            self.doc_nums[chosen], self.fields[chosen], self.starts[chosen], self.ends[chosen]
        )


@dataclass(frozen=True, slots=True)
class Inverted:
    """Posting lists before they are packed: first a list per term, then the fields' lists."""

    terms: list[str]
    field_terms: dict[str, Array]  # the terms that each field has a list for, ascending
    list_sizes: Array  # in occurrences
    occurrences: Array  # doc_num << 32 | position
    lengths: dict[str, Array]  # by field
    words: tuple[list[str], Any]  # unstemmed words, which may repeat, and their counts
    inflections: list[str]  # the words that are not their own terms


def invert(
    stream: Array, spans: Spans, fields: list[str], analysis: ChunkAnalysis, num_docs: int
) -> Inverted:
    """`spans` are in document order."""
    # One pass sums both measures of a chunk, packed in one integer.
    sizes = analysis.widths.astype(np.int64) << 32 | analysis.lengths
    totals = np.empty(len(spans.starts), np.int64)
    token_counts = np.zeros(len(analysis.token_terms), np.int64)
    of_field, term_counts = {}, {}
    for number, field in enumerate(fields):
        of_field[field] = chosen = np.flatnonzero(spans.fields == number)
        counts, sums = np.zeros(len(sizes), np.int64), np.empty(len(chosen), np.int64)
        tally.run(stream, spans.starts[chosen], spans.ends[chosen], sizes, counts, sums)
        totals[chosen], counts = sums, analysis.per_token(counts)
        token_counts += counts
        if field != MAIN_FIELD:
            counts = _sum_by(analysis.token_terms, counts, len(analysis.terms))
            term_counts[field] = np.flatnonzero(counts), counts[counts > 0]

    passed = starts_of((totals >> 32) + VALUE_GAP)[:-1]
    first_of_doc = np.maximum.accumulate(passed * (np.diff(spans.doc_nums, prepend=-1) > 0))
    origins = spans.doc_nums << POSITION_BITS | (passed - first_of_doc)

    all_counts = _sum_by(analysis.token_terms, token_counts, len(analysis.terms))
    views = [(np.arange(len(origins)), np.arange(len(all_counts)), all_counts)]
    views += [(of_field[field], *counted) for field, counted in term_counts.items()]
    list_sizes = np.concatenate([counts for *_, counts in views])
    occurrences, filled = np.empty(list_sizes.sum(), np.int64), 0
    tokens = (analysis.widths, analysis.token_starts, analysis.token_terms, analysis.token_offsets)
    cursors = np.zeros(len(all_counts), np.int64)
    for chosen, term_nums, counts in views:
        cursors[term_nums] = filled + starts_of(counts)[:-1]
        where = (spans.starts[chosen], spans.ends[chosen], origins[chosen])
        scatter.run(stream, *where, *tokens, cursors, occurrences)
        filled += counts.sum()

    word_counts = token_counts * analysis.token_is_word
    return Inverted(
        analysis.terms,
        {field: term_nums for field, (term_nums, _) in term_counts.items()},
        list_sizes,
        occurrences,
        {
            field: narrow(_sum_by(spans.doc_nums[chosen], totals[chosen] & 0xFFFFFFFF, num_docs))
            for field, chosen in of_field.items()
        },
        (analysis.forms, _sum_by(analysis.token_forms, word_counts, len(analysis.forms))),
        analysis.inflections,
    )


def _sum_by(keys: Array, values: Array, size: int) -> Array:
    return np.bincount(keys, values, size).astype(np.int64)


def pack(inverted: Inverted, num_docs: int) -> tuple[dict[str, Array], dict[str, Any]]:
    """A segment's arrays and metadata for these lists."""
    with ThreadPoolExecutor(1) as pool:  # The kernel leaves the interpreter free for the words.
        packing = pool.submit(_pack_postings, inverted.occurrences, inverted.list_sizes, num_docs)
        arrays = {
            **pack_strings("terms", inverted.terms),
            "words": pack_json(inverted.words),
            "inflections": np.sort(hashes(list(map(str.encode, inverted.inflections)))),
            **{f"lengths/{field}": narrow(lengths) for field, lengths in inverted.lengths.items()},
        }
        postings, shift = packing.result()
    first_lists, first = {}, len(inverted.terms)
    for field, term_nums in inverted.field_terms.items():
        arrays[f"terms/{field}"] = term_nums.astype(np.uint32)
        first_lists[field], first = first, first + len(term_nums)
    meta = {"shift": shift, "searched": list(inverted.lengths), "first_lists": first_lists}
    return arrays | postings, meta


def _pack_postings(occurrences: Array, sizes: Array, num_docs: int) -> tuple[dict[str, Array], int]:
    bounds = starts_of(sizes)
    size = len(occurrences)
    long_documents = occurrences.astype("<i8", copy=False).view("<u4")[::2].max(initial=0) >> 16
    positions = np.empty(size, np.uint32 if long_documents else np.uint16)
    list_starts = np.empty(len(bounds), np.uint32)
    marks = np.empty(size // MARK_EVERY + 2, np.uint32)
    # A posting takes 32 bits, unless a term frequency needs more than the doc_num leaves over.
    for dtype, shift in (np.uint32, 32 - num_docs.bit_length()), (np.int64, 32):
        postings = np.empty(size, dtype)
        count, most = compact.run(
            occurrences, bounds, shift, list_starts, postings, positions, marks
        )
        if most < 1 << shift:
            break
    marks = marks[: -(-count // MARK_EVERY) + 1]
    arrays = {"list_starts": list_starts, "postings": postings[:count], "positions": positions}
    return arrays | {"marks": marks}, shift
