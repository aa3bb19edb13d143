"""Tell a file's format from its name or, failing that, its first bytes."""

import re

from bookcrawler.extraction import FORMATS
from indexer.ingest.reader_types import JSONL_SUFFIXES, suffix_of

HEAD_BYTES = 2048

# The formats in which a file is one document. A workbook may hold records too.
PAGES = {"html", "markdown", "pdf", "text", *FORMATS.values()} - {"workbook"}
_SUFFIXES = {
    **dict.fromkeys(JSONL_SUFFIXES, "jsonl"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "table"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
    **FORMATS,
    ".json": "json",
    ".parquet": "parquet",
    ".pdf": "pdf",
}
_TEXT_NAMES = re.compile(
    r"(read_?me|licen[cs]e|copying|change(s|log)|news|authors|todo|notes)(\.gz)?",
    re.IGNORECASE,
)
# What to save a file as, if it was named but its format is not read.
CONVERT_TO = {".numbers": "XLSX", ".pages": "DOCX", ".mobi": "EPUB"}
_COLLECTIONS = {"trec": r"(?is)<doc[\s>].*<docno>", "smart": r"\.I\s+\S+\s+\.[A-Z]\s"}
_SIGNATURES = {
    "pdf": r"%PDF-",
    "office": r"PK\x03\x04|\{\\rtf",
    "html": r"(?is)(<\?xml.*?>\s*)?<(!doctype html|html|head|body)\b",
    "jsonl": r'\{\s*"|\[\s*\{',
}


def format_by_name(name: str) -> str | None:
    return "text" if _TEXT_NAMES.fullmatch(name) else _SUFFIXES.get(suffix_of(name))


def collection_format(head: bytes) -> str | None:
    """Either "trec" or "smart" if the bytes begin such a collection, whose files go by any name."""
    return _first_match(_COLLECTIONS, head)


def format_of(name: str, head: bytes) -> str | None:
    """A file's format, from its name and its first bytes. None if we do not read it."""
    named = format_by_name(name)
    if named not in (None, "text"):
        return named
    if suffix_of(name) in CONVERT_TO:
        return None
    found = collection_format(head) or named or _first_match(_SIGNATURES, head)
    return found or (None if is_binary(head) else "text")


def is_binary(head: bytes) -> bool:
    """Whether there are more than a few control bytes, in what is not UTF-16."""
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    return len(re.findall(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]|\0\0", head)) > 1 + len(head) // 50


def _first_match(patterns: dict[str, str], head: bytes) -> str | None:
    # Signatures are ASCII, so this reads them in any encoding and behind any byte-order mark.
    start = head.decode("ascii", "ignore").replace("\0", "").lstrip()
    return next((name for name, pattern in patterns.items() if re.match(pattern, start)), None)
