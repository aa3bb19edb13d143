"""Keep the server's folders out of what visitors see."""

import os
import re

from indexer.display import is_link
from indexer.ingest import Document
from indexer.ingest.files import sniffing

# The shape of a doc_id that is a hash. It is not hashed again here, as the file may have moved.
_FROM_A_PATH = re.compile("[0-9a-f]{12}")


def public_url(document: Document) -> str:
    """A document's URL or, if it was read from a file, only that file's name."""
    url: str = document.get("url", "")
    if is_link(url) or not _FROM_A_PATH.fullmatch(document["doc_id"]):
        return url
    name = url.partition("::")[0].rpartition("/")[2]  # An archive's own path follows the "::".
    # A record's URL may be relative to its site, as "/blog/hello" is, and has to stay whole.
    is_page = name == document.get("filename") or sniffing.format_by_name(name) in sniffing.PAGES
    is_file = is_page or os.path.isfile(url)  # noqa: PTH113
    return name if is_file else url
