"""Read a PDF file as the crawler reads a fetched one."""

from bookcrawler.extraction import extract_pdf
from indexer.ingest.source import Document, ReadContext


def fields(data: bytes, context: ReadContext) -> Document:
    return extract_pdf(data, "").fields()
