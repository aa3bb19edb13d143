"""Choose the documents that a page of the list shows."""

import indexer
from indexer.analysis import fold
from indexer.ingest import Document
from indexer.web.common.uploads import uploaded

PAGE_SIZE = 25


def documents(
    index: indexer.Index, query: str, only_uploads: bool, page: int
) -> tuple[list[Document], int]:
    """One page of documents, and how many all pages have. With no query, the latest come first."""
    offset = (page - 1) * PAGE_SIZE
    if query and not only_uploads:
        found = index.search(query, PAGE_SIZE, offset=offset, match="all")
        if found.total:
            return [hit.short_fields for hit in found], found.total
    if query or only_uploads:  # An upload is also known by its file's name, which is not searched.
        named = [
            each
            for each in uploaded(index)
            if fold(query) in fold(f"{each['filename']} {each.get('title', '')}")
        ]
        return named[offset : offset + PAGE_SIZE], len(named)
    end = max(0, len(index) - offset)  # The index lists them from the oldest.
    return list(index.documents(max(0, end - PAGE_SIZE), min(end, PAGE_SIZE)))[::-1], len(index)
