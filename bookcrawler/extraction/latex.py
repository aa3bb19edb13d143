"""Read LaTeX and BibTeX."""

import logging
import re
from functools import cache

from bibtexparser.entrypoint import parse_string
from pylatexenc import latex2text, latexwalker, macrospec

from bookcrawler.extraction.outline import page_from_parts, split_at
from bookcrawler.extraction.page import Page

# Both log each slip that they get past, to a terminal that is the user's.
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

# The converter puts noncharacters around the title, the authors and each heading.
_TITLE, _HEADING, _AUTHORS = (
    re.compile(f"{mark}(.*?){mark}", re.DOTALL) for mark in "\ufdd0\ufdd1\ufdd2"
)
_MARKS = re.compile("[\ufdd0-\ufdd2]")
_SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
# A macro's arguments (a star, an [optional one], a {required one}), and what to write for it.
_MACROS = {
    **dict.fromkeys((*_SECTIONS, "frametitle"), ("*[{", "\ufdd1%(3)s\ufdd1")),
    **dict.fromkeys(("date", "caption", "footnote"), ("[{", " %(2)s\n")),
    **dict.fromkeys(("texttt", "textsf", "mbox", "url"), ("{", "%(1)s")),
    "href": ("{{", "%(2)s"),
    "title": ("[{", "\ufdd0%(2)s\ufdd0"),
    "author": ("[{", "\ufdd2%(2)s\ufdd2"),
    "maketitle": ("", ""),
}
# A file that starts otherwise has no preamble, though it may show one as an example.
_CLASS = re.compile(r"(?:\s*+(?:%|\\(?:Require|Pass|Document|Provides|def|pdf)).*+)*+\s*\\document")
_BEGIN = re.compile(r"^[ \t]*\\begin\{document\}", re.MULTILINE)
_VERBATIM = re.compile(
    r"\\begin\{(verbatim|lstlisting|minted)\}(.*?)\\end\{\1\}|\\verb([^\w\s*])(.*?)\3", re.DOTALL
)


def extract_latex(source: str) -> Page:
    """Read the document's body, and of its preamble only the title and the authors."""
    source = _VERBATIM.sub(lambda code: _escaped(code[2] or code[4] or ""), source)
    begin = _BEGIN.search(source) if _CLASS.match(source) else None
    at = begin.start() if begin else 0
    preamble, body = _as_text(source[:at]), _as_text(source[at:])
    title = _TITLE.search(preamble + body)
    text = "\n".join([*_TITLE.findall(preamble), *_AUTHORS.findall(preamble), body])
    parts = ((heading, _MARKS.sub("\n", part)) for heading, part in split_at(_HEADING, text))
    return page_from_parts(title[1] if title else "", parts)


def extract_bibtex(source: str) -> Page:
    """Make a section of each entry. What cannot be parsed is kept as it is written."""
    library = parse_string(source)
    parts = [("", block.raw or "") for block in library.failed_blocks]
    for entry in library.entries:
        fields = {
            field.key.lower(): _as_text(re.sub(r"(?<!\\)[%&]", r"\\\g<0>", str(field.value)))
            for field in entry.fields
        }
        parts.append((fields.pop("title", entry.key), "\n".join([*fields.values(), entry.key])))
    return page_from_parts("", parts)


def _escaped(code: str) -> str:
    """Verbatim text as ordinary LaTeX, since the converter would drop it."""
    return re.sub(r"[%&$#_{}]", r"\\\g<0>", code.replace("\\", " "))


def _as_text(source: str) -> str:
    if not re.search(r"[\\{$~%]", source):
        return source
    converter, grammar = _converter()
    return str(converter.latex_to_text(source, latex_context=grammar))


@cache
def _converter() -> tuple[latex2text.LatexNodes2Text, macrospec.LatexContextDb]:
    grammar = latexwalker.get_default_latex_context_db()
    wording = latex2text.get_default_latex_context_db()
    parsed = [macrospec.MacroSpec(name, arguments) for name, (arguments, _) in _MACROS.items()]
    written = [latex2text.MacroTextSpec(name, text) for name, (_, text) in _MACROS.items()]
    grammar.add_context_category("page", macros=parsed, prepend=True)
    wording.add_context_category("page", macros=written, prepend=True)
    return latex2text.LatexNodes2Text(wording), grammar
