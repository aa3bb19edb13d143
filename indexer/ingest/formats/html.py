"""Read a saved HTML page as the crawler reads a fetched one."""

from bookcrawler.extraction import extract_html
from indexer.ingest.files.decoding import encoding_of, tidy
from indexer.ingest.source import Document, UnreadableError

_NOTICE = 500  # characters


def fields(data: bytes, encoding: str | None) -> Document:
    from w3lib.encoding import html_body_declared_encoding, html_to_unicode

    charset = encoding or html_body_declared_encoding(data) or encoding_of(data)
    _, source = html_to_unicode(f"text/html; charset={charset}", data)
    page = extract_html(tidy(source), "", links=False)
    if page.refresh and len(page.text) < _NOTICE:
        raise UnreadableError("it only forwards to another page")
    return page.fields()
