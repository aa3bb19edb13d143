"""Ways to get an index into a given state."""

from contextlib import contextmanager
from unittest.mock import patch

import indexer
from indexer.kernels.runtime import use_compiled
from indexer.segment import builder


@contextmanager
def kernels(compiled):
    use_compiled(compiled)
    try:
        yield
    finally:
        use_compiled(None)


def in_segments(documents, count, path=None, **options):
    """An index of about `count` segments, which are too full to be merged."""
    size = len(documents) // count + 1
    with patch.object(builder, "MAX_BYTES", 1 if count > 1 else builder.MAX_BYTES):
        index = indexer.build(documents[:size], path, **options)
        for start in range(size, len(documents), size):
            index.add(documents[start : start + size])
    return index


def texts(*bodies, **options):
    """An index in memory whose doc_ids are "0", "1", …"""
    documents = [{"doc_id": str(number), "text": text} for number, text in enumerate(bodies)]
    return indexer.build(documents, **options)


def ids(results):
    return [hit.doc_id for hit in results]


def ranking(index, query, **options):
    return [(hit.doc_id, hit.score) for hit in index.search(query, 1000, **options)]


class _AutoAlone(indexer.Auto):
    def stages(self):
        return ()


def first_stage(name, **parameters):
    """The ranker without its later stages, as the oracle scores it."""
    return _AutoAlone() if name == "auto" else indexer.make_ranker(name, **parameters)
