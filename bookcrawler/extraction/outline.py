"""Make a page of plain text under headings."""

import re
from collections import Counter
from collections.abc import Iterable

from bookcrawler.extraction.page import Page, Section
from bookcrawler.extraction.text import MAX_HEADING


def page_from_parts(title: str, parts: Iterable[tuple[str, str]]) -> Page:
    """Each part is a heading, which may be empty, and the text under it."""
    lines: list[str] = []
    sections: list[Section] = []
    used: Counter[str] = Counter()
    start = 0
    for heading, text in parts:
        if heading := " ".join(heading.split()):
            name = heading[:MAX_HEADING]
            sections.append(Section(name, unique_anchor(slug_of(name) or "section", used), start))
        for line in filter(None, (" ".join(line.split()) for line in [heading, *text.split("\n")])):
            lines.append(line)
            start += len(line) + 1
    headings = [section.heading for section in sections]
    return Page(" ".join(title.split()), "\n".join(lines), headings=headings, sections=sections)


def split_at(heading: re.Pattern[str], text: str) -> Iterable[tuple[str, str]]:
    """The parts of a text. The pattern's one group is a heading's words."""
    pieces = ["", *heading.split(text)]
    return zip(pieces[::2], pieces[1::2], strict=True)


def slug_of(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def unique_anchor(slug: str, used: Counter[str]) -> str:
    """An anchor that differs from those before it, which `used` counts."""
    used[slug] += 1
    return f"{slug}-{used[slug] - 1}" if used[slug] > 1 else slug
