import os
import shutil
from datetime import datetime

import orjson
import pandas
import pytest
from source_files import read_path, write

import indexer
from indexer.cli import main
from indexer.errors import OptionError, SourceError

KEY = f"-----BEGIN {'RSA PRIVATE'} KEY-----\n{'A' * 64}\n"


def names(index, query, field="filename"):
    return sorted(hit.fields[field] for hit in index.search(query, correct=False))


def touch(path, *day):
    os.utime(path, (datetime(*day, 12).timestamp(),) * 2)


@pytest.fixture
def folder(tmp_path):
    touch(write(tmp_path / "papers/taxes/2023/invoice-2023.txt", "Amount due"), 2023, 5, 1)
    write(tmp_path / "papers/taxes/bank.csv", "description,amount\nCoffee,3\n")
    write(tmp_path / "papers/index.html", "<p>Welcome")
    write(tmp_path / "papers/README", "Start here")
    return tmp_path / "papers"


def test_a_file_is_found_by_its_name_folder_type_and_day(folder):
    index = indexer.build(folder)
    for query in "invoice", "folder:taxes/2023", "filetype:txt", "modified:2023-05-01":
        assert names(index, query) == ["invoice-2023.txt"]
    assert names(index, "taxes") == names(index, "folder:taxes") == ["bank.csv", "invoice-2023.txt"]
    assert names(index, "start") == ["README"]
    assert names(index, "html") == names(index, "papers") == []
    facets = index.search(
        "filetype:txt OR filetype:csv OR welcome OR start", facets=["folder", "filetype"]
    ).facets
    assert facets["folder"] == {"taxes": 2, "taxes/2023": 1}
    assert facets["filetype"] == {"csv": 1, "html": 1, "none": 1, "txt": 1}


def test_the_fields_follow_a_touch_and_a_move_but_edits_stand(folder, tmp_path):
    index = indexer.build(folder, tmp_path / "index")
    index.delete(index.search("welcome")[0])
    for query in "start", "coffee":
        index.add({"doc_id": index.search(query)[0].doc_id, "text": "corrected"})
    for path in folder.rglob("*"):
        touch(path, 2024, 6, 1)
    for source in folder, tmp_path / "moved", tmp_path:
        if not source.exists():
            shutil.move(folder, source)
        index = indexer.build(source, tmp_path / "index")
        assert len(index.search("corrected")) == 2 and len(index) == 3
        assert names(index, "modified:2024-06-01") == ["invoice-2023.txt"]
    assert names(index, "folder:moved/taxes") == ["invoice-2023.txt"]


def test_equal_rows_of_two_tables_are_one_document(tmp_path):
    for name in "a.csv", "b.csv":
        write(tmp_path / name, "id,text\n1,Same\n")
    assert len(indexer.build(tmp_path, report=pytest.fail)) == 1


@pytest.mark.parametrize(
    ("name", "content", "kept"),
    [
        ("a.csv", "id,text\n1,x\n1,y\n1,z\n", 3),
        ("a.csv", "date,text\n01/02/2024,x\n", 1),
        ("a.csv", 'size,text\n"1,234",x\n', 1),
        ("a.csv", "id,text\n1,x\n" + "2,y,z\n" * 9 + "3,z\n" * 19, 2),
        ("a.csv", "\n".join(",".join(f"{row}{n}" for n in range(1001)) for row in "ab"), 0),
        ("a.json", '[{"id": true, "text": "x"}, {"text": "y"}]', 1),
        ("a.json", orjson.dumps([{"text": "x", "a": [{str(n): 1} for n in range(1001)]}]), 0),
        ("a.jsonl", '{"text": "x"}\n' + "Traceback\n" * 9 + '{"text": "y"}\n', 2),
        ("a.jsonl", "\n".join(f'{{"a": {{"key{n}": 1}}}}' for n in range(1001)), 1001),
    ],
    ids=["repeated id", "date", "number", "ragged", "wide", "json", "wide json", "jsonl", "keys"],
)
def test_a_stray_table_is_reported_and_a_named_one_is_an_error(tmp_path, name, content, kept):
    write(tmp_path / "letter.txt", "Dear Ann")
    path, reports = write(tmp_path / name, content), []
    assert len(indexer.build(tmp_path, report=reports.append)) == 1 + kept
    assert name in reports[0] and len(reports) <= 6
    with pytest.raises(SourceError):
        indexer.build([tmp_path, path])


@pytest.mark.parametrize(
    ("name", "beside"), [("20240131T093000000000Z-0a1b2c.jsonl", "README"), ("a.jsonl", "a.png")]
)
def test_a_bad_line_stops_the_build_of_a_crawl_or_of_records_alone(tmp_path, name, beside):
    write(tmp_path / beside, "Notes")
    write(tmp_path / name, '{"text": "x"}\nbad\n')
    with pytest.raises(SourceError, match=f"{name}:2"):
        indexer.build(tmp_path)


def test_a_skipped_last_line_is_read_once_it_is_whole(folder, tmp_path):
    reports, begun = [], '{"text": "x"}\n{"text": "narw'
    write(folder / "log.jsonl", begun)
    index = indexer.build(folder, tmp_path / "index", report=reports.append)
    assert len(reports) == 1 and "log.jsonl:2" in reports[0]
    write(folder / "log.jsonl", begun + 'hal"}\n')
    index.update(report=pytest.fail)
    assert len(index.search("narwhal", correct=False)) == 1


