"""Read a PDF file as the crawler reads a fetched one."""

from bookcrawler.extraction import extract_pdf
from indexer.ingest.source import Document, Reading


def fields(data: bytes, reading: Reading) -> Document:
    return extract_pdf(data, "").fields()
