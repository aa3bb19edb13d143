"""Read a saved HTML page as the crawler reads a fetched one."""

from bookcrawler.extraction import extract_html
from indexer.ingest.decoding import encoding_of, tidy
from indexer.ingest.source import Document


def fields(data: bytes, encoding: str | None) -> Document:
    from w3lib.encoding import html_to_unicode

    header = f"text/html; charset={encoding}" if encoding else None
    _, source = html_to_unicode(header, data, auto_detect_fun=encoding_of)
    return extract_html(tidy(source), "", links=False).fields()
