"""A part of a document that a link can lead to."""

from dataclasses import dataclass
from urllib.parse import quote


@dataclass(frozen=True, slots=True)
class Passage:
    """The few hundred words of a section, a PDF page or a short document that match best."""

    doc_id: str
    url: str  # with the section's anchor
    heading: str
    text: str
    score: float
    section_start: int  # in the document's text


def deep_link(url: str, anchor: str | None) -> str:
    if not (url and anchor) or "#" in url:
        return url
    return f"{url}#{quote(anchor, safe='=/:@!$&()*+,;%')}"
