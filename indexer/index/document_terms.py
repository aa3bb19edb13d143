"""The terms of one stored document."""

from collections import Counter, defaultdict

from indexer.analysis import is_stop
from indexer.index.snapshot import Snapshot
from indexer.results.details import shown
from indexer.segment.doc_values import DocValuesWriter
from indexer.segment.inverter import COPY


def document_terms(snapshot: Snapshot, doc_num: int) -> dict[str, Counter[str]]:
    """How often each term occurs in each field that may be shown, stop words left out."""
    doc_values = DocValuesWriter(snapshot.commit.settings.kinds)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for field, _, values, flags in doc_values.add([shown(snapshot.document(doc_num))], [0]):
        own = (value for value, flag in zip(values, flags, strict=True) if not flag & COPY)
        terms = counts[field]
        for word, count in Counter(" ".join(own).split()).items():
            for term in snapshot.analyzer.all_terms(word):
                if not is_stop(term):
                    terms[term] = terms.get(term, 0) + count
    return dict(counts)
