"""Cut a snippet out of a text, given where the matches are."""

import re
from typing import NamedTuple

SHORT = 300  # characters; a text up to this long is its own snippet
SIZE = 250  # of a snippet from a longer one
LEAD = 40  # of them before the first match

_AFTER_TITLE = re.compile(r"[.:]?\s[\s.:—–-]*|[.:]?$")
_SENTENCE_END = re.compile(r"[.!?:。！？\n](?:(?<![.!?:])|\s)\s*")
_SPACE = re.compile(r"\s+")


class Snippet(NamedTuple):
    text: str
    highlights: list[tuple[int, int]]
    anchor: str | None = None  # of the section that it is from, unless that opens the document


def after_title(text: str, title: str) -> int:
    """Where the text goes on after repeating the title as a line or sentence of its own."""
    if not (title and text.startswith(title)):
        return 0
    gap = _AFTER_TITLE.match(text, len(title))
    goes_on = gap and gap[0] == " " and text[gap.end() : gap.end() + 1].islower()
    return gap.end() if gap and not goes_on else 0


def window(text: str, begin: int, focus: int) -> tuple[int, int]:
    """The part of text[begin:] to show for matches from `focus` on: whole words, if it has any."""
    size = len(text)
    start = focus - LEAD if focus - LEAD + SIZE < size else size - SIZE
    if start <= begin:
        start = begin
    elif ends := list(_SENTENCE_END.finditer(text, start, focus)):
        start = ends[-1].end()
    elif space := _SPACE.search(text, start, focus):
        start = space.end()
    if (end := start + SIZE) >= size:
        return start, size
    cut = end - LEAD + text[end - LEAD : end + 1].replace("\n", " ").rfind(" ")
    return start, cut if cut >= end - LEAD and cut > focus else end


def excerpt(
    text: str,
    start: int,
    end: int,
    marks: list[tuple[int, int]],
    before: bool,
    after: bool,
    anchor: str | None,
) -> Snippet:
    """text[start:end] on one line, with its marks, and with dots where there is more."""
    shown = text[start:end]
    if marks and (marks[0][0] < start or marks[-1][1] > end):
        marks = [
            (a if a > start else start, b if b < end else end)
            for a, b in marks
            if a < end and b > start
        ]
    if shift := (len("… ") if before else 0) - start:
        marks = [(a + shift, b + shift) for a, b in marks]
    if before:
        shown = f"… {shown}"
    if not shown.isprintable() or "  " in shown or shown != shown.strip():
        marks = [(_on_one_line(shown, a + 1) - 1, _on_one_line(shown, b)) for a, b in marks]
        shown = " ".join(shown.split())
    return Snippet(f"{shown} …" if after else shown, marks, anchor)


def _on_one_line(text: str, end: int) -> int:
    return len(" ".join(text[:end].split()))
