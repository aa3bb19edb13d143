"""Read Markdown and its front matter."""

import re

from bookcrawler.extraction import extract_markdown
from indexer.ingest.files.decoding import decode, encoding_for
from indexer.ingest.reader_types import ReadContext
from indexer.ingest.records.plain import plain
from indexer.schema import Document

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_RESERVED = ("doc_id", "url", "text", "deleted", "fetched_at", "headings", "sections")


def fields(data: bytes, context: ReadContext) -> Document:
    declared, source = _front_matter(decode(data, encoding_for(data, context)))
    page = extract_markdown(source, context.address).fields()
    return page | declared | {"title": str(declared.get("title") or page["title"])}


def _front_matter(source: str) -> tuple[Document, str]:
    """The plain values and lists of a YAML header, and the text after it."""
    if not (match := _FRONT_MATTER.match(source)):
        return {}, source
    import yaml

    try:
        header = yaml.safe_load(match[1])
    except (yaml.YAMLError, ValueError, RecursionError):
        header = None
    if not isinstance(header, dict):  # so the dashes were a rule, and this is text
        return {}, source
    flat = {str(name).lower(): value for name, value in header.items() if _is_flat(value)}
    declared = {name: plain(value) for name, value in flat.items() if name not in _RESERVED}
    return declared, source[match.end() :]


def _is_flat(value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, list | dict | tuple | bytes | None) for item in items)
