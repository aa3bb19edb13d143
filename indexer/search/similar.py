"""Turn a document into the query that finds others like it."""

from collections import Counter, defaultdict
from heapq import nlargest
from math import log

from indexer.analysis import is_stop
from indexer.engine.engine import Engine
from indexer.index.snapshot import Snapshot
from indexer.query.tree import Documents, Filtered, Not, Or, Query, Term
from indexer.results.source import shown
from indexer.scoring.bm25 import idf
from indexer.segment.inverter import COPY
from indexer.segment.table import DocumentTable

TERMS = 25
CONSIDERED = 500  # of a long document's terms, the most frequent


def document_terms(snapshot: Snapshot, doc_num: int) -> dict[str, Counter[str]]:
    """How often each term occurs in each field that may be shown, stop words left out."""
    table = DocumentTable(snapshot.commit.settings.kinds)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for field, _, values, flags in table.add([shown(snapshot.document(doc_num))], [0]):
        own = (value for value, flag in zip(values, flags, strict=True) if not flag & COPY)
        for word, count in Counter(word for value in own for word in value.split()).items():
            for term in snapshot.analyzer.all_terms(word):
                counts[field][term] += count * (not is_stop(term))
    return {field: +own for field, own in counts.items()}


def similar_query(engine: Engine, doc_num: int) -> Query:
    """The terms with the highest (1 + ln tf) * idf, among those that another document has too."""
    counts = sum(document_terms(engine.snapshot, doc_num).values(), Counter[str]())
    terms = [Term(term, None, 1 + log(count)) for term, count in counts.most_common(CONSIDERED)]
    doc_freqs = engine.doc_freqs([term.text for term in terms])
    weighted = [
        (term.boost * idf(engine.num_docs, doc_freq), term)
        for term, doc_freq in zip(terms, doc_freqs, strict=True)
        if doc_freq > 1
    ]
    heaviest = tuple(term for _, term in nlargest(TERMS, weighted))
    return Filtered(Or(heaviest), Not(Documents((doc_num,))))
