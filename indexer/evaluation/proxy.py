"""Derive qrels from term overlap, where nobody has judged anything."""

from collections import Counter
from functools import cache

from indexer.api.index import Index
from indexer.errors import OptionError
from indexer.evaluation.input_table import TableLike
from indexer.evaluation.qrels import Qrels
from indexer.evaluation.topics import read_topics


def overlap_qrels(index: Index, queries: TableLike, share: float = 0.6) -> Qrels:
    """A document is relevant when it has `share` of a query's distinct stems, stop words aside."""
    if not 0 < share <= 1:
        raise OptionError(f"The share is above 0 and at most 1, as 0.6 is, not {share!r}.")

    @cache
    def documents_with(stem: str) -> list[str]:
        postings = index.postings(stem)  # A stem that no document has is stemmed once more.
        return postings["doc_id"][postings["term"] == stem].tolist()

    grades = {}
    for query_id, text in read_topics(queries).items():
        stems = {t.term for t in index.analyzer.tokens(text) if not (t.stop or t.whole)}
        counts = Counter(doc_id for stem in stems for doc_id in documents_with(stem))
        if relevant := sorted(doc for doc, count in counts.items() if count / len(stems) >= share):
            grades[query_id] = dict.fromkeys(relevant, 1)
    if not grades:
        raise OptionError(
            f"No document has {share:.0%} of any query's stems. Use shorter queries, or qrels."
        )
    note = (
        f"These judgments are a lexical proxy: a document counts as relevant when it has "
        f"{share:.0%} of the query's distinct stems. That flatters lexical rankers."
    )
    return Qrels(grades, notes=[note])
