"""Leave out what most pages of a site repeat, whatever its markup: menus, banners, footers.

This is site-level template detection, where main_content.py judges one page alone. It works on
extracted documents: take the `signature` of up to SAMPLE_SIZE pages in each of a document's
`families`, find what is `repeated` in those, and `strip` the document of it.
"""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Set
from itertools import accumulate, compress, groupby
from typing import Any
from zlib import crc32

SAMPLE_SIZE = 50

_EDGE_LINES = 400  # how many lines, and links, at each end of a page are compared
_LABEL_LENGTH = (
    40  # characters; amid a page's own text, less than this is a label such as "Example"
)
_PARAGRAPH_LENGTH = 200
_MAX_INNER_BLOCKS = 4
_SENTENCE = re.compile(r"[^\d©]{,39}[.!?]")  # a short sentence is no menu, and costs little to keep
_SITE = re.compile(r"\w+://[^/]*|")

Fields = Mapping[str, Any]


def families(document: Fields) -> tuple[str, str]:
    """The two groups of pages that it may share furniture with: site and language, and folder."""
    path = document["url"].partition("?")[0]
    site = f"{document.get('language') or ''} {_SITE.findall(path)[0]}"
    return site, posixpath.dirname(path.removesuffix("/index.html").rstrip("/")) + "/"


def signature(document: Fields) -> set[int]:
    """The hashes of the lines and links near the start and the end of a page."""
    lines = _line_hashes(document)
    links = [_hash(url) for url in document.get("outlinks") or []]
    return {key for keys in (lines, links) for key in (*keys[:_EDGE_LINES], *keys[-_EDGE_LINES:])}


def repeated(signatures: Collection[Set[int]]) -> set[int]:
    """The hashes that are on more than half of the pages plus two: 5 of 5, or 28 of 50."""
    counts = Counter(key for keys in signatures for key in keys)
    return {key for key, count in counts.items() if count > len(signatures) / 2 + 2}


def strip(document: Fields, furniture: Set[int]) -> dict[str, Any]:
    """The document's `text`, `headings`, `sections` and `outlinks`, less the furniture."""
    lines = document["text"].split("\n")
    headings = document.get("headings") or []
    repeats = [key in furniture for key in _line_hashes(document)]
    kept = _lines_to_keep(repeats, lines, {document.get("title"), *headings})
    left = list(compress(lines, kept))
    gone = set(lines).difference(left)
    # The offset of each line in the text, before and after, to move the sections by.
    old_starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    widths = ((len(line) + 1) * keep for line, keep in zip(lines, kept, strict=True))
    new_starts = list(accumulate(widths, initial=0))
    sections = (
        {**section, "start": new_starts[bisect_left(old_starts, section["start"])]}
        for section in document.get("sections") or []
        if section["heading"] not in gone
    )
    return {
        "text": "\n".join(left),
        "headings": [heading for heading in headings if heading not in gone] or None,
        "sections": [one for one in sections if one["start"] < new_starts[-1]] or None,
        "outlinks": [u for u in document.get("outlinks") or [] if _hash(u) not in furniture]
        or None,
    }


def _lines_to_keep(repeats: list[bool], lines: list[str], headings: set[str | None]) -> list[bool]:
    """Whether each line stays. Versions of one page repeat each other too, and keep their text."""
    own = [line for line, repeat in zip(lines, repeats, strict=True) if not repeat]
    prose = {line for line in compress(lines, repeats) if len(line) >= _PARAGRAPH_LENGTH}
    kept = [True] * len(lines)
    if headings.issuperset(own):  # Only headings would be left.
        return kept
    if sum(map(len, prose)) > sum(map(len, own)):  # The repeated paragraphs are the content.
        repeats = [
            repeat and line not in prose for line, repeat in zip(lines, repeats, strict=True)
        ]
    for start, end in _furniture_blocks(repeats, lines):
        heads_own_text = lines[end - 1] in headings and end < len(lines)  # as "Synopsis" does
        kept[start:end] = [False] * (end - start - 1) + [heads_own_text]
    return kept


def _furniture_blocks(repeats: list[bool], lines: list[str]) -> list[tuple[int, int]]:
    """The runs of repeated lines that are furniture: those at the page's ends, and a few inside."""
    outer: list[tuple[int, int]] = []
    inner: list[tuple[int, int]] = []
    num_own = repeats.count(False)
    own_before = end = 0
    for is_repeat, run in groupby(repeats):
        start = end
        end += len(list(run))
        if not is_repeat:
            own_before += end - start
        elif not _SENTENCE.fullmatch(words := " ".join(lines[start:end])):
            if min(own_before, num_own - own_before) <= 1:
                outer.append((start, end))
            elif len(words) >= _LABEL_LENGTH:
                inner.append((start, end))
    # Many repeats all through a page are the text that its versions share.
    return outer + inner if len(inner) <= _MAX_INNER_BLOCKS else outer


def _line_hashes(document: Fields) -> list[int]:
    """A heading hashes differently, so that it is not taken for its entry in the site's menu."""
    headings = set(document.get("headings") or [])
    return [_hash(line) ^ (line in headings) for line in document["text"].split("\n")]


def _hash(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))
