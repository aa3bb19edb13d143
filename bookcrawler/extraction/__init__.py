"""Turn a page or a file into a document; the crawler and the indexer share this."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bookcrawler.extraction.files import BINARY, FORMATS, extract_file, format_at
from bookcrawler.extraction.page import ExtractionError, Page, Section, doc_id_of
from bookcrawler.extraction.workbook import Fraction, page_of, sheets_of

if TYPE_CHECKING:
    from bookcrawler.extraction.html import extract_html
    from bookcrawler.extraction.markdown import extract_markdown
    from bookcrawler.extraction.pdf import extract_pdf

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


def __getattr__(name: str) -> Any:
    """The parsers are loaded on first use, as a search needs none of them."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{name.removeprefix('extract_')}"), name)
