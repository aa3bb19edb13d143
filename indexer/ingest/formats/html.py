"""Read a saved HTML page as the crawler reads a fetched one."""

from bookcrawler.extraction import extract_html
from indexer.ingest.files.decoding import encoding_for, tidy
from indexer.ingest.reader_types import ReadContext, UnreadableError
from indexer.schema import Document

_LONGEST_NOTICE = 500  # characters; a page that forwards and says more than this is indexed


def fields(data: bytes, context: ReadContext) -> Document:
    from w3lib.encoding import html_body_declared_encoding, html_to_unicode

    charset = context.options.encoding or html_body_declared_encoding(data)
    charset = charset or encoding_for(data, context)
    _, source = html_to_unicode(f"text/html; charset={charset}", data)
    page = extract_html(tidy(source), context.address, links=False)
    if page.refresh and len(page.text) < _LONGEST_NOTICE:
        raise UnreadableError("it only forwards to another page")
    return page.fields()
