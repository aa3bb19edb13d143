"""Load ahead of time what the first searches would otherwise wait for."""

import re

import numpy as np

from indexer.analysis import word_lists
from indexer.kernels.runtime import use_compiled
from indexer.kernels.searching import search_segment
from indexer.search.details import SearchDetails
from indexer.search.request import Request
from indexer.search.searcher import Searcher

WORTH_COMPILING = 100_000  # tokens


def warm_up(searcher: Searcher) -> None:
    snapshot, engine = searcher.snapshot, searcher.engine
    size = snapshot.num_docs * snapshot.mean_lengths[None]
    if size > WORTH_COMPILING or (size and search_segment.is_cached()):
        use_compiled(True)
    for file in snapshot.commit.files:
        file.verify_all()
    word_lists.is_word(snapshot.analyzer.name, "")
    # Between them, the calls below run every kernel that searches commonly need.
    engine.surface_forms.neighbours("warm", 1)
    engine.surface_forms.count("warm")
    engine.are_names(["warm"])
    engine.labels_near("warm up", 2)
    for field in engine.label_fields[:1]:
        engine.columns.values(field).holders("warm", np.zeros(0, np.int64))
    words = " ".join(list(engine.surface_forms.starting_with("", 40))[-2:])
    facets = [field for field, kind in engine.fields().items() if kind == "number"]
    facets = (facets or engine.label_fields)[:1]
    # Only words that occur together reach the kernel for proximity.
    first = snapshot.document(int(snapshot.live.argmax())) if snapshot.num_docs else {}
    together = " ".join(re.findall(r"\w+", first.get("text", "")[:100].lower()))
    for query in words, f'"{words}" OR {words}', together:
        results = searcher.search(Request(query, facets=facets), None)
        results.to_dict()
        for hit in results[:1]:
            _ = hit.passages
    assert isinstance(results.details, SearchDetails)
    results.details.reader().occurrences.densest(np.zeros(0, np.int64), 0, 0, 0)
