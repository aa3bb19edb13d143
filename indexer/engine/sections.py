"""Score the sections of some documents, to rank by the best and to open there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.engine.engine import Engine
from indexer.engine.occurrences import Occurrences
from indexer.kernels.occurrences import count_in_sections
from indexer.query.wordings import Wording
from indexer.scoring.bm25 import idf
from indexer.segment.sections import Sections
from indexer.storage.arrays import Floats, Ints

SIGNALS = ("its words", "words together", "its heading", "its name", "links to it")

# Its words: BM25 with k1 = 1, where a word in the heading counts several times.
B, USUAL_WIDTH, HEADING_FREQ = 0.3, 200, 4
WIDEST = 2000  # A section of more words is a list of many things, such as all settings.
# The next two are in units of the weight of all the query's words.
TOGETHER = 1.0  # approached as the words stand as they were typed, again and again
HEADING = 1.0  # for a heading of all the query's words and no others
# For being called what was typed, and twice that in the same case and punctuation. It is in the
# same units or, if that is more, in idf of the name: "print" is a common word, but a rare name.
NAME = 2.0
SHORT_NAME_SHARE = 0.75
LINKS = 0.1  # times ln(1 + the pages that link to it), times all the above
LISTING_SHARE = 0.1  # A table of contents or an index is not the answer.


class SectionScores(NamedTuple):
    """Those of document i are edges[i] up to edges[i + 1]."""

    edges: Ints
    sections: Ints  # by their numbers in the segment
    signals: Floats  # a column for each of SIGNALS
    scores: Floats

    def best(self) -> Ints:
        """The place of each document's best section: the first, of equal ones."""
        starts = self.edges[:-1]
        highest = np.maximum.reduceat(self.scores, starts).repeat(np.diff(self.edges))
        places = np.flatnonzero(self.scores == highest)
        return places[places.searchsorted(starts)]


def score_sections(
    engine: Engine, query: Occurrences, wordings: Sequence[Wording], segment: int, rows: Ints
) -> SectionScores:
    """Of some of a segment's rows. A text that has no sections counts as one."""
    reader = engine.snapshot.segments[segment]
    table = reader.sections
    edges, sections = table.of_rows(rows)
    starts, body_starts = table.positions[sections], table.body_positions[sections]
    ends = np.append(starts[1:], 0)
    ends[edges[1:] - 1] = reader.text_widths[rows]

    places = np.array([(term.whole or term).place for term in query.terms], np.int64)
    freqs, closeness = np.zeros((2, len(sections) * len(places))), np.zeros(len(sections))
    found = query.find(segment, rows.tolist())
    count_in_sections.run_as[""](found, edges, starts, body_starts, places, *freqs, closeness)
    # Most sections have none of the words, and can score only by their names.
    signals = np.zeros((len(sections), len(SIGNALS)))
    in_heading, in_body = freqs.reshape(2, len(sections), len(places))
    term_freqs = in_body + HEADING_FREQ * in_heading
    some = np.flatnonzero(term_freqs.any(axis=1))
    # The page's first heading is read as a part of each other: "--force" under "git-push".
    opening = in_heading[edges[edges.searchsorted(some, "right") - 1]]
    term_freqs, in_heading, closeness = term_freqs[some], in_heading[some], closeness[some]

    norms = 1 - B + B * np.minimum((ends - starts)[some], WIDEST) / USUAL_WIDTH
    signals[some, 0] = (2 * term_freqs / (term_freqs + norms[:, None]) * query.weights).sum(axis=1)
    signals[some, 1] = TOGETHER * query.coverage(term_freqs) * closeness / (closeness + 2)
    matched = np.count_nonzero(in_heading, axis=1) / np.maximum((body_starts - starts)[some], 1)
    signals[some, 2] = HEADING * query.coverage(in_heading + opening) * np.sqrt(matched.clip(max=1))
    signals[:, 1:3] *= query.total_weight
    signals[table.is_listing[sections], :2] *= LISTING_SHARE
    signals[:, 3] = NAME * _named(engine, table, wordings, query.total_weight)[sections]
    links = engine.links.to_sections[segment][sections]
    signals[:, 4] = LINKS * np.log1p(links) * signals.sum(axis=1)
    return SectionScores(edges, sections, signals, signals.sum(axis=1))


def _named(engine: Engine, table: Sections, wordings: Sequence[Wording], least: float) -> Floats:
    """For all of a segment's sections."""
    gains = np.zeros(len(table.positions))
    for wording in wordings:
        called, is_full, is_exact = table.named(wording.text)
        if len(called):
            rarity = idf(engine.num_docs, len(engine.snapshot.with_section(wording.text)))
            shares = wording.weight * np.where(is_full, 1, SHORT_NAME_SHARE) * (1 + is_exact)
            np.maximum.at(gains, called, shares * max(least, rarity))
    return gains
