"""Cut a document's text into sections, and those into passages."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from indexer.schema import MAIN_FIELD, Document
from indexer.segment.stored import StoredPassage

LONG_TEXT = 4000  # characters; a shorter text with no sections is left whole
PASSAGE = 1600  # about 250 words

# The best places to cut come first. A cut at any of them changes no token.
_BREAKS = [re.compile(end) for end in (r"\n", r"[.!?] |[。！？]", r"[ \t]|[、，]")]

_ENTRY = re.compile(r"(?:\. ?\.\s*|[^\W\d]\S*,?\s+)(?:\d{1,4}|[ivx]{1,5})(?:[-–,]\s?\d{1,4})*$")
_HEADING = re.compile(
    r"((?:[A-Z][a-z]+ )?(?:\d+|[A-Z](?=\.))(?:\.\d+)*[.:]? )?([^\W\da-z].{0,80}[^\s.,;:])"
)


def passages_of(document: Document) -> list[StoredPassage]:
    """They make up the text. There are none if it is to be left whole."""
    text = document.get(MAIN_FIELD) or ""
    sections = _sections(document.get("sections"), text)
    if len(text) <= LONG_TEXT and not sections:
        return []
    sections = {0: ("", "")} | sections
    return [
        StoredPassage(start, section, *sections[section], text[start:end])
        for section, section_end in pairwise([*sorted(sections), len(text)])
        for start, end in pairwise([section, *_cuts(text, section, section_end), section_end])
    ]


def heading_size(passage: StoredPassage) -> int:
    """How many of the characters of a section's first passage are its heading's line."""
    line = passage.text.partition("\n")[0]
    is_heading = passage.heading and " ".join(line.split()).startswith(passage.heading)
    return min(len(line) + 1, len(passage.text)) if is_heading and len(line) < PASSAGE // 4 else 0


def is_listing(lines: list[str]) -> bool:
    """Whether these are the lines of a table of contents or an index, which end in page numbers."""
    entries = sum(_ENTRY.search(line[-40:]) is not None for line in lines)
    return entries >= 3 and 5 * entries >= 2 * len(lines)


def is_list_of_links(document: Document) -> bool:
    """Whether a page is little else, as a site's table of contents is."""
    links = document.get("outlinks")
    return isinstance(links, list) and len(links) >= max(10, len(document[MAIN_FIELD]) / 60)


def headings_among(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """The lines that look like headings, and whether each is numbered, and so surely is one."""
    for line in lines:
        if found := _HEADING.fullmatch(line):
            yield found[2], bool(found[1])


def _sections(given: Any, text: str) -> dict[int, tuple[str, str]]:
    """Each heading and anchor, by its start. Any source may have a field of this name."""
    return {
        _word_start(text, each["start"]): (str(each.get("heading") or ""), each["anchor"])
        for each in (given if isinstance(given, list) else ())
        if isinstance(each, dict)
        and type(each.get("start")) is int
        and 0 <= each["start"] < len(text)
        and isinstance(each.get("anchor"), str)
    }


def _word_start(text: str, at: int) -> int:
    space = text.rfind(" ", 0, at)
    return max(space, text.rfind("\n", max(space, 0), at)) + 1


def _cuts(text: str, start: int, end: int) -> Iterator[int]:
    """Into parts of about equal size."""
    count = -(-(end - start) // PASSAGE)
    for number in range(1, count):
        at = start + number * (end - start) // count
        found = (each.search(text, at - PASSAGE // 8, at + PASSAGE // 8) for each in _BREAKS)
        if best := next(filter(None, found), None):
            yield best.end()
