"""What extraction gives back."""

import hashlib
from dataclasses import dataclass, field
from typing import Any


class ExtractionError(Exception):
    """No text can be read from the file; the message gives the reason."""


def doc_id_of(url: str) -> str:
    """The stable id of a URL: the first 12 hex digits of its SHA-1."""
    data = url.encode("utf-8", "surrogatepass")
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()[:12]


@dataclass(frozen=True, slots=True)
class Section:
    """A place in a page that a link can point at."""

    heading: str
    anchor: str  # the URL fragment without "#"; "page=N" in a PDF
    start: int  # character offset in the page's text


@dataclass(frozen=True, slots=True)
class Page:
    """The content of a page, with what it tells a crawler."""

    title: str
    text: str
    description: str = ""
    language: str = ""
    date: str | None = None  # ISO 8601
    headings: list[str] = field(default_factory=list)  # with or without an anchor
    sections: list[Section] = field(default_factory=list)
    outlinks: list[str] = field(default_factory=list)  # of the content, with their fragments
    links: list[str] = field(default_factory=list)  # of the whole page, for a crawler to follow
    canonical: str | None = None  # absolute, but not judged: it may be a file: URL
    robots: list[tuple[str, str]] = field(default_factory=list)  # (meta name, content)
    refresh: str | None = None
    looks_like_shell: bool = False

    def fields(self) -> dict[str, Any]:
        """The page as document fields; of the empty ones, only title and text are kept."""
        optional = {
            "description": self.description,
            "language": self.language,
            "date": self.date,
            "headings": list(self.headings),
            "sections": [
                {"heading": section.heading, "anchor": section.anchor, "start": section.start}
                for section in self.sections
            ],
            "outlinks": list(self.outlinks),
        }
        filled = {name: value for name, value in optional.items() if value}
        return {"title": self.title, "text": self.text, **filled}
