"""A segment as JSON that a person can read, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson

from indexer.analysis import Analyzer
from indexer.kernels.invert import POSITION_BITS
from indexer.schema import Kind
from indexer.segment.builder import SegmentBuilder
from indexer.segment.inverter import Inverted
from indexer.segment.reader import Segment
from indexer.storage.arrays import ArrayFile

Lists = dict[str, dict[str, dict[str, Any]]]  # term, then doc_id, then count and positions


def to_json(segment: Segment) -> dict[str, Any]:
    """The segment's doc_ids must be distinct."""
    ids, terms = segment.ids.all(), segment.terms.all()

    def lists(field: str | None) -> Lists:
        term_nums, sizes, extent = segment.lists_of(field)
        doc_nums, term_freqs = segment.unpack([extent])
        positions, at = segment.positions_in(extent).tolist(), 0
        found: Lists = {}
        postings = (np.repeat(term_nums, sizes).tolist(), doc_nums.tolist(), term_freqs.tolist())
        for term_num, doc_num, count in zip(*postings, strict=True):
            posting = {"count": count, "positions": positions[at : at + count]}
            found.setdefault(terms[term_num], {})[ids[doc_num]] = posting
            at += count
        return found

    return {
        "postings": lists(None),
        "field_postings": {field: lists(field) for field in segment.first_lists},
        "lengths": {field: segment.lengths(field).tolist() for field in segment.searched_fields},
        "words": dict(sorted(segment.lexicon.counts.items())),
        "documents": [orjson.loads(line) for line in segment.stored.lines()],
        "origins": segment.arrays["origins"].tolist(),
    }


def from_json(data: Mapping[str, Any], analyzer: Analyzer, kinds: Mapping[str, Kind]) -> Segment:
    documents = data["documents"]
    doc_nums = {document["doc_id"]: number for number, document in enumerate(documents)}
    term_nums = {term: number for number, term in enumerate(data["postings"])}
    occurrences: list[int] = []
    ends = [0]
    for lists in (data["postings"], *data["field_postings"].values()):
        for postings in lists.values():
            for doc_id, posting in postings.items():
                origin = doc_nums[doc_id] << POSITION_BITS
                occurrences += [origin + position for position in posting["positions"]]
            ends.append(len(occurrences))
    inverted = Inverted(
        list(term_nums),
        {
            field: np.array([term_nums[term] for term in lists], np.int64)
            for field, lists in data["field_postings"].items()
        },
        np.diff(ends),
        np.array(occurrences, np.int64),
        {field: np.array(lengths, np.int64) for field, lengths in data["lengths"].items()},
        (list(data["words"]), list(data["words"].values())),
        [word for word in data["words"] if analyzer.term_of[word] != word],
    )
    builder = SegmentBuilder(analyzer, kinds, inverted)
    builder.add(documents, list(map(orjson.dumps, documents)), data["origins"])
    return Segment(ArrayFile.in_memory(*builder.finish()))
