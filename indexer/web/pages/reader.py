"""Cut a document into the parts and sections that its page shows."""

import re
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import urlencode

from indexer.ingest import Document
from indexer.web.pages.code_blocks import Block, blocks

PART_LENGTH = 100_000  # characters on one page, or a little more to end on a whole line

_LINE_END = re.compile(r".{0,2000}\n|\S{0,100}")


@dataclass(frozen=True, slots=True)
class ReaderSection:
    start: int
    heading: str
    blocks: list[Block]


def href(doc_id: str, query: str = "", start: int | None = None) -> str:
    """A link into the reader. Its fragment is an offset, so that no document names an element."""
    address = f"document?{urlencode({'id': doc_id} | ({'q': query} if query else {}))}"
    return address if start is None else f"{address}&at={start}#at-{start}"


def _headings(document: Document) -> dict[int, str]:
    """The headings by their offsets. Any source may have a `sections` field, so it is checked."""
    given = document.get("sections")
    length = len(document.get("text", ""))
    return {
        each["start"]: str(each.get("heading") or "")
        for each in (given if isinstance(given, list) else ())
        if isinstance(each, dict) and type(each.get("start")) is int and 0 <= each["start"] < length
    }


def count_parts(document: Document) -> int:
    return max(0, len(document.get("text", "")) - 1) // PART_LENGTH + 1


def sections(document: Document, part: int) -> list[ReaderSection]:
    """The sections of one part of a document. Parts count from 1."""
    text = document.get("text", "")
    headings = _headings(document)

    def boundary(at: int) -> int:
        """The end of the line at an offset, or the start of a section if that comes first."""
        line = _LINE_END.match(text, at) if 0 < at < len(text) else None
        end = line.end() if line else min(at, len(text))
        return min((start for start in headings if at <= start < end), default=end)

    first, last = boundary((part - 1) * PART_LENGTH), boundary(part * PART_LENGTH)
    cuts = sorted({first, last, *(start for start in headings if first < start < last)})
    return [
        _section(text[start:end], start, headings.get(start, "")) for start, end in pairwise(cuts)
    ]


def _section(text: str, start: int, heading: str) -> ReaderSection:
    if heading and text.partition("\n")[0].strip() == heading:
        text = text.partition("\n")[2]
    return ReaderSection(start, heading, blocks(text))
