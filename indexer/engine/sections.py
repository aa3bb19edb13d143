"""Score the sections of some documents, to rank by the best and to open there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.engine.engine import Engine
from indexer.engine.occurrences import Occurrences
from indexer.kernels.occurrences import count_in_sections
from indexer.query.readings import Reading
from indexer.storage.arrays import Array, starts_of

K1, B = 1.0, 0.6
USUAL_WIDTH = 200  # words in a section
HEADING_WEIGHT = 2.0
NAMED = 1.0
SHORT_NAME = 0.5
EXACT = 0.5
LINKS = 0.1


class SectionScores(NamedTuple):
    """Those of document i are edges[i] up to edges[i + 1]."""

    edges: Array
    sections: Array  # by their numbers in the segment
    parts: dict[str, Array]  # what each signal gives
    scores: Array


def score_sections(
    engine: Engine,
    occurrences: Occurrences,
    readings: Sequence[Reading],
    segment: int,
    rows: Array,
) -> SectionScores:
    """`rows` ascend, and each has sections."""
    reader = engine.snapshot.segments[segment]
    table = reader.sections
    firsts = table.doc_nums.searchsorted(rows)
    counts = table.doc_nums.searchsorted(rows, "right") - firsts
    edges = starts_of(counts)
    sections = np.arange(edges[-1]) + (firsts - edges[:-1]).repeat(counts)
    starts, body_starts = table.positions[sections], table.body_positions[sections]
    ends = np.append(starts[1:], 0)
    ends[edges[1:] - 1] = reader.text_widths[rows]

    weights = np.array(occurrences.weights)
    in_heading, in_body = freqs = np.zeros((2, len(sections) * len(weights)))
    found = occurrences.find(segment, rows.tolist())
    count_in_sections.run_as[""](found, edges, starts, body_starts, len(weights), *freqs)
    in_heading, in_body = freqs.reshape(2, len(sections), len(weights))
    term_freqs = in_body + HEADING_WEIGHT * in_heading
    norms = K1 * (1 - B + B * (ends - starts) / USUAL_WIDTH)
    words = ((K1 + 1) * term_freqs / (term_freqs + norms[:, None]) * weights).sum(axis=1)

    named = np.zeros(len(sections))
    for reading in readings:
        called, is_full, is_exact = table.named(" ".join(reading.words))
        at = sections.searchsorted(called).clip(max=len(sections) - 1)
        shares = reading.weight * np.where(is_full, 1, SHORT_NAME) * (1 + EXACT * is_exact)
        np.maximum.at(named, at, shares * (sections[at] == called))
    parts = {"words": words, "name": NAMED * weights.sum() * named}
    parts["links"] = LINKS * np.log1p(engine.links.to_sections[segment][sections]) * words
    return SectionScores(edges, sections, parts, sum(parts.values(), np.zeros(len(sections))))
