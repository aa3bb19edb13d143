"""Read the text of a PDF, one section a page."""

from __future__ import annotations

import re
import threading
from contextlib import closing
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote

from bookcrawler.extraction.metadata import iso_date
from bookcrawler.extraction.page import ExtractionError, Page, Section
from bookcrawler.extraction.typesetting import mend_words

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument  # type: ignore[import-untyped]

MAX_BYTES = 512 * 2**20
MAX_PAGES = 20_000
MAX_TITLE = 200

# PDFium keeps global state, so two threads inside it crash the process.
_PDFIUM = threading.Lock()
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\xad\ufffe\uffff]")
# What word processors leave in the title field when the author has set none.
_PLACEHOLDER_TITLE = re.compile(
    r"^(untitled|unknown|microsoft \w+ - |powerpoint presentation)"
    r"|\.(docx?|pptx?|xlsx?|odt|rtf|dvi|tex|indd|qxd|pdf)$",
    re.IGNORECASE,
)


def extract_pdf(data: bytes, url: str) -> Page:
    """Read a PDF, or raise ExtractionError: encrypted, corrupt, scanned or past a limit."""
    import pypdfium2

    if len(data) > MAX_BYTES:
        raise ExtractionError(f"the PDF is past the limit of {MAX_BYTES >> 20} MiB")
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            return _read(pdf, url)
    except pypdfium2.PdfiumError as error:
        locked = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        reason = "encrypted" if error.err_code in locked else "corrupt"
        raise ExtractionError(f"the PDF is {reason}") from error


def _read(pdf: PdfDocument, url: str) -> Page:
    if len(pdf) > MAX_PAGES:
        raise ExtractionError(f"the PDF is past the limit of {MAX_PAGES:,} pages")
    outline = _outline(pdf)
    texts: list[str] = []
    sections: list[Section] = []
    start = 0
    pages = mend_words([_page_text(pdf, index) for index in range(len(pdf))])
    for index, page in enumerate(pages):
        lines = map(str.strip, _NOT_TEXT.sub("", page).splitlines())
        if text := "\n".join(filter(None, lines)):
            heading = outline[index][0] if index in outline else f"Page {index + 1}"
            sections.append(Section(heading, f"page={index + 1}", start))
            texts.append(text)
            start += len(text) + 1
    if not texts:
        raise ExtractionError("the PDF has no text (it is scanned, or blank)")
    created = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", _info(pdf, "CreationDate"))
    return Page(
        title=title_of(_info(pdf, "Title"), texts[0], url),
        text="\n".join(texts),
        description=_info(pdf, "Subject"),
        date=iso_date("-".join(created.groups())) if created else None,
        headings=[heading for headings in outline.values() for heading in headings],
        sections=sections,
    )


def _page_text(pdf: PdfDocument, index: int) -> str:
    with closing(pdf[index]) as page, closing(page.get_textpage()) as text:
        return str(text.get_text_range())


def _outline(pdf: PdfDocument) -> dict[int, list[str]]:
    """The titles of the bookmarks, by the index of the page that they point at."""
    outline: dict[int, list[str]] = {}
    for bookmark in pdf.get_toc():
        target = bookmark.get_dest()
        try:
            title = " ".join(_NOT_TEXT.sub("", bookmark.get_title()).split())
        except UnicodeDecodeError:
            continue
        if title and target and (index := target.get_index()) is not None:
            outline.setdefault(index, []).append(title)
    return outline


def _info(pdf: PdfDocument, key: str) -> str:
    try:
        return " ".join(_NOT_TEXT.sub("", pdf.get_metadata_value(key)).split())
    except UnicodeDecodeError:
        return ""


def title_of(declared: str, first_page: str, url: str) -> str:
    """The declared title unless it is a placeholder, else the first line, else the file's name."""
    if declared and not _PLACEHOLDER_TITLE.search(declared):
        return declared
    first_line = first_page.partition("\n")[0]
    if len(first_line) <= MAX_TITLE and any(map(str.isalpha, first_line)):
        return first_line
    return unquote(PurePosixPath(url.partition("?")[0]).stem)