def test_many_small_tables_do_not_use_up_the_fields(tmp_path):
    def tables(folder, numbers):
        for n in numbers:
            header = ",".join(f"t{n}c{column}" for column in range(40))
            write(folder / f"{n:02}.csv", f"{header}\n{'1,' * 39}word{n}x\n")

    reports = []
    tables(tmp_path / "lab", range(30))
    index = indexer.build(tmp_path / "lab", tmp_path / "index", report=reports.append)
    assert "12.csv: the index has no room" in reports[0] and len(reports) == 18
    tables(tmp_path / "lab", range(30, 45))
    index.update(report=reports.append)
    tables(tmp_path / "more", range(45, 60))
    index.add(tmp_path / "more", report=reports.append)
    index.merge()
    for n in range(60):
        assert names(index, f"word{n}x") == [f"{n:02}.csv"]
    assert names(index, "t0c0:1") == ["00.csv"]


def test_the_summary_counts_what_is_passed_over_and_names_secrets(folder, tmp_path, capsys):
    secrets = {
        ".env": "A=b",
        "Chrome Passwords.csv": "a,b\nc,d\n",
        "export.csv": "name,url,username,password\na,b,c,d\n",
        "id_rsa": KEY,
        "taxes/account.json": orjson.dumps([{"name": "a", "private_key": KEY}]),
        "taxes/server.txt": KEY,
    }
    harmless = dict.fromkeys(("secrets.html", "reset-password.txt", "passwords.md"), "Advice")
    others = dict.fromkeys(("a.png", "b.PNG", "c.zip", ".git/config"), "x")
    for name, content in (secrets | harmless | others).items():
        write(folder / name, content)
    for sources in [str(folder)], []:
        main(["build", *sources, "--index", str(tmp_path / "index")])
        first, kinds, named = capsys.readouterr().out.splitlines()
        assert first.startswith("7 documents")
        assert kinds == "Passed over: 2 .png, 1 hidden, 1 .zip."
        assert ", ".join(secrets) in named
    assert len(indexer.build(folder / "export.csv")) == 1


def test_without_a_source_an_index_reads_its_own_as_before(tmp_path):
    path = write(tmp_path / "a.csv", "id,synopsis\n1,x\n")
    indexer.build(path, tmp_path / "index", columns={"text": "synopsis"})
    write(path, "id,synopsis\n1,x\n2,y\n")
    main(["build", "--index", str(tmp_path / "index")])
    assert [each["text"] for each in indexer.open(tmp_path / "index").documents()] == ["x", "y"]
    indexer.build([{"text": "x"}], tmp_path / "dicts")
    with pytest.raises(OptionError, match="Name a source"):
        indexer.build(None, tmp_path / "dicts")


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.tex", "a.csv"])
def test_an_assumed_code_page_is_named(tmp_path, name):
    path, reports = write(tmp_path / name, "text\nΚαλημέρα κόσμε\n".encode("cp1253")), []
    read_path(path, reports)
    assert len(reports) == 1 and f"{name}: it is not Unicode, and was read as" in reports[0]
    assert "Καλημέρα" in read_path(path, encoding="cp1253")[0]["text"]


def test_an_id_with_a_decimal_point_is_as_in_a_dataframe(tmp_path):
    path = write(tmp_path / "a.csv", "id,text\n4.0,x\n4.5,y\n")
    for source in path, pandas.read_csv(path):
        assert [each["doc_id"] for each in indexer.build(source).documents()] == ["4", "4.5"]


def dated(*dates):
    return [{"doc_id": each, "text": "x", "published": each} for each in dates]


@pytest.mark.parametrize(("clear", "month"), [("28/07/2020", "2020-03"), ("7/28/20", "2020-05")])
def test_dates_in_json_read_as_in_a_table(tmp_path, clear, month):
    records = dated(clear, "05/03/2020", "01/02/2019")
    path = write(tmp_path / "a.jsonl", b"\n".join(map(orjson.dumps, records)))
    piecemeal = indexer.build(records[1:], report=lambda _: None)
    piecemeal.add(records[0])
    for index in indexer.build(path, report=pytest.fail), piecemeal:
        assert names(index, "published:>=2020", "doc_id") == ["05/03/2020", clear]
        assert names(index, f"published:{month}", "doc_id") == ["05/03/2020"]


def test_dates_that_nothing_settles_are_reported():
    reports = []
    index = indexer.build(dated("05/03/2020"), report=reports.append)
    assert "--date-order" in reports[0] and index.search("published:2020-03-05")
    index = indexer.build(dated("05/03/2020"), date_order="mdy", report=pytest.fail)
    assert index.search("published:2020-05-03")


def test_a_time_is_on_the_day_that_is_written_and_sorts_by_its_instant():
    eve = "2022-12-31T10:00+05:00", "2022-12-31T08:00Z", "2022-12-31T22:00-05:00"
    times = [*eve, "2022-12-31T23:30-05:00", "2023-01-01T00:30+09:00", "2023-01-01T01:00+09:00"]
    index = indexer.build(dated(*reversed(times)))
    assert names(index, "published:2022-12-31", "doc_id") == sorted(times[:4])
    results = index.search("x", sort="published", facets=["published"])
    assert [hit.doc_id for hit in results] == times
    assert results.facets["published"] == {2022: 4, 2023: 2}
