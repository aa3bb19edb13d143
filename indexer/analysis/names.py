"""Tell, from a number apiece, whether a query names a document or a section."""

import re
import string
import zlib
from collections.abc import Sequence

from indexer.analysis.folding import fold

_PUNCTUATION = bytes(
    byte for byte in range(128) if chr(byte) not in string.ascii_letters + string.digits + "_+#\n"
)
_OTHER_PUNCTUATION = re.compile(r"[^\w+#\n]+")
_SUBTITLE = re.compile(r"(?: [—–|·•»-] |: | \(|[,;] [Oo]r,? ).*")
_NUMBERING = re.compile(r"^(?:[A-Z][a-z]+ )?(?:[0-9]+|[A-Z])(?:\.[0-9]+)*\.\s+|^[0-9.]+\s+")
_CALLED = re.compile(r"([^\s(]+)\s?\(")
_OPTION = re.compile(r"(?<![^\s,|])--?[A-Za-z][\w-]*")
_ARTICLE = re.compile(r"\n(?:The|An?) ")


def _letters(text: str) -> bytes:
    """What is left without case, accents, spaces and punctuation; lines stay apart."""
    if not text.isascii():
        text = _OTHER_PUNCTUATION.sub("", fold(text))
    return text.encode().lower().translate(None, _PUNCTUATION)


def name_key(text: str) -> int:
    """0 if there is nothing to compare."""
    return zlib.crc32(_letters(text.replace("\n", "")))


def name_keys(texts: Sequence[str]) -> list[int]:
    """Of texts that have no line breaks."""
    return list(map(zlib.crc32, _letters("\n".join(texts)).split(b"\n")[: len(texts)]))


def title_keys(titles: list[str]) -> tuple[list[int], list[int]]:
    """The key of each title, and of its lead: no article, subtitle or name of the site."""
    text = "\n".join(titles)
    if text.count("\n") >= len(titles):
        text = "\n".join(title.replace("\n", " ") for title in titles)
    leads = _ARTICLE.sub("\n", "\n" + _SUBTITLE.sub("", text))[1:]
    keys = list(map(zlib.crc32, _letters(text).split(b"\n")))
    return keys, keys if leads == text else list(map(zlib.crc32, _letters(leads).split(b"\n")))


def exact_key(text: str) -> int:
    """Unlike `name_key`, this tells `Map` from `map` and `-m` from `m`."""
    return zlib.crc32(" ".join(text.split()).encode(errors="replace"))


def section_names(heading: str, anchor: str) -> dict[str, bool]:
    """What a reader may call a section, and whether that is its full name.

    The section `os.path.join(path, *paths)` is "os.path.join" in full, and "join" for short.
    """
    heading = _NUMBERING.sub("", heading)
    full = [heading, _SUBTITLE.sub("", heading), *_OPTION.findall(heading)]
    if called := _CALLED.search(heading):
        full.append(called[1])
    short = []
    if anchor.endswith(tuple(f".{name}" for name in full)):
        # The heading of a method leaves out its class, which the anchor has.
        full, short = [anchor], full
    elif name_key(anchor) not in map(name_key, full) and name_key(anchor) in map(
        name_key, heading.split()
    ):
        full += [word for word in heading.split() if name_key(word) == name_key(anchor)]
    for name in full:
        while " " not in name and (name := name.partition(".")[2]):
            short.append(name)
    return dict.fromkeys(short, False) | dict.fromkeys(full, True)
