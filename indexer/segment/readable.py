"""A segment as JSON that a person can read, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson

from indexer.analysis import Analyzer
from indexer.schema import Kind
from indexer.segment.builder import SegmentBuilder
from indexer.segment.inverter import MEASURES, Inverted, position_type
from indexer.segment.reader import Segment
from indexer.segment.terms import sort_strings
from indexer.storage.arrays import ArrayFile

PostingsByTerm = dict[str, dict[str, dict[str, Any]]]  # term, then doc_id, then count and positions


def to_json(segment: Segment) -> dict[str, Any]:
    """The segment's doc_ids must be distinct."""
    ids, terms = segment.ids.all(), segment.terms.strings().all()

    def lists(field: str | None) -> PostingsByTerm:
        first, term_nums = segment.lists_of(field)
        end = first + len(term_nums)
        doc_nums, term_freqs, positions = (each.tolist() for each in segment.unpack(first, end))
        owners = np.repeat(term_nums, np.diff(segment.arrays["list_starts"][first : end + 1]))
        found: PostingsByTerm = {terms[term_num]: {} for term_num in term_nums.tolist()}
        at = 0
        for term_num, doc_num, count in zip(owners.tolist(), doc_nums, term_freqs, strict=True):
            posting = {"count": count, "positions": positions[at : at + count]}
            found[terms[term_num]][ids[doc_num]] = posting
            at += count
        return found

    surface_forms = segment.surface_forms
    return {
        "postings": lists(None),
        "field_postings": {field: lists(field) for field in segment.field_extents},
        "lengths": {field: segment.lengths(field).tolist() for field in segment.searched_fields},
        "words": dict(
            zip(surface_forms.words.strings().all(), surface_forms.counts.tolist(), strict=True)
        ),
        "documents": [orjson.loads(line) for line in segment.stored.lines()],
        "origins": segment.arrays["origins"].tolist(),
        "measures": {name: segment.arrays[name].tolist() for name in MEASURES},
    }


def from_json(data: Mapping[str, Any], analyzer: Analyzer, kinds: Mapping[str, Kind]) -> Segment:
    documents = data["documents"]
    row_of = {document["doc_id"]: number for number, document in enumerate(documents)}
    term_nums = {term: number for number, term in enumerate(data["postings"])}
    doc_nums: list[int] = []
    positions: list[int] = []
    ends = [0]
    for lists in (data["postings"], *data["field_postings"].values()):
        for postings in lists.values():
            for doc_id, posting in postings.items():
                doc_nums += [row_of[doc_id]] * posting["count"]
                positions += posting["positions"]
            ends.append(len(positions))
    inverted = Inverted(
        sort_strings(list(term_nums))[0],
        {
            field: np.array([term_nums[term] for term in lists], np.int64)
            for field, lists in data["field_postings"].items()
        },
        np.diff(ends),
        np.array(doc_nums, np.uint32),
        np.array(positions, position_type(max(positions, default=0))),
        {field: np.array(lengths, np.int64) for field, lengths in data["lengths"].items()},
        sort_strings(list(data["words"]))[0],
        np.array(list(data["words"].values())),
        np.array([term_nums[analyzer.term_of(word)] for word in data["words"]], np.uint32),
        {name: np.array(values, np.int64) for name, values in data["measures"].items()},
    )
    builder = SegmentBuilder(analyzer, kinds, inverted)
    builder.add(documents, list(map(orjson.dumps, documents)), data["origins"])
    return Segment(ArrayFile.in_memory(*builder.finish()))
