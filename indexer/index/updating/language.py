"""Tell which analyzer suits the language that an index's documents declare."""

from collections import Counter

import numpy as np

from indexer.analysis.languages import analyzer_for_language
from indexer.index.writer import Writer

SAMPLE = 200  # documents, spread evenly
LEAST_DECLARING = 0.5  # of the sample
LEAST_AGREEING = 0.9  # of those that declare a language


def declared_analyzer(writer: Writer) -> str | None:
    """None unless most documents have a `language`, and nearly all of those agree."""
    live, _ = writer.current_rows()
    step = sum(np.count_nonzero(rows) for _, rows in live) // SAMPLE + 1
    tags = [
        segment.document(doc_num).get("language")
        for segment, rows in live
        for doc_num in np.flatnonzero(rows)[::step].tolist()
    ]
    votes = Counter(analyzer_for_language(tag) for tag in tags if tag and isinstance(tag, str))
    for name, count in votes.most_common(1):
        if votes.total() >= LEAST_DECLARING * len(tags) and count >= LEAST_AGREEING * votes.total():
            return name
    return None
