import os
from datetime import datetime

import pytest
from pdf_maker import make_pdf
from source_files import read_path, write

from bookcrawler.extraction import doc_id_of
from indexer.errors import SourceError
from indexer.ingest import read_text, read_upload, reading


def test_a_files_url_is_its_path(tmp_path):
    path = write(tmp_path / "notes.txt", "Café notes \r\n\r\nMore\r\n")
    url = str(path.resolve())
    os.utime(path, (datetime(2024, 1, 31, 23, 30).timestamp(),) * 2)
    file = {"filename": "notes.txt", "filetype": "txt", "modified": "2024-01-31"}
    page = {"title": "Café notes", "text": "Café notes\n\nMore"}
    assert read_path(path) == [{"doc_id": doc_id_of(url), "url": url, **file, **page}]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Charlotte Brontë’s novel costs £5", "cp1252"),
        ("Война и мир — роман Льва Толстого", "cp1251"),
        ("日本語の表示を確認する", "cp932"),
        ("Zażółć gęślą jaźń", "utf-16"),
        ("Война и мир — роман Льва Толстого", "utf-16"),
        ("a +AGE- b ~{ab~}", "utf-8"),
    ],
)
def test_encodings(tmp_path, text, encoding):
    path = write(tmp_path / "a.txt", text.encode(encoding))
    reports = []
    assert read_text(path) == read_path(path, reports)[0]["text"] == text
    assert [f"read as {encoding}" in each for each in reports] == [True] * ("cp" in encoding)
    assert read_upload("a.html", f"<p>{text}</p>".encode(encoding))["text"] == text


def test_an_encoding_can_be_named_or_declared(tmp_path):
    text = "Zażółć gęślą jaźń"
    path = write(tmp_path / "a.txt", text.encode("cp1250"))
    assert read_path(path, encoding="cp1250")[0]["text"] == text
    with pytest.raises(SourceError, match="--encoding"):
        read_path(path, encoding="utf-8")
    path = write(tmp_path / "a.html", f"<meta charset=iso-8859-2><p>{text}".encode("iso-8859-2"))
    assert read_path(path)[0]["text"] == text


def test_markdown_has_sections_and_front_matter():
    source = (
        "---\nTitle: Guide\ndate: 2024-01-31\ntags: [a, b]\nurl: /x\n---\n"
        "# The `run()` call\n\nSee [the *docs*](http://x).\n\n## Cookies\n\n## Cookies\n\n"
        "## Own {#mine}\n\n```\n# not a heading\n```\n"
    )
    document = read_upload("a.md", source.encode())
    assert (document["title"], document["date"], document["tags"]) == (
        "Guide",
        "2024-01-31",
        ["a", "b"],
    )
    assert (
        document["text"] == "The run() call\nSee the docs.\nCookies\nCookies\nOwn\n# not a heading"
    )
    anchors = [section["anchor"] for section in document["sections"]]
    assert anchors == ["the-run-call", "cookies", "cookies-1", "mine"]
    assert "url" not in document


def test_uploads_are_known_by_their_content():
    data = make_pdf("Annual report")
    assert read_upload("a.pdf", data) == read_upload("download", data)
    assert read_upload("a.txt", b"one")["doc_id"] != read_upload("a.txt", b"two")["doc_id"]
    assert read_upload("Long read.txt", b"word " * 99)["title"] == "Long read"


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.pdf", make_pdf("x", encrypted=True), "encrypted"),
        ("a.docx", b"PK", "damaged"),
        ("a.csv", b"id,text\n1,x", "only a page, a document or a workbook"),
        ("a.txt", bytes(range(256)), "binary"),
        ("a.txt", b"", "empty"),
        ("a.html", b"<script>x()</script>", "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused_uploads(name, data, reason):
    with pytest.raises(SourceError, match=f"{name}: .*{reason}"):
        read_upload(name, data)


def test_size_limit(tmp_path, monkeypatch):
    monkeypatch.setitem(reading.MAX_PAGE_BYTES, "text", 3)
    with pytest.raises(SourceError, match="past the limit"):
        read_path(write(tmp_path / "a.txt", "four"))
