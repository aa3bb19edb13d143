"""Invert a stream of chunks into posting lists.

Each term has one list over all searched fields, the bag, and a further list for each field that
holds it, but for the main one. In the bag, positions run through the whole document, `text` first;
in a field's own lists they start from 0. A gap that no phrase can span follows each value.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from indexer.kernels.invert import compact, highest_freq, scatter, tally
from indexer.kernels.postings import OFFSET_EVERY
from indexer.schema import MAIN_FIELD
from indexer.segment.chunks import ChunkAnalysis
from indexer.segment.surface_forms import pack_surface_forms
from indexer.segment.terms import SortedStrings
from indexer.storage.arrays import Ints, Mask, NamedArrays, narrow, starts_of

VALUE_GAP = 128

# What may be said of a span, as bits.
GOES_ON = 1  # The next span is more of the same value.
HIDDEN = 2  # Its words may be searched for, but not offered.
COPY = 4  # It repeats `text`, so it stays out of the bag.

# The bag's lengths, and what it takes to find a position in the stored text.
MEASURES = ("bag_lengths", "text_widths", "odd_widths", "cuts")


class Spans(NamedTuple):
    """Each searched value, or piece of one, and its part of the stream."""

    doc_nums: Ints
    fields: Ints  # by number
    flags: Ints
    bounds: tuple[Ints, Ints]  # where each starts and ends


@dataclass(frozen=True, slots=True)
class Inverted:
    """Posting lists before they are packed: first a list per term, then the fields' lists."""

    terms: SortedStrings
    field_terms: dict[str, Ints]  # the terms that each field has a list for, ascending
    list_sizes: Ints  # in occurrences
    doc_nums: Ints  # of each occurrence
    positions: Ints
    lengths: dict[str, Ints]  # by field
    words: SortedStrings
    word_counts: Ints
    word_terms: Ints
    measures: dict[str, Ints]  # see MEASURES


def position_type(highest: int) -> type[np.uint16 | np.uint32]:
    return np.uint32 if highest >> 16 else np.uint16


def invert(
    stream: Ints, spans: Spans, fields: list[str], analysis: ChunkAnalysis, num_docs: int
) -> Inverted:
    """`spans` are in document order."""
    late = (spans.bounds[1] - spans.bounds[0]).cumsum() > len(stream) // 2
    sizes = _measure(stream, spans, late, fields, analysis)
    widths, lengths, num_terms = sizes.widths, sizes.lengths, analysis.terms.size
    steps = widths + (spans.flags & GOES_ON == 0) * np.uint32(VALUE_GAP)
    widest = _sum_by(spans.doc_nums, steps, num_docs).max(initial=0)
    list_sizes = np.concatenate([sizes.in_bag, *(counts for _, counts in sizes.in_fields.values())])
    list_starts, size = starts_of(list_sizes).astype(np.uint32), int(list_sizes.sum())

    def per_document(values: Ints, chosen: Mask) -> Ints:
        return narrow(_sum_by(spans.doc_nums[chosen], values[chosen], num_docs))

    in_bag = spans.flags & COPY == 0
    in_text = spans.fields == (fields.index(MAIN_FIELD) if MAIN_FIELD in fields else -1)
    field_lengths = {f: per_document(lengths, spans.fields == n) for n, f in enumerate(fields)}
    # In the bag, what is left out still takes its positions, and the gap after it.
    origins = _origins(spans.doc_nums, steps)
    measures = {
        "bag_lengths": per_document(lengths, in_bag),
        "text_widths": per_document(widths, in_text),
        "odd_widths": analysis.odd_widths,
        # Where each piece of a text begins, but the first.
        "cuts": narrow(origins[in_text][1:][np.diff(spans.doc_nums[in_text]) == 0]),
    }

    doc_nums, positions = np.empty(size, np.uint32), np.empty(size, position_type(widest))
    tokens = (analysis.widths, analysis.token_starts, analysis.token_terms, analysis.token_offsets)

    def write(chosen: Mask, cursors: Ints) -> None:
        spanned = stream, spans.bounds, chosen, spans.doc_nums, origins
        scatter.run(*spanned, tokens, cursors, doc_nums, positions)

    # Each half of the spans has its own part of every list, so two threads write the bag at once.
    cursors, first = list_starts[:num_terms].copy(), num_terms
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write, in_bag & late, cursors + sizes.early_in_bag)
        write(in_bag & ~late, cursors)
        writing.result()
    for number, (term_nums, _) in sizes.in_fields.items():
        cursors[term_nums], first = list_starts[first:][: len(term_nums)], first + len(term_nums)
        chosen = spans.fields == number
        origins[chosen] = _origins(spans.doc_nums[chosen], steps[chosen])
        write(chosen, cursors)
    return Inverted(
        analysis.terms,
        {fields[number]: term_nums for number, (term_nums, _) in sizes.in_fields.items()},
        list_sizes,
        doc_nums,
        positions,
        field_lengths,
        analysis.forms,
        sizes.word_counts,
        analysis.form_terms,
        measures,
    )


