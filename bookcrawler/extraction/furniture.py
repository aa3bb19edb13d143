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
    """Whether each line stays. A page with no more than a title of its own keeps all it has."""
    if all(repeat or line in headings for repeat, line in zip(repeats, lines, strict=True)):
        return [True] * len(lines)
    own, seen = repeats.count(False), 0
    kept: list[bool] = []
    for is_repeat, group in groupby(repeats):
        run = lines[len(kept) : len(kept) + len(list(group))]
        seen += 0 if is_repeat else len(run)
        at_edge = seen <= 1 or seen >= own - 1
        words = " ".join(run)
        if is_repeat and (at_edge or len(words) >= _LABEL) and not _SENTENCE.fullmatch(words):
            heads_own_text = run[-1] in headings and seen < own  # as "Synopsis" does
            kept += [False] * (len(run) - 1) + [heads_own_text]
        else:
            kept += [True] * len(run)
    return kept


def _line_keys(document: Document) -> list[int]:
    """A page's own heading is told from the entry for it in every page's menu."""
    headings = set(document.get("headings") or [])
    return [_key(line) ^ (line in headings) for line in document["text"].split("\n")]


def _key(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))
