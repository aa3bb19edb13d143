"""Turn a document into the query that finds others like it."""

from collections import Counter
from heapq import nlargest
from math import log

from indexer.analysis import is_stop
from indexer.index.snapshot import Snapshot
from indexer.scoring.bm25 import idf
from indexer.scoring.ranker import Term
from indexer.search.conditions import Rows, Without, all_of, any_of
from indexer.search.plan import Plan
from indexer.segment.table import DocumentTable

TERMS = 25
CONSIDERED = 500  # of a long document's terms, the most frequent


def document_terms(snapshot: Snapshot, doc_num: int) -> dict[str, Counter[str]]:
    """How often each term occurs in each field of a document, stop words left out."""
    texts = DocumentTable(snapshot.commit.settings.kinds).add([snapshot.document(doc_num)], [0])
    terms_in = snapshot.analyzer.terms_in
    return {
        field: Counter(t for v in values for w in v.split() for t in terms_in[w] if not is_stop(t))
        for field, (_, values) in texts.items()
    }


def similar_plan(snapshot: Snapshot, doc_num: int) -> Plan:
    """The terms with the highest (1 + ln tf) * idf, among those that another document has too."""
    counts: Counter[str] = sum(document_terms(snapshot, doc_num).values(), Counter())
    weighted = [
        ((1 + log(count)) * idf(snapshot.num_docs, doc_freq), Term(term, boost=1 + log(count)))
        for term, count in counts.most_common(CONSIDERED)
        if (doc_freq := snapshot.doc_freq(Term(term), None)) > 1
    ]
    heaviest = nlargest(TERMS, weighted, key=lambda pair: (pair[0], pair[1].text))
    terms = [term for _, term in heaviest]
    return Plan(all_of([any_of(terms), Without(Rows(doc_num, doc_num + 1))]), terms=terms)