class _Sizes(NamedTuple):
    widths: Ints  # of each span, in positions
    lengths: Ints  # of each span, in words that are not stop words
    in_bag: Ints  # each term's occurrences
    early_in_bag: Ints  # those in the spans that are not `late`
    in_fields: dict[int, tuple[Ints, Ints]]  # the terms that a field has, and their occurrences
    word_counts: Ints


def _measure(
    stream: Ints, spans: Spans, late: Mask, fields: list[str], analysis: ChunkAnalysis
) -> _Sizes:
    # One pass sums both measures of a chunk, packed in one integer.
    sizes = analysis.widths.astype(np.int64) << 32 | analysis.lengths
    totals = np.empty(len(spans.flags), np.int64)
    in_bag, early_in_bag, offered = np.zeros((3, len(sizes)), np.uint32)
    in_field: dict[int, Ints] = {}
    groups = spans.fields << 3 | spans.flags & (HIDDEN | COPY)
    for group in np.unique(groups).tolist():
        counts = np.zeros(len(sizes), np.uint32)
        tally.run(stream, spans.bounds, (groups == group) & ~late, sizes, counts, totals)
        early_in_bag += 0 if group & COPY else counts
        tally.run(stream, spans.bounds, (groups == group) & late, sizes, counts, totals)
        in_bag += 0 if group & COPY else counts
        offered += 0 if group & (HIDDEN | COPY) else counts
        if fields[group >> 3] != MAIN_FIELD:
            earlier = in_field.get(group >> 3, np.zeros((2, 0), np.int64))
            used = np.flatnonzero(counts)
            in_field[group >> 3] = np.hstack([earlier, [used, counts[used]]])

    def per_term(chunk_counts: Ints) -> Ints:
        return _sum_by(analysis.token_terms, analysis.per_token(chunk_counts), analysis.terms.size)

    in_fields: dict[int, tuple[Ints, Ints]] = {}
    for number, (chunks, chunk_counts) in in_field.items():
        freqs = per_term(_sum_by(chunks, chunk_counts, len(sizes)))
        in_fields[number] = np.flatnonzero(freqs).astype(np.uint32), freqs[freqs > 0]
    word_counts = analysis.per_token(offered) * analysis.token_is_word
    return _Sizes(
        (totals >> 32).astype(np.uint32),
        totals.astype(np.uint32),
        per_term(in_bag),
        per_term(early_in_bag),
        in_fields,
        _sum_by(analysis.token_forms, word_counts, analysis.forms.size),
    )


def _origins(doc_nums: Ints, steps: Ints) -> Ints:
    """The first position of each span, if each document's start from 0."""
    passed: Ints = steps.cumsum(dtype=np.uint32) - steps  # It may wrap round; differences hold.
    firsts = np.flatnonzero(np.diff(doc_nums, prepend=np.int32(-1)))
    passed -= np.repeat(passed[firsts], np.diff(firsts, append=len(steps)))
    return passed


def _sum_by(keys: Ints, values: Ints, size: int) -> Ints:
    sums = np.zeros(size, np.uint32)
    np.add.at(sums, keys, values.astype(np.uint32, copy=False))
    return sums


def pack(inverted: Inverted, num_docs: int) -> tuple[NamedArrays, dict[str, Any]]:
    """A segment's arrays and metadata for these lists, which are used up."""
    with ThreadPoolExecutor(1) as pool:  # The kernels leave the interpreter free for the words.
        packing = pool.submit(_pack_postings, inverted.doc_nums, inverted.list_sizes, num_docs)
        arrays = {
            **{f"terms.{name}": array for name, array in inverted.terms._asdict().items()},
            **pack_surface_forms(
                inverted.words, inverted.word_counts, inverted.terms, inverted.word_terms
            ),
            **{f"lengths/{field}": narrow(lengths) for field, lengths in inverted.lengths.items()},
            **inverted.measures,
            "positions": inverted.positions,
            "field_terms": np.concatenate([[], *inverted.field_terms.values()]).astype(np.uint32),
        }
        postings, shift = packing.result()
    edges = starts_of([len(term_nums) for term_nums in inverted.field_terms.values()]).tolist()
    extents = {field: edges[at : at + 2] for at, field in enumerate(inverted.field_terms)}
    meta = {"shift": shift, "searched": list(inverted.lengths), "field_extents": extents}
    return {**arrays, **postings}, meta


def _pack_postings(postings: Ints, sizes: Ints, num_docs: int) -> tuple[NamedArrays, int]:
    bounds, shift = starts_of(sizes), 32 - num_docs.bit_length()
    # A posting takes 32 bits, unless a term frequency needs more than the doc_num leaves over.
    if highest_freq.run(postings, bounds) >> shift:
        postings, shift = postings.astype(np.int64), 32
    list_starts = np.empty(len(bounds), np.uint32)
    position_offsets = np.empty(len(postings) // OFFSET_EVERY + 2, np.uint32)
    count = compact.run(postings, bounds, shift, list_starts, position_offsets)
    position_offsets = position_offsets[: -(-count // OFFSET_EVERY) + 1]
    return {
        "list_starts": list_starts,
        "postings": postings[:count],
        "position_offsets": position_offsets,
    }, shift
