"""Read plain text."""

import re

from indexer.ingest.files.decoding import decode, encoding_for
from indexer.ingest.reader_types import ReadContext
from indexer.schema import Document

MAX_TITLE = 120

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def fields(data: bytes, context: ReadContext) -> Document:
    """The first line with words in it is the title, if it is short enough to be one."""
    lines = _COLOUR_CODE.sub("", decode(data, encoding_for(data, context))).split("\n")
    text = "\n".join(map(str.rstrip, lines)).strip()
    first = next((line for line in lines if any(map(str.isalnum, line))), "")
    return {
        "title": " ".join(first.split()) if len(first.strip()) <= MAX_TITLE else "",
        "text": text,
    }
