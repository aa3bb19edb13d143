"""Turn a document into the query that finds others like it."""

from collections import Counter
from heapq import nlargest
from math import log

from indexer.engine.engine import Engine
from indexer.index.document_terms import document_terms
from indexer.query.tree import Documents, Filtered, Not, Or, Query, Term
from indexer.scoring.bm25 import idf

TERMS = 25
CONSIDERED = 500  # of a long document's terms, the most frequent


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
