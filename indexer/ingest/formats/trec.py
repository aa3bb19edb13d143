"""Read a TREC collection: SGML with one <DOC> a document."""

import html
import re
from collections.abc import Iterable, Iterator

from indexer.ingest.reader_types import ReadContext

_TAG = re.compile(r"<(/?)([A-Za-z][\w.-]*)(?:\s[^<>]*)?>|<!--.*?-->")
_TITLES = ("title", "headline", "head", "hl", "ti")
_NOT_TEXT = ("docno", "docid", "dochdr", "docoldno", "fileid", "url", "script", "style")


def trec_records(lines: Iterable[str], tag: str = "doc") -> Iterator[tuple[int, dict[str, str]]]:
    """Each <tag> record as (line, {element: text}); `tag="top"` reads topics.

    Element names are in lower case, and text outside any element is under "text". As in topic
    files, an element that is never closed ends where the next one starts. A record that is never
    closed has the key "unclosed".
    """
    for line, source, closed in _split(lines, tag):
        parts: dict[str, list[str]] = {} if closed else {"unclosed": ["yes"]}
        for name, text in _pieces(source):
            parts.setdefault(name, []).append(text)
        yield line, {name: " ".join(" ".join(texts).split()) for name, texts in parts.items()}


def records(lines: Iterable[str], context: ReadContext) -> Iterator[tuple[int, dict[str, str]]]:
    """Each document's line and record, under our field names."""
    for line, elements in trec_records(lines):
        if "unclosed" in elements:
            context.reject(line, "this <DOC> has no </DOC>")
        elif not elements.get("docno"):
            context.reject(line, "this <DOC> has no <DOCNO>")
        else:
            title = next((name for name in _TITLES if name in elements), "")
            texts = (text for name, text in elements.items() if name not in (title, *_NOT_TEXT))
            record = {
                "doc_id": elements["docno"],
                "url": elements.get("url") or elements.get("dochdr", "").partition(" ")[0],
                "title": elements.get(title, ""),
                "text": "\n".join(texts),
            }
            yield line, record


def _split(lines: Iterable[str], tag: str) -> Iterator[tuple[int, str, bool]]:
    """The first line and the inside of each record, and whether it was closed."""
    boundary = re.compile(rf"<(/?){tag}(?:\s[^<>]*)?>", re.IGNORECASE)
    start, inside = 0, list[str]()
    for number, line in enumerate(lines, 1):
        *pieces, rest = boundary.split(line)
        for text, slash in zip(pieces[::2], pieces[1::2], strict=True):
            if start:
                yield start, "\n".join([*inside, text]), bool(slash)
            start, inside = 0 if slash else number, []
        if start:
            inside.append(rest)
    if start:
        yield start, "\n".join(inside), False


def _pieces(source: str) -> Iterator[tuple[str, str]]:
    """Runs of text, each with the name of the element that it belongs to."""
    tags = list(_TAG.finditer(source))
    ever_closed = {tag[2].lower() for tag in tags if tag[1]}
    current, position = "text", 0
    for tag in tags:
        if text := source[position : tag.start()].strip():
            yield current, html.unescape(text)
        position = tag.end()
        element = (tag[2] or "").lower()  # empty for a comment
        if tag[1]:  # a closing tag
            if element == current:
                current = "text"
        elif element in (*_TITLES, *_NOT_TEXT):
            current = element
        elif element not in ("", "p", "br", "f"):
            is_nested = current != "text" and current in ever_closed
            if not is_nested:
                current = element
    if text := source[position:].strip():
        yield current, html.unescape(text)
