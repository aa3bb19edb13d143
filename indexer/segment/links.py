"""What a segment's pages link to, and the addresses by which they are linked to."""

from array import array

import numpy as np
from xxhash import xxh3_64_intdigest

from indexer.schema import Document, address_of
from indexer.segment.stored import OUTLINE_FIELDS
from indexer.storage.arrays import NamedArrays, narrow


def link_key(url: str) -> int:
    """A folder's index page is the folder, as web servers have it."""
    page, mark, anchor = url.partition("#")
    return xxh3_64_intdigest(f"{page.removesuffix('index.html')}{mark}{anchor}".encode()) >> 1


class LinkWriter:
    def __init__(self) -> None:
        self._pages, self._page_keys = array("q"), array("q")
        self._sources, self._targets = array("q"), array("q")

    def add(self, doc_num: int, document: Document) -> None:
        """A page is a document with a URL and an outline. Its links to itself do not count."""
        url, outlinks = address_of(document), document.get("outlinks")
        if not url or document.keys().isdisjoint(OUTLINE_FIELDS):
            return
        self._pages.append(doc_num)
        self._page_keys.append(link_key(url))
        links = (
            [link for link in outlinks if isinstance(link, str)] if type(outlinks) is list else []
        )
        links = [link for link in links if link.partition("#")[0] != url]
        targets = set(map(link_key, {*links, *(link.partition("#")[0] for link in links)}))
        self._targets.extend(sorted(targets))
        self._sources.extend([doc_num] * len(targets))

    def arrays(self) -> NamedArrays:
        return {
            "page.doc_nums": narrow(self._pages),
            "page.keys": np.array(self._page_keys),
            "link.sources": narrow(self._sources),
            "link.targets": np.array(self._targets),
        }
