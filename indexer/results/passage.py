"""A part of a document that a link can lead to."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import quote

from indexer.ingest.reader_types import FILE_FIELDS
from indexer.schema import MAIN_FIELD


@dataclass(frozen=True, slots=True)
class Passage:
    """The few hundred words of a section, a PDF page or a short document that match best."""

    doc_id: str
    url: str  # with the section's anchor
    heading: str
    text: str
    score: float
    section_start: int  # in the document's text
    title: str = ""  # of the document

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def whole_text(document: Mapping[str, Any], searched: Iterable[str]) -> str:
    """Its text or, as a table's row may have none, the words in its other fields."""
    if text := document.get(MAIN_FIELD):
        return str(text)
    wanted = set(searched).difference(("title", *FILE_FIELDS))
    values = (value for name, value in document.items() if name in wanted)
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return "\n".join(item for item in items if isinstance(item, str) and item)


def deep_link(url: str, anchor: str | None) -> str:
    if not (url and anchor) or "#" in url:
        return url
    return f"{url}#{quote(anchor, safe='=/:@!$&()*+,;%')}"
