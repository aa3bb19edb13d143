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
from indexer.kernels.postings import MARK_EVERY
from indexer.schema import MAIN_FIELD
from indexer.segment.chunks import ChunkAnalysis
from indexer.segment.lexicon import pack_lexicon
from indexer.segment.terms import SortedStrings
from indexer.storage.arrays import Array, narrow, starts_of

VALUE_GAP = 128

# What may be said of a span, as bits.
GOES_ON = 1  # The next span is more of the same value.
HIDDEN = 2  # Its words may be searched for, but not offered.
COPY = 4  # It repeats `text`, so it stays out of the bag.

# The bag's lengths, and what it takes to find a position in the stored text.
MEASURES = ("bag_lengths", "text_widths", "odd_widths", "cuts")


class Spans(NamedTuple):
    """Each searched value, or piece of one, and its part of the stream."""

    doc_nums: Array
    fields: Array  # by number
    flags: Array
    starts: Array
    ends: Array


@dataclass(frozen=True, slots=True)
class Inverted:
    """Posting lists before they are packed: first a list per term, then the fields' lists."""

    terms: SortedStrings
    field_terms: dict[str, Array]  # the terms that each field has a list for, ascending
    list_sizes: Array  # in occurrences
    doc_nums: Array  # of each occurrence
    positions: Array
    lengths: dict[str, Array]  # by field
    words: SortedStrings
    word_counts: Array
    word_terms: Array
    measures: dict[str, Array]  # see MEASURES


def position_type(highest: int) -> type[np.uint16 | np.uint32]:
    return np.uint32 if highest >> 16 else np.uint16


def invert(
    stream: Array, spans: Spans, fields: list[str], analysis: ChunkAnalysis, num_docs: int
) -> Inverted:
    """`spans` are in document order."""
    # One pass sums both measures of a chunk, packed in one integer.
    sizes = analysis.widths.astype(np.int64) << 32 | analysis.lengths
    totals = np.empty(len(spans.starts), np.int64)
    in_bag, offered = np.zeros((2, len(sizes)), np.int64)
    in_field: dict[int, Array] = {}
    groups = spans.fields.astype(np.int64) << 3 | spans.flags & (HIDDEN | COPY)
    for group in np.flatnonzero(np.bincount(groups)).tolist():
        chosen = np.flatnonzero(groups == group)
        counts, sums = np.zeros(len(sizes), np.int64), np.empty(len(chosen), np.int64)
        tally.run(stream, spans.starts[chosen], spans.ends[chosen], sizes, counts, sums)
        totals[chosen] = sums
        in_bag += 0 if group & COPY else counts
        offered += 0 if group & (HIDDEN | COPY) else counts
        if fields[group >> 3] != MAIN_FIELD:
            earlier = in_field.get(group >> 3, np.zeros((2, 0), np.int64))
            used = np.flatnonzero(counts)
            in_field[group >> 3] = np.hstack([earlier, [used, counts[used]]])

    def per_term(chunk_counts: Array) -> Array:
        return _sum_by(analysis.token_terms, analysis.per_token(chunk_counts), analysis.terms.size)

    # A view is the spans that go into one run of lists: the bag's, or a field's.
    views = [(np.flatnonzero(spans.flags & COPY == 0), np.arange(analysis.terms.size))]
    list_sizes = [per_term(in_bag)]
    for number, (used, counts) in in_field.items():
        counts = per_term(_sum_by(used, counts, len(sizes)))
        views.append((np.flatnonzero(spans.fields == number), np.flatnonzero(counts)))
        list_sizes.append(counts[counts > 0])

    widths, lengths = totals >> 32, totals & 0xFFFFFFFF
    steps = widths + VALUE_GAP * (spans.flags & GOES_ON == 0)
    widest = _sum_by(spans.doc_nums, steps, num_docs).max(initial=0)
    size = sum(int(each.sum()) for each in list_sizes)
    doc_nums, positions = np.empty(size, np.uint32), np.empty(size, position_type(widest))
    tokens = (analysis.widths, analysis.token_starts, analysis.token_terms, analysis.token_offsets)
    cursors, filled = np.zeros(analysis.terms.size, np.uint32), 0
    for (chosen, term_nums), counts in zip(views, list_sizes, strict=True):
        cursors[term_nums] = filled + starts_of(counts)[:-1]
        owners = spans.doc_nums[chosen]
        # In the bag, what is left out still takes its positions, and the gap after it.
        is_bag = chosen is views[0][0]
        origins = (
            _origins(spans.doc_nums, steps)[chosen] if is_bag else _origins(owners, steps[chosen])
        )
        where = spans.starts[chosen], spans.ends[chosen], owners, origins
        scatter.run(stream, *where, tokens, cursors, doc_nums, positions)
        filled += int(counts.sum())

    def per_document(values: Array, chosen: Array) -> Array:
        return narrow(_sum_by(spans.doc_nums[chosen], values[chosen], num_docs))

    in_text = spans.fields == (fields.index(MAIN_FIELD) if MAIN_FIELD in fields else -1)
    word_counts = analysis.per_token(offered) * analysis.token_is_word
    text_spans = per_document(np.ones(len(widths)), in_text)
    origins = _origins(spans.doc_nums[in_text], steps[in_text])
    return Inverted(
        analysis.terms,
        {fields[number]: terms for number, (_, terms) in zip(in_field, views[1:], strict=True)},
        np.concatenate(list_sizes),
        doc_nums,
        positions,
        {field: per_document(lengths, spans.fields == n) for n, field in enumerate(fields)},
        analysis.forms,
        _sum_by(analysis.token_forms, word_counts, analysis.forms.size),
        analysis.form_terms,
        {
            "bag_lengths": per_document(lengths, views[0][0]),
            "text_widths": per_document(widths, in_text),
            "odd_widths": analysis.odd_widths,
            # Where each piece of a text begins, but the first.
            "cuts": narrow(np.delete(origins, starts_of(text_spans)[:-1][text_spans > 0])),
        },
    )


