from datetime import date
from email.message import EmailMessage

import pytest
from office_maker import DOCUMENTS, WORKBOOKS
from source_files import read_path, write

import indexer
from indexer.errors import SourceError
from indexer.ingest import read_upload

TITLE = "The Lighthouse Café"
SECTIONS = {"Morning tides": ["A crème for 3 < 4 gulls."], "Evening storms": ["Terns of Łódź."]}
BOOKS = [
    ["ID", "Title", "Price", "Published", "ISBN"],
    [1, "Émile", 1.234, date(2024, 2, 1), 9780141439587],
    [2, "Emma", 12, date(1999, 3, 4), "0141439580"],
]
BOOKS_CSV = (
    "id,title,price,published,isbn\n"
    "1,Émile,1.234,2024-02-01,9780141439587\n2,Emma,12,1999-03-04,0141439580\n"
)


@pytest.mark.parametrize("suffix", DOCUMENTS)
def test_one_text_in_each_format(tmp_path, suffix):
    data = DOCUMENTS[suffix](TITLE, SECTIONS)
    write(tmp_path / f"a.{suffix}", data)
    write(tmp_path / "b.txt", "Something else")
    index = indexer.build(tmp_path, report=pytest.fail)
    for query in "lighthouse café", '"evening storms"', "crème", "łódź":
        assert [hit.fields["filetype"] for hit in index.search(query, correct=False)] == [suffix]
    document = index.search("crème")[0].fields
    assert document["title"] == ("a" if suffix in ("bib", "py") else TITLE)
    assert "A crème for 3 < 4 gulls." in document["text"]
    assert not index.search("aside hidelinks", correct=False)
    if suffix not in ("eml", "py"):
        last = document["sections"][-1]
        assert document["text"][last["start"] :].startswith("Evening storms\n")
        assert index.search("łódź")[0].anchor == last["anchor"] == "evening-storms"
    assert read_upload(f"a.{suffix}", data)["text"] == document["text"]


@pytest.mark.parametrize("suffix", ["docx", "odt", "pptx", "epub", "ipynb", *WORKBOOKS])
def test_a_file_that_is_cut_short_is_named(tmp_path, suffix):
    data = (
        WORKBOOKS[suffix]({"A": BOOKS}) if suffix in WORKBOOKS else DOCUMENTS[suffix]("", SECTIONS)
    )
    path = write(tmp_path / f"a.{suffix}", data[:60])
    with pytest.raises(SourceError, match=f"a.{suffix}: it is (damaged|not a whole)"):
        read_path(path)
    reports = []
    assert read_path(tmp_path, reports) == [] and len(reports) == 1


def test_content_outranks_a_wrong_suffix():
    assert read_upload("a.doc", DOCUMENTS["rtf"](TITLE, SECTIONS))["title"] == TITLE
    assert read_upload("download", DOCUMENTS["docx"](TITLE, SECTIONS))["title"] == TITLE


def test_mail_in_a_code_page_with_an_attachment():
    message = EmailMessage()
    message["Subject"], message["Date"] = "Zażółć", "Sat, 31 Dec 2022 23:30:00 -0500"
    message.set_content("gęślą <b> jaźń", charset="iso-8859-2", cte="quoted-printable")
    message.add_attachment(b"\0", "image", "png", filename="map.png")
    document = read_upload("a.eml", bytes(message))
    assert (document["title"], document["text"]) == ("Zażółć", "gęślą <b> jaźń\nmap.png")
    assert document["date"] == "2022-12-31T23:30:00-05:00"


def test_latex_keeps_code_links_and_notes():
    source = r"\texttt{ls} \verb|a_b%| \href{http://x}{site}\footnote{small} \emph{print}"
    assert read_upload("a.tex", source.encode())["text"] == "ls a_b% site small\nprint"
    example = b"Start like this:\n\\documentclass{book}\n\\begin{document}"
    assert read_upload("a.tex", example)["text"] == "Start like this:"


@pytest.mark.parametrize("suffix", WORKBOOKS)
@pytest.mark.parametrize(
    "rows",
    [
        BOOKS,
        [["Stock list"], [], *BOOKS],
        [[], BOOKS[0], [], BOOKS[1], [], [], BOOKS[2], []],
        [["", "", *row] for row in BOOKS],
        [[str(cell) for cell in row] for row in BOOKS],
        [*BOOKS, ["", "Total", 13.234]],
    ],
    ids=["clean", "title", "empty rows", "empty columns", "all text", "totals"],
)
def test_a_sheet_of_records_reads_as_its_csv(tmp_path, suffix, rows):
    path = write(tmp_path / f"a.{suffix}", WORKBOOKS[suffix]({"Books": rows, "Blank": []}))
    expected = read_path(write(tmp_path / "a.csv", BOOKS_CSV))
    assert read_path(path, []) == expected


@pytest.mark.parametrize("suffix", WORKBOOKS)
def test_the_decimal_mark_is_for_cells_of_text(tmp_path, suffix):
    rows = [["title", "price"], ["a", 1.234], ["b", "2,5"]]
    path = write(tmp_path / f"a.{suffix}", WORKBOOKS[suffix]({"A": rows}))
    for decimal in None, ",":
        assert [row["price"] for row in read_path(path, decimal=decimal)] == [1.234, 2.5]


@pytest.mark.parametrize("suffix", WORKBOOKS)
def test_sheets_that_hold_no_records_are_the_sections_of_a_page(tmp_path, suffix):
    sheets = {"Books": BOOKS, "Films": [["id", "name"], [1, "Up"]], "Costs": [["Crème", 3.5]]}
    data = WORKBOOKS[suffix](sheets)
    *rows, page = read_path(write(tmp_path / f"budget.{suffix}", data))
    assert [(row["doc_id"], row["sheet"]) for row in rows] == [
        ("1", "Books"),
        ("2", "Books"),
        ("Films:1", "Films"),
    ]
    assert (page["title"], page["text"]) == ("budget", "Costs\nCrème 3.5")
    assert read_upload(f"a.{suffix}", data)["headings"] == list(sheets)
