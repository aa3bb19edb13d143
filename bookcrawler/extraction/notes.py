"""Read Org files, Jupyter notebooks and source code."""

import json
import re
from dataclasses import replace

from bookcrawler.extraction.markdown import extract_markdown
from bookcrawler.extraction.outline import page_from_parts, split_at
from bookcrawler.extraction.page import ExtractionError, Page

_ORG_TITLE = re.compile(r"^#\+title:(.*)", re.IGNORECASE | re.MULTILINE)
_ORG_HEADING = re.compile(r"^\*+ (.*)", re.MULTILINE)
_ORG_MARKUP = re.compile(  # keywords, properties, and the target of a link that has a description
    r"^[ \t]*(#\+\w+:?|:(PROPERTIES|END|ID|CUSTOM_ID):.*)|\[\[[^][]*\]\[([^][]*)\]\]", re.MULTILINE
)


def extract_org(source: str) -> Page:
    title = _ORG_TITLE.search(source)
    parts = split_at(_ORG_HEADING, _ORG_MARKUP.sub(r"\3", source))
    return page_from_parts(title[1] if title else "", parts)


def extract_notebook(source: str) -> Page:
    """Read the prose and the code of its cells, but not their output."""
    try:
        notebook = json.loads(source)
        title = str(notebook.get("metadata", {}).get("title") or "")
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ExtractionError("it is not a whole notebook. Save it again from Jupyter") from None
    fence = "~" * 12
    blocks = (text if kind == "markdown" else f"{fence}\n{text}\n{fence}" for kind, text in cells)
    page = extract_markdown("\n\n".join(blocks).encode(errors="replace").decode())
    return replace(page, title=title or page.title)


def extract_code(source: str) -> Page:
    return Page("", "\n".join(map(str.rstrip, source.split("\n"))).strip())