def _origins(doc_nums: Array, steps: Array) -> Array:
    """The first position of each span, if each document's start from 0."""
    passed = starts_of(steps)[:-1]
    return passed - np.maximum.accumulate(passed * (np.diff(doc_nums, prepend=-1) > 0))


def _sum_by(keys: Array, values: Array, size: int) -> Array:
    return np.bincount(keys, values, size).astype(np.int64)


def pack(inverted: Inverted, num_docs: int) -> tuple[dict[str, Array], dict[str, Any]]:
    """A segment's arrays and metadata for these lists, which are used up."""
    with ThreadPoolExecutor(1) as pool:  # The kernels leave the interpreter free for the words.
        packing = pool.submit(_pack_postings, inverted.doc_nums, inverted.list_sizes, num_docs)
        arrays = {
            **{f"terms.{name}": array for name, array in inverted.terms._asdict().items()},
            **pack_lexicon(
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
    return arrays | postings, meta


def _pack_postings(postings: Array, sizes: Array, num_docs: int) -> tuple[dict[str, Array], int]:
    bounds, shift = starts_of(sizes), 32 - num_docs.bit_length()
    # A posting takes 32 bits, unless a term frequency needs more than the doc_num leaves over.
    if highest_freq.run(postings, bounds) >> shift:
        postings, shift = postings.astype(np.int64), 32
    list_starts = np.empty(len(bounds), np.uint32)
    marks = np.empty(len(postings) // MARK_EVERY + 2, np.uint32)
    count = compact.run(postings, bounds, shift, list_starts, marks)
    marks = marks[: -(-count // MARK_EVERY) + 1]
    return {"list_starts": list_starts, "postings": postings[:count], "marks": marks}, shift
