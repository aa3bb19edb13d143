import csv
import io

import pytest
from source_files import read_path, write

from indexer.errors import OptionError, SourceError
from indexer.ingest import ReadOptions, read_rows

CLEAN = """id,title,price,published,isbn,in_stock
b1,"Café, “Society”",1234.5,2021-03-25,0141439513,true
b2,Emma,7,2019-11-02,9780142437247,false
"""
NAMES = ["doc_id", "title", "price", "published", "isbn", "in_stock"]
BOOKS = [
    dict(
        zip(NAMES, ["b1", "Café, “Society”", 1234.5, "2021-03-25", "0141439513", True], strict=True)
    ),
    dict(zip(NAMES, ["b2", "Emma", 7, "2019-11-02", "9780142437247", False], strict=True)),
]
GERMAN = """sep=;
ID;Title;Price;Published;ISBN;In Stock;
b1;Café, “Society”;1.234,50 €;25.03.2021;0141439513;TRUE;
b2;Emma;7,00 €;02.11.2019;9780142437247;FALSE;
;;;;;;
"""


def column(tmp_path, *cells, name="value", separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", name), *enumerate(cells)])
    documents = read_path(write(tmp_path / "a.csv", text.getvalue()), **options)
    return [document.get(name) for document in documents]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        GERMAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("b1,", "b1, ").replace("Emma", " Emma\0"),
        *(CLEAN.encode(name) for name in ("utf-8-sig", "cp1252", "utf-16", "utf-16-le")),
    ],
)
def test_other_ways_to_save_the_same_table(tmp_path, content):
    reports = []
    assert read_path(write(tmp_path / "a.csv", content), reports) == BOOKS
    assert all("was read as cp1252" in report for report in reports)


@pytest.mark.parametrize(
    ("content", "skipped"),
    [
        (f"Stock list,,,,,\n,,,,,\n{CLEAN}", 1),
        (f"Title:,Stock list\n# Exported 2024-01-31\n{CLEAN}", 2),
        (f"Book,,Details,,,\n{CLEAN}", 1),
        (CLEAN.replace("\n", "\n,,£,,,\n", 1), 1),
        (f"{CLEAN}Total,,1241.5,,,\n", 1),
    ],
)
def test_a_spreadsheets_other_rows_are_reported(tmp_path, content, skipped):
    reports = []
    assert read_path(write(tmp_path / "a.csv", content), reports) == BOOKS
    assert len(reports) == skipped


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "2.0", "3e2", "１２"], [1, 2, 300, 12]),
        (["4.125", "3.250"], [4.125, 3.25]),
        (["1,234.5", "2,000", "-$3"], [1234.5, 2000, -3]),
        (["12,5", "1\xa0234,5"], [12.5, 1234.5]),
        (["1.5", "n/a", "#DIV/0!", ""], [1.5, None, None, None]),
        (["1", "2", "about 3"], [1, 2, "about 3"]),
        (["25/03/2021", "01/02/2021"], ["2021-03-25", "2021-02-01"]),
        (["3/25/2021 2:05 PM", "1/2/21"], ["2021-03-25T14:05:00", "2021-01-02"]),
        (
            ["20 Sept 2021", "March 1st, 2020", "2019/1/2"],
            ["2021-09-20", "2020-03-01", "2019-01-02"],
        ),
        (["['Ann', 'Bo']", '["Cy"]', "[]", "['cut]"], [["Ann", "Bo"], ["Cy"], [], "['cut]"]),
        (["'=1+1", "plain"], ["=1+1", "plain"]),
    ],
)
def test_typed_columns(tmp_path, cells, values):
    assert column(tmp_path, *cells) == values


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "10001", "94110"],
        ["9780142437247", "9780141439518"],
        ["5 kg", "300 g"],
        ["1920s", "1930s"],
        ["1.2.10", "1.3.11"],
        ["192.168.100.200", "172.160.100.101"],
        ["None", "Some", "7"],
    ],
)
def test_columns_that_stay_text(tmp_path, cells):
    assert column(tmp_path, *cells) == cells


