"""Read a SMART collection, such as Cranfield, CACM or CISI: ".I 1", then ".T", ".W" and so on."""

import re
from collections.abc import Iterable, Iterator

from indexer.ingest.reader_types import ReadContext

_RECORD = re.compile(r"\.I(?:\s+(\S+))?")
_MARKER = re.compile(r"\.([A-Z])")
# The others (.X citations, .N entry stamps, .C category numbers) hold nothing to search.
_FIELDS = {"I": "doc_id", "T": "title", "W": "text", "A": "author", "B": "source", "K": "keywords"}


def smart_records(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each record as (line, {marker letter: text}), with its id under "I"; queries too."""
    start, marker = 0, "W"
    fields: dict[str, list[str]] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if match := _RECORD.fullmatch(line):
            if start:
                yield start, _joined(fields)
            start, marker, fields = number, "W", {"I": [match[1] or ""]}
        elif match := _MARKER.fullmatch(line):
            marker = match[1]
        else:
            fields.setdefault(marker, []).append(line)
    if start:
        yield start, _joined(fields)


def records(lines: Iterable[str], context: ReadContext) -> Iterator[tuple[int, dict[str, str]]]:
    """Each document's line and record, under our field names."""
    for line, fields in smart_records(lines):
        if not fields["I"]:
            context.reject(line, "this .I has no id after it")
            continue
        record = {name: fields[marker] for marker, name in _FIELDS.items() if fields.get(marker)}
        yield line, record | {"text": fields.get("W", "")}


def _joined(fields: dict[str, list[str]]) -> dict[str, str]:
    return {marker: " ".join(" ".join(lines).split()) for marker, lines in fields.items()}
