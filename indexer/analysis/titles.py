"""Tell, from a number apiece, whether a query is a document's title."""

import re
import string
import zlib

from indexer.analysis.folding import fold

_PUNCTUATION = bytes(
    byte for byte in range(128) if chr(byte) not in string.ascii_letters + string.digits + "_+#\n"
)
_OTHER_PUNCTUATION = re.compile(r"[^\w+#\n]+")
_SUBTITLE = re.compile(r"(?: [—–|·•»-] |: | \().*")
_ARTICLE = re.compile(r"\n(?:The|An?) ")


def _letters(text: str) -> bytes:
    """What is left without case, accents, spaces and punctuation; lines stay apart."""
    if not text.isascii():
        text = _OTHER_PUNCTUATION.sub("", fold(text))
    return text.encode().lower().translate(None, _PUNCTUATION)


def title_key(text: str) -> int:
    """0 if there is nothing to compare."""
    return zlib.crc32(_letters(text.replace("\n", "")))


def title_keys(titles: list[str]) -> tuple[list[int], list[int]]:
    """The key of each title, and of its lead: no article, subtitle or name of the site."""
    text = "\n".join(titles)
    if text.count("\n") >= len(titles):
        text = "\n".join(title.replace("\n", " ") for title in titles)
    leads = _ARTICLE.sub("\n", "\n" + _SUBTITLE.sub("", text))[1:]
    keys = list(map(zlib.crc32, _letters(text).split(b"\n")))
    return keys, keys if leads == text else list(map(zlib.crc32, _letters(leads).split(b"\n")))
