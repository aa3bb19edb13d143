"""Cut a document into the parts and sections that its page shows."""

import re
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import urlencode

from indexer.ingest import Document
from indexer.web.pages.blocks import Block, blocks

PART = 100_000  # characters on one page, or a little more to end on a whole line

_LINE_END = re.compile(r".{0,2000}\n|\S{0,100}")


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    heading: str
    blocks: list[Block]


def href(doc_id: str, query: str = "", start: int | None = None) -> str:
    """Fragments are offsets, so a document cannot choose the id of an element."""
    address = f"document?{urlencode({'id': doc_id} | ({'q': query} if query else {}))}"
    return address if start is None else f"{address}&at={start}#at-{start}"


def _headings(document: Document) -> dict[int, str]:
    """By start, of the sections that are well formed: any source may have a field of this name."""
    given, length = document.get("sections"), len(document.get("text", ""))
    return {
        each["start"]: str(each.get("heading") or "")
        for each in (given if isinstance(given, list) else ())
        if isinstance(each, dict) and type(each.get("start")) is int and 0 <= each["start"] < length
    }


def count_parts(document: Document) -> int:
    return max(0, len(document.get("text", "")) - 1) // PART + 1


def passages(document: Document, part: int) -> list[Passage]:
    text = document.get("text", "")
    headings = _headings(document)

    def boundary(at: int) -> int:
        line = _LINE_END.match(text, at) if 0 < at < len(text) else None
        end = line.end() if line else min(at, len(text))
        return min((start for start in headings if at <= start < end), default=end)

    first, last = boundary((part - 1) * PART), boundary(part * PART)
    cuts = sorted({first, last, *(start for start in headings if first < start < last)})
    return [
        _passage(text[start:end], start, headings.get(start, "")) for start, end in pairwise(cuts)
    ]


def _passage(text: str, start: int, heading: str) -> Passage:
    if heading and text.partition("\n")[0].strip() == heading:
        text = text.partition("\n")[2]
    return Passage(start, heading, blocks(text))
