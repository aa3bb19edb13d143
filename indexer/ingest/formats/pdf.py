"""Read a PDF file as the crawler reads a fetched one."""

from bookcrawler.extraction import extract_pdf
from indexer.ingest.reader_types import ReadContext
from indexer.schema import Document


def fields(data: bytes, context: ReadContext) -> Document:
    return extract_pdf(data, "").fields()
