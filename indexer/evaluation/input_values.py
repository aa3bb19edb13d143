"""Make an InputTable of Python values or parsed JSON, in whichever shape they come."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from indexer.errors import SourceError
from indexer.evaluation.input_table import InputTable, is_column_name
from indexer.results.hit import Hit
from indexer.results.results import Results

_WRAPPERS = ("queries", "topics", "qrels", "judgments", "run", "data")
_COLLECTIONS = (list, tuple, set, frozenset)


def table_of(value: Any, name: str) -> InputTable:
    if isinstance(value, pd.DataFrame):
        value = value.reset_index(drop=not any(value.index.names)).to_dict("records")
    elif isinstance(value, Mapping | pd.Series):
        value = _records_in(dict(value.items()))
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise SourceError(f"{name}: expected a path, a DataFrame, a mapping or a list.")
    records = [each._asdict() if hasattr(each, "_asdict") else each for each in value]
    header: list[Any] = []
    if all(isinstance(record, Mapping) for record in records):
        header = list(dict.fromkeys(key for record in records for key in record))
        records = [[record.get(key) for key in header] for record in records]
    rows = [
        (number, cells)
        for number, record in enumerate(records, 1)
        for cells in product(*map(_cells, record if isinstance(record, _COLLECTIONS) else [record]))
    ]
    return InputTable(name, list(map(str, header)), rows, unit="record")


def _records_in(mapping: dict[Any, Any]) -> Any:
    """The records in a wrapper, in a mapping by query id or by column, or in a single record."""
    for key, inner in mapping.items():
        if key in _WRAPPERS and isinstance(inner, Mapping):
            return _records_in(dict(inner))
        if isinstance(inner, list) and (key in _WRAPPERS or _is_lone_list(key, mapping)):
            return inner
    if not _is_record(mapping):
        return [
            record for key, inner in mapping.items() for record in _records_of_query(key, inner)
        ]
    if all(isinstance(inner, dict) for inner in mapping.values()):  # as pandas writes JSON
        return pd.DataFrame(mapping).to_dict("records")
    if all(isinstance(inner, list) for inner in mapping.values()):
        return pd.DataFrame({k: pd.Series(v) for k, v in mapping.items()}).to_dict("records")
    return [mapping]


def _is_lone_list(key: object, mapping: dict[Any, Any]) -> bool:
    """Whether this is an export's one list of records, under a name that is no query's id."""
    lists = [name for name, inner in mapping.items() if isinstance(inner, list)]
    return (
        lists == [key]
        and str(key).isalpha()
        and not _is_record(mapping)
        and any(map(_is_record, mapping[key][:1]))
    )


def _is_record(value: object) -> bool:
    return isinstance(value, Mapping) and any(map(is_column_name, list(value)[:20]))


def _records_of_query(query_id: object, value: object) -> Iterator[Any]:
    """One query's records, from a text, a record, {doc_id: number}, or a list.

    The list may hold doc_ids, (doc_id, score) pairs, hits or records.
    """
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    elif isinstance(value, pd.Series):
        value = value.to_dict()
    elif isinstance(value, Iterator | ItemsView | np.ndarray):
        value = list(value)
    if isinstance(value, Mapping) and not _is_record(value):
        for doc_id, number in value.items():
            yield {"query_id": query_id, "doc_id": doc_id, "score": number}
        return
    for each in value if isinstance(value, (*_COLLECTIONS, Results)) else [value]:
        if isinstance(each, Hit):  # Its place in the list says more than a score that ties.
            yield query_id, each.doc_id
        elif isinstance(each, list | tuple) and len(each) == 2 and not hasattr(each, "_asdict"):
            yield {"query_id": query_id, "doc_id": each[0], "score": each[1]}
        elif isinstance(each, Mapping) or hasattr(each, "_asdict"):
            yield {"query_id": query_id, **(each if isinstance(each, Mapping) else each._asdict())}
        else:
            yield query_id, each


def _cells(value: object) -> list[str]:
    """A value's cells. A list, such as a query's relevant documents, gives one for each item."""
    return [_cell(each) for each in (value if isinstance(value, _COLLECTIONS) else [value])] or [""]


def _cell(value: object) -> str:
    if value is None or value is pd.NA or (isinstance(value, float) and value != value):
        return ""
    # A column of ids with a gap in it is one of floats to pandas.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
