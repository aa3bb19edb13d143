"""Score the passages of one hit."""

from collections.abc import Iterator

import numpy as np

from indexer.engine.reader import HitReader
from indexer.index.snapshot import Snapshot
from indexer.kernels.occurrences import CODE_BITS, term_of
from indexer.results.passage import Passage, deep_link, whole_text
from indexer.segment.stored import is_head
from indexer.storage.arrays import Floats, Ints


def passages_in(snapshot: Snapshot, reader: HitReader, doc_num: int) -> Iterator[Passage]:
    """Those that match, best first, each read when it is asked for.

    A hit that was found only by its title or another field gives its first, with the score 0.
    """
    head, (segment, row) = reader.heads[doc_num], snapshot.locate(doc_num)
    doc_id, url, title = head["doc_id"], head.get("url") or "", head.get("title") or ""
    if head.get("noarchive"):
        return
    found = reader.occurrences.find(segment, (row,))
    if not is_head(head):
        score = reader.occurrences.weigh(found) or float(doc_num in reader.nearest)
        if text := whole_text(head, snapshot.searched_fields) or title:
            yield Passage(doc_id, url, "", text, score, 0, title)
        return
    first, scores = _scores(snapshot, reader, doc_num, found)
    for at in (-scores).argsort(kind="stable")[: max(int(np.count_nonzero(scores)), 1)].tolist():
        _, start, heading, anchor, text = snapshot.segments[segment].stored.passage(first + at)
        link = deep_link(url, anchor if start else None)
        yield Passage(doc_id, link, heading, text.strip(), float(scores[at]), start, title)


def _scores(snapshot: Snapshot, reader: HitReader, doc_num: int, found: Ints) -> tuple[int, Floats]:
    """The number of the first, and the scores. A section's best passage has the section's score,
    and the others less in proportion to the sum of weight * tf / (tf + 0.5) over their terms."""
    segment, row = snapshot.locate(doc_num)
    table, weights = snapshot.segments[segment].sections, reader.occurrences.weights
    sections = table.of(row)
    edges = table.first_passages[sections.start : sections.stop + 1]
    first, starts, sizes = int(edges[0]), edges[:-1] - edges[0], np.diff(edges)
    scores = np.zeros(edges[-1] - first)
    if len(found):
        positions = table.passage_positions[first : edges[-1]]
        places = found >> CODE_BITS  # There is one document, so no higher bit is set.
        owners = (positions.searchsorted(places, "right") - 1).clip(min=0)
        pairs, freqs = np.unique(owners * len(weights) + term_of(found), return_counts=True)
        parts = np.array(weights)[pairs % len(weights)] * freqs / (freqs + 0.5)
        words = np.bincount(pairs // len(weights), parts, len(scores))
        highest = np.maximum.reduceat(words, starts)
        words[starts[highest == 0]] = highest[highest == 0] = 1  # It scores by its name alone.
        own = reader.score_sections(segment, np.array([row])).scores
        scores = words * (own / highest).repeat(sizes)
    if (meant := reader.meant(doc_num)) is not None:
        scores[meant - first] += scores.max() or 1.0
    return first, scores
