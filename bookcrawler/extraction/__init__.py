"""Turn an HTML page or a PDF into a document; the crawler and the indexer share this."""

from bookcrawler.extraction.html import extract_html
from bookcrawler.extraction.page import ExtractionError, Page, Section, doc_id_of
from bookcrawler.extraction.pdf import extract_pdf

__all__ = ["ExtractionError", "Page", "Section", "doc_id_of", "extract_html", "extract_pdf"]
