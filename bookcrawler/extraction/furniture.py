"""Leave out what most pages of a site repeat, whatever its markup: menus, banners, footers.

This works on extracted documents, from a crawl or from a folder. Take the `signature` of up to
SAMPLE members of each of a document's `families`, and `strip` it of what is `repeated` in them.
"""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Set
from itertools import accumulate, compress, groupby
from typing import Any
from zlib import crc32

SAMPLE = 50

_ENDS = 400  # lines, and links, at each end of a page
_LABEL = 40  # characters; amid a page's own text, less than this is a label such as "Example"
_PARAGRAPH = 200
_MAX_INNER = 4
_SENTENCE = re.compile(r"[^\d©]{,39}[.!?]")  # alone, that is no menu, and costs little to keep
_SITE = re.compile(r"\w+://[^/]*|")

Document = Mapping[str, Any]


def families(document: Document) -> tuple[str, str]:
    """Whose furniture a page may have: its site's in its language, and its folder's."""
    path = document["url"].partition("?")[0]
    site = f"{document.get('language') or ''} {_SITE.findall(path)[0]}"
    return site, posixpath.dirname(path.removesuffix("/index.html").rstrip("/")) + "/"


def signature(document: Document) -> set[int]:
    lines, links = _line_keys(document), list(map(_key, document.get("outlinks") or []))
    return {key for keys in (lines, links) for key in (*keys[:_ENDS], *keys[-_ENDS:])}


def repeated(signatures: Collection[Set[int]]) -> set[int]:
    """What is on most pages. The fewer they are, the clearer the majority: 5 of 5, 28 of 50."""
    counts = Counter(key for keys in signatures for key in keys)
    return {key for key, count in counts.items() if count > len(signatures) / 2 + 2}


def strip(document: Document, furniture: Set[int]) -> dict[str, Any]:
    """The document's `text`, `headings`, `sections` and `outlinks`, less the furniture."""
    lines, headings = document["text"].split("\n"), document.get("headings") or []
    repeats = [key in furniture for key in _line_keys(document)]
    kept = _kept(repeats, lines, {document.get("title"), *headings})
    left = list(compress(lines, kept))
    gone = set(lines).difference(left)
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
        "outlinks": [u for u in document.get("outlinks") or [] if _key(u) not in furniture] or None,
    }


def _kept(repeats: list[bool], lines: list[str], headings: set[str | None]) -> list[bool]:
    """Whether each line stays. Versions of one page repeat each other too, and keep their text."""
    own = [line for line, repeat in zip(lines, repeats, strict=True) if not repeat]
    prose = {line for line in compress(lines, repeats) if len(line) >= _PARAGRAPH}
    kept = [True] * len(lines)
    if headings.issuperset(own):
        return kept
    if sum(map(len, prose)) > sum(map(len, own)):
        repeats = [
            repeat and line not in prose for line, repeat in zip(lines, repeats, strict=True)
        ]
    for start, end in _blocks(repeats, lines):
        heads_own_text = lines[end - 1] in headings and end < len(lines)  # as "Synopsis" does
        kept[start:end] = [False] * (end - start - 1) + [heads_own_text]
    return kept


def _blocks(repeats: list[bool], lines: list[str]) -> list[tuple[int, int]]:
    """The runs of repeated lines that are furniture: those at the page's ends, and a few inside."""
    outer: list[tuple[int, int]] = []
    inner: list[tuple[int, int]] = []
    end, before, after = 0, 0, repeats.count(False)  # the page's own lines
    for is_repeat, run in groupby(repeats):
        start, end = end, end + len(list(run))
        if not is_repeat:
            before, after = before + end - start, after - (end - start)
        elif not _SENTENCE.fullmatch(words := " ".join(lines[start:end])):
            if min(before, after) <= 1:
                outer.append((start, end))
            elif len(words) >= _LABEL:
                inner.append((start, end))
    return outer + inner * (len(inner) <= _MAX_INNER)


def _line_keys(document: Document) -> list[int]:
    """A page's own heading is told from the entry for it in every page's menu."""
    headings = set(document.get("headings") or [])
    return [_key(line) ^ (line in headings) for line in document["text"].split("\n")]


def _key(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))
