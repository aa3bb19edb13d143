"""Turn a page or a file into a document; the crawler and the indexer share this."""

from bookcrawler.extraction.files import BINARY, FORMATS, extract_file, format_at
from bookcrawler.extraction.html import extract_html
from bookcrawler.extraction.markdown import extract_markdown
from bookcrawler.extraction.page import ExtractionError, Page, Section, doc_id_of
from bookcrawler.extraction.pdf import extract_pdf
from bookcrawler.extraction.workbook import Fraction, page_of, sheets_of

__all__ = [
    "BINARY",
    "FORMATS",
    "ExtractionError",
    "Fraction",
    "Page",
    "Section",
    "doc_id_of",
    "extract_file",
    "extract_html",
    "extract_markdown",
    "extract_pdf",
    "format_at",
    "page_of",
    "sheets_of",
]