def test_a_columns_name_is_evidence(tmp_path):
    assert column(tmp_path, "44280", name="published") == ["2021-03-25"]
    assert column(tmp_path, "1999", name="published") == [1999]
    assert column(tmp_path, "44280", name="author_id") == ["44280"]


def test_ambiguous_cells_stop_until_an_option_settles_them(tmp_path):
    with pytest.raises(SourceError, match=r"a\.csv:3: .*'01/02/2024'.*--date-order"):
        column(tmp_path, "01/01/2024", "01/02/2024")
    assert column(tmp_path, "01/02/2024", date_order="mdy") == ["2024-01-02"]
    for cell, separator in (("1,234", ","), ("1.234", ";")):
        with pytest.raises(SourceError, match=r"a\.csv:2: .*--decimal"):
            column(tmp_path, cell, separator=separator)
    assert column(tmp_path, "1,234", decimal=".") == [1234]
    assert column(tmp_path, "1,234", decimal=",") == [1.234]


def test_different_rows_never_become_one(tmp_path):
    documents = read_path(write(tmp_path / "a.csv", "url,title\nu,One\nu,Two\n,Three\n,Four\n"))
    assert len({document["doc_id"] for document in documents}) == 4
    with pytest.raises(SourceError, match=r"a\.csv:3: line 2 has the same id"):
        read_path(write(tmp_path / "a.csv", "id,title\n1,One\n1,Two\n"))


def test_an_id_does_not_depend_on_the_rows_place(tmp_path):
    first = read_path(write(tmp_path / "a.csv", "title,year\nOne,1\nTwo,2\n"))
    assert read_path(write(tmp_path / "b.csv", "year,title\n2,Two\n1,One\n")) == first[::-1]


def test_named_columns(tmp_path):
    path = write(tmp_path / "a.csv", "Ref,Book Name,Synopsis\n007,1984,Big Brother\n")
    columns = {"id": "Ref", "title": "Book Name", "text": "Synopsis"}
    assert read_path(path, columns=columns) == [
        {"doc_id": "007", "title": "1984", "text": "Big Brother"}
    ]
    with pytest.raises(SourceError, match=r"no column 'Plot'.*synopsis"):
        read_path(path, columns={"text": "Plot"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,text\n1,"two\nlines"\n2,a,b,c,d,e\n3,c\n', r":4: the row has 6 cells"),
        ('id,text\n1,"open\n2,b\n', ":2: a quote is left open"),
        ("1,Emma,7.25\n2,Kim,3.5\n", "Add a header row"),
    ],
)
def test_broken_tables(tmp_path, content, message):
    with pytest.raises(SourceError, match=message):
        read_path(write(tmp_path / "a.csv", content))


def test_tsv_without_header_or_quoting(tmp_path):
    texts = ['"Go," she said', '"never closed', 'ends in a quote"', "plain, at last"]
    path = write(tmp_path / "a.tsv", "".join(f"d{n}\t{text}\n" for n, text in enumerate(texts)))
    assert [document["text"] for document in read_path(path)] == texts


def test_a_long_cell(tmp_path):
    text = "word " * 50_000 + "end"
    assert read_path(write(tmp_path / "a.csv", f"id,text\n1,{text}\n"))[0]["text"] == text


def test_read_rows(tmp_path):
    path = write(tmp_path / "qrels.tsv", "q\td\tgrade\n\n1\t7\t2\n")
    assert list(read_rows(path)) == [(1, ["q", "d", "grade"]), (3, ["1", "7", "2"])]


@pytest.mark.parametrize("option", ["encoding", "date_order", "decimal"])
def test_options_are_checked(option):
    with pytest.raises(OptionError):
        ReadOptions(**{option: "nonsense"})
