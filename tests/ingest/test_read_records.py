import copy
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from source_files import documents_of

from indexer.errors import SourceError
from indexer.ingest import ReadOptions, read_records


def read(records):
    return documents_of(read_records(records, ReadOptions(), pytest.fail))


def test_values_become_json_and_the_callers_dict_is_left_alone():
    record = {
        "id": np.int64(1),
        "tags": {"b", "a"},
        "day": date(2024, 1, 31),
        "price": Decimal("1.5"),
        "nested": {2: (np.float32(0.1), np.bool_(True))},
        "gap": float("nan"),
        "big": 2**70,
    }
    before = copy.deepcopy(record)
    assert read(record) == [
        {
            "doc_id": "1",
            "tags": ["a", "b"],
            "day": "2024-01-31",
            "price": 1.5,
            "nested": {"2": [0.1, True]},
            "gap": None,
            "big": str(2**70),
        }
    ]
    assert record == before


def test_dataframe():
    frame = pd.DataFrame(
        {
            "ID": [1, 2],
            "Body": ["one", None],
            "pages": pd.array([10, None], dtype="Int64"),
            "at": pd.to_datetime(["2024-01-31", None]),
        }
    ).set_index("ID")
    assert read(frame) == [
        {"doc_id": "1", "text": "one", "pages": 10, "at": "2024-01-31T00:00:00"},
        {"doc_id": "2", "pages": None, "at": None},
    ]


def test_a_repeated_id_is_a_new_version_among_dicts_but_a_mistake_in_a_dataframe():
    records = [{"id": 1, "text": "old"}, {"id": 1, "text": "new"}]
    assert len(read(iter(records))) == 2
    with pytest.raises(SourceError, match="record 2: record 1 has the same id"):
        read(pd.DataFrame(records))


def test_what_is_no_record():
    loop = {}
    loop["self"] = loop
    for source, message in ((7, "type int"), ([{"text": "x"}, 7], "record 2"), (loop, "nested")):
        with pytest.raises(SourceError, match=message):
            read(source)


def test_a_long_source_comes_in_several_batches():
    records = ({"id": number, "text": "x" * 100_000} for number in range(50))
    batches = list(read_records(records, ReadOptions(), pytest.fail))
    assert len(batches) > 1
    assert len(documents_of(batches)) == 50
