"""Rank a batch of queries into one table, without reading any stored document."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from indexer.errors import OptionError
from indexer.index.snapshot import Snapshot
from indexer.results.results import Results
from indexer.storage.arrays import Ints, Mask, concatenate

if TYPE_CHECKING:
    from pandas import DataFrame

# Each row's doc_id, once a run has had it, and a flag for each row that says so.
_DECODED: WeakKeyDictionary[Snapshot, tuple[NDArray[np.object_], Mask]] = WeakKeyDictionary()


def topics_of(queries: Any) -> dict[str, Any]:
    """From a mapping, a DataFrame with qid and query, ir_datasets' queries, or a list of texts."""
    pairs: Iterable[tuple[Any, Any]]
    if hasattr(queries, "columns"):
        names = next((n for n in _COLUMNS if set(n) <= set(queries.columns)), None)
        if names is None:
            raise OptionError("A DataFrame of queries needs the columns qid and query.")
        pairs = zip(*(queries[name] for name in names), strict=True)
    elif hasattr(queries, "items"):
        pairs = queries.items()
    else:
        listed: Any = [queries] if isinstance(queries, str) else queries
        pairs = (
            (each.query_id, each.default_text()) if hasattr(each, "query_id") else (number, each)
            for number, each in enumerate(listed, 1)
        )
    topics: dict[str, Any] = {}
    for query_id, query in pairs:
        if topics.setdefault(str(query_id), query) is not query:
            raise OptionError(f"Two queries have the id {query_id!r}. Give each its own.")
    return topics


_COLUMNS = (("qid", "query"), ("query_id", "query"), ("query_id", "text"))


def run_table(snapshot: Snapshot, query_ids: list[str], answers: Iterable[Results]) -> "DataFrame":
    from pandas import DataFrame, Series

    found = [results.arrays for results in answers]
    counts = [len(scores) for scores, _ in found]
    ranks = np.arange(max(counts, default=0))
    qids = Series(np.array(query_ids, object).repeat(counts), dtype=object, copy=False)
    doc_ids = _doc_ids(snapshot, concatenate((doc_nums for _, doc_nums in found), np.int64))
    docnos = Series(doc_ids, dtype=object, copy=False)
    columns = {
        "qid": qids,
        "docno": docnos,
        "rank": concatenate((ranks[:count] for count in counts), np.int64),
        "score": concatenate((scores for scores, _ in found), np.float64),
        # The first two again, by the only names that ir_measures knows.
        "query_id": qids,
        "doc_id": docnos,
    }
    return DataFrame(columns, copy=False)


def _doc_ids(snapshot: Snapshot, doc_nums: Ints) -> NDArray[np.object_]:
    if snapshot not in _DECODED:
        _DECODED[snapshot] = np.empty(snapshot.num_rows, object), np.zeros(snapshot.num_rows, bool)
    doc_ids, known = _DECODED[snapshot]
    wanted = np.zeros_like(known)
    wanted[doc_nums] = True
    if len(new := np.flatnonzero(wanted & ~known)):
        # Gathered with a byte between them that UTF-8 never has, they are decoded in one call.
        text, starts = snapshot.id_table
        sizes = starts[new + 1] - starts[new] + 1
        ends = sizes.cumsum()
        joined = text.take(
            np.arange(ends[-1]) + (starts[new] - ends + sizes).repeat(sizes), mode="clip"
        )
        joined[ends - 1] = 0xFF
        doc_ids[new] = joined[:-1].tobytes().decode(errors="surrogateescape").split("\udcff")
        known[new] = True
    return doc_ids.take(doc_nums)
