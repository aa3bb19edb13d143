"""Send a file that is neither HTML nor PDF to the reader of its format."""

from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from bookcrawler.extraction.page import ExtractionError, Page

_SUFFIXES = {
    "office": "docx docm doc odt rtf pptx ppsx ppt odp epub",
    "workbook": "xlsx xlsm xls ods",
    "mail": "eml",
    "latex": "tex",
    "bibtex": "bib",
    "org": "org",
    "notebook": "ipynb",
    "code": "py r c h cpp hpp cs java go rs rb sh",
}
FORMATS = {f".{suffix}": kind for kind, listed in _SUFFIXES.items() for suffix in listed.split()}
BINARY = ("office", "workbook", "mail")  # read from their bytes, and the others from their text
_OFFICE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


def format_at(url: str, body: bytes, is_html: bool) -> str | None:
    """The format of a download, if it is one of FORMATS.

    The content counts first: the URL may have no suffix, or lead to a web page about the file.
    """
    if body.startswith(_OFFICE_SIGNATURES):
        return "office"
    return None if is_html else FORMATS.get(_path(url).suffix.lower())


def extract_file(kind: str, content: bytes | str, url: str = "") -> Page:
    """Read a file in one of FORMATS, or raise ExtractionError. With no title, it gets its name."""
    try:
        page = _read(kind, content)
    except (ExtractionError, ImportError, MemoryError, RecursionError):
        raise
    except Exception as error:  # Each library fails in its own way on a file that is damaged.
        raise ExtractionError(f"it is damaged ({type(error).__name__}). Save it again") from None
    return replace(page, title=page.title or (_path(url).stem if page.text else ""))


def _read(kind: str, content: bytes | str) -> Page:
    # Imported here, so that a worker loads only the libraries that its files need.
    if isinstance(content, bytes):
        from bookcrawler.extraction import mail, office

        return mail.extract(content) if kind == "mail" else office.extract(content)
    if kind in ("latex", "bibtex"):
        from bookcrawler.extraction import latex

        return latex.extract_latex(content) if kind == "latex" else latex.extract_bibtex(content)
    from bookcrawler.extraction.notes import extract_code, extract_notebook, extract_org

    return {"org": extract_org, "notebook": extract_notebook, "code": extract_code}[kind](content)


def _path(url: str) -> PurePosixPath:
    return PurePosixPath(unquote(url.partition("?")[0].partition("//")[2].partition("/")[2]))
