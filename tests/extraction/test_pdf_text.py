from concurrent.futures import ThreadPoolExecutor

import pytest
from pdf_maker import make_pdf

from bookcrawler.extraction import ExtractionError, extract_pdf, pdf
from bookcrawler.extraction.typesetting import mend_words

URL = "https://example.org/report.pdf"


def test_each_page_with_text_is_a_section():
    page = extract_pdf(make_pdf("First page\nof two lines", "", "Third", title="Report"), URL)
    assert (page.title, page.date) == ("Report", "2024-01-31")
    assert page.text == "First page\nof two lines\nThird"
    assert [(s.anchor, s.start) for s in page.sections] == [("page=1", 0), ("page=3", 24)]


@pytest.mark.parametrize("title", ["", "Microsoft Word - draft3.docx", "untitled"])
def test_the_first_line_stands_in_for_a_useless_title(title):
    assert extract_pdf(make_pdf("Annual report\nText", title=title), URL).title == "Annual report"


def test_a_word_broken_across_lines_is_mended():
    assert "information" in extract_pdf(make_pdf("Some infor-\nmation here"), URL).text


@pytest.mark.parametrize(
    ("typeset", "text"),
    [
        ("the Franco-\nPrussian war", "the Franco-Prussian war"),
        ("a state-of-\nthe-art mill", "a state-of-the-art mill"),
        ("to re-\nsign, or re-sign", "to re-sign, or re-sign"),
        ("a well-\nknown well, known here", "a well-known well, known here"),
        ("a data-\nbase: data, base, database", "a database: data, base, database"),
    ],
)
def test_a_compound_keeps_its_own_hyphen(typeset, text):
    assert extract_pdf(make_pdf(typeset), URL).text == text


def test_loose_accents_and_wrapped_chinese_are_mended():
    latin = "Schr¨odinger, Mart´ın, fa¸cade, tr`es, `echo`, it´s"
    pages = [latin, "记录\r\n明天坐火车去北\r\n京开会。\r\n完"]
    assert mend_words(pages) == [
        "Schrödinger, Martín, façade, très, `echo`, it´s",
        "记录\n明天坐火车去北京开会。\n完\n",
    ]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (make_pdf("Secret", encrypted=True), "encrypted"),
        (b"%PDF-1.7\nnonsense", "corrupt"),
        (b"", "corrupt"),
        (make_pdf("", ""), "scanned"),
    ],
    ids=["encrypted", "nonsense", "empty", "scanned"],
)
def test_failures_give_the_reason(data, reason):
    with pytest.raises(ExtractionError, match=reason):
        extract_pdf(data, URL)


def test_page_limit(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAGES", 1)
    with pytest.raises(ExtractionError, match="past the limit"):
        extract_pdf(make_pdf("a", "b"), URL)


def test_threads_can_extract_at_once():
    texts = [f"Text {number}" for number in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: extract_pdf(make_pdf(text), URL).text, texts)) == texts
