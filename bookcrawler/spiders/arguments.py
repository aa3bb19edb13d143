"""Read spider arguments as people type them."""

import re
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, SelectolaxError
from w3lib.encoding import html_to_unicode

from bookcrawler.errors import CrawlError
from bookcrawler.urls import as_typed

# A comma inside a URL stays there, unless another URL follows it.
_SEPARATOR = re.compile(r"[,;]?\s+(?=\S*\w\.\w|\S*://|localhost)|[,;](?=https?://)", re.IGNORECASE)


def flag(name: str, value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("1", "true", "yes", "on", "0", "false", "no", "off", ""):
        raise CrawlError(f"-a {name} takes 1 or 0, not {value!r}.")
    return word in ("1", "true", "yes", "on")


def count(name: str, value: object) -> int | None:
    word = "" if value is None else str(value).strip()
    if word and not (word.isdecimal() and int(word) > 0):
        raise CrawlError(f"-a {name} takes a whole number from 1 up, not {value!r}.")
    return int(word) if word else None


def pattern(name: str, value: str) -> str:
    try:
        re.compile(value)
    except re.error as error:
        raise CrawlError(
            f"-a {name} takes a regular expression, such as '/blog/|\\.pdf$'; "
            f"{value!r} is not one ({error})."
        ) from None
    return value


def selector(name: str, value: str) -> str:
    try:
        if value:
            LexborHTMLParser("").css(value)
    except SelectolaxError:
        raise CrawlError(
            f"-a {name} takes CSS selectors, such as 'main, .notes'; {value!r} is not one."
        ) from None
    return value


def is_file(value: str) -> bool:
    return "://" not in value and len(value) < 255 and Path(value).expanduser().is_file()


def urls(name: str, value: str) -> list[str]:
    """The URLs in an argument, or in the file that it names, as written and without repeats."""
    if is_file(value):
        lines = _lines(Path(value).expanduser())
    elif re.fullmatch(r"[^:]*\.(txt|csv|tsv|list)", value) and not value.startswith("www."):
        raise CrawlError(f"-a {name}: there is no file {value}. Start a URL with https://.")
    else:
        lines = {f"-a {name}": value.strip()}
    found = [_url(where, word) for where, line in lines.items() for word in _SEPARATOR.split(line)]
    if not found:
        raise CrawlError(f"{value} holds no URLs. Write one on each line.")
    return list(dict.fromkeys(found))


def _lines(path: Path) -> dict[str, str]:
    try:
        _, text = html_to_unicode(None, path.read_bytes())  # as its byte-order mark says, or UTF-8
    except OSError as error:
        raise CrawlError(f"Cannot read {path}: {error.strerror}.") from None
    uncommented = (re.sub(r"(^|\s)#.*", "", line) for line in text.splitlines())
    lines = (line.strip().strip(",;\x1a").strip() for line in uncommented)
    return {f"{path}:{number}": line for number, line in enumerate(lines, 1) if line}


def _url(where: str, word: str) -> str:
    if re.match(r"[^/]*//[^/]*@", word):
        raise CrawlError(
            f"{where}: a password in a URL would end up in documents and logs. Use Scrapy's "
            "HTTPAUTH_USER, HTTPAUTH_PASS and HTTPAUTH_DOMAIN settings."
        )
    url = as_typed(word)
    if url is None or "\ufffd" in word:
        raise CrawlError(
            f"{where}: {word!r:.100} is not a web address such as https://example.com/docs/, "
            "nor a UTF-8 file with one on each line."
        )
    return url
