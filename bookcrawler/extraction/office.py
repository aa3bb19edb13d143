"""Read a word processor's file, a slide show or an e-book, whichever its content shows it to be."""

import io
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from xml.etree import ElementTree

import anydoc

from bookcrawler.extraction.markdown import extract_markdown
from bookcrawler.extraction.page import ExtractionError, Page
from bookcrawler.extraction.pdf import title_of
from bookcrawler.extraction.workbook import ENCRYPTED, page_of, sheets_of

_FOOTNOTE_MARK = re.compile(r"\[\^\w+\]:?")
_PROPERTIES = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")  # Office, OpenDocument, EPUB
_RTF_TITLE = re.compile(rb"(\{\\rtf[^{]{0,200}+).*?\{\\title ([^{}]*)\}", re.DOTALL)
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"


def extract(data: bytes) -> Page:
    if anydoc.format_from_bytes(data) in ("xlsx", "ods"):
        return page_of(sheets_of(data))
    try:
        markdown = anydoc.to_markdown_bytes(data, ocr="reject")  # so that nothing is sent away
    except anydoc.EncryptedError:
        raise ExtractionError(ENCRYPTED) from None
    except anydoc.ResourceLimitError:
        raise ExtractionError("it unpacks to too much, or is nested too deeply. Split it") from None
    except anydoc.ConvertError:
        raise ExtractionError("it is damaged, or is no office file or e-book") from None
    page = extract_markdown(_FOOTNOTE_MARK.sub("", markdown))
    return replace(page, title=title_of(_declared_title(data), page.text, ""))


def _declared_title(data: bytes) -> str:
    if in_rtf := _RTF_TITLE.match(data):  # Its escapes are undone by reading it as a document.
        with suppress(anydoc.ConvertError):
            alone = anydoc.to_markdown_bytes(b"%b %b}" % in_rtf.groups(), ocr="reject")
            return extract_markdown(alone).text
    faults = zipfile.BadZipFile, zlib.error, ElementTree.ParseError, RuntimeError, ValueError
    with suppress(*faults), zipfile.ZipFile(io.BytesIO(data)) as package:
        for name in filter(_PROPERTIES.fullmatch, package.namelist()):
            title = ElementTree.fromstring(package.read(name)).findtext(f".//{_DUBLIN_CORE}title")
            return " ".join((title or "").split())
    return ""
