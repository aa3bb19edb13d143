"""One spelling for each URL, so that a page is fetched and stored once."""

import itertools
import re
import string
from functools import lru_cache
from urllib.parse import urljoin, urlsplit, urlunsplit

from w3lib.url import safe_url_string

_DEFAULT_PORTS = {"http": 80, "https": 443}
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_ESCAPE = re.compile("%([0-9a-fA-F]{2})")
_HOSTNAME = re.compile(r"[a-z0-9_][a-z0-9_.-]{0,253}|[0-9a-f:.]{2,45}")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid)=[^/;]*", re.IGNORECASE)
_TRACKING = re.compile(
    r"""(?: utm_\w+ | mtm_\w+ | pk_(?:campaign|kwd|source|medium) | mc_[ce]id | _ga | _gl
          | [gd]clid | gclsrc | gad_source | [gw]braid | fbclid | msclkid | yclid | twclid | ttclid
          | igshid | srsltid | mkt_tok | _hsenc | _hsmi | __hs\w+
          | phpsessid | jsessionid | aspsessionid\w* | cfid | cftoken | oscsid | zenid
        )(?:=.*)?
        # These names may also select content, so the value has to look like a visitor's id.
        | (?: sid | sessid | session_?id ) = [\w-]{16,}""",
    re.IGNORECASE | re.VERBOSE,
)
_SECRET = re.compile(
    r"""(?: (?:access|id|refresh|auth|oauth|private|api|bearer)[_-]?token | api[_-]?key | jwt
          | (?:client|api)[_-]?secret | passw(?:or)?d
          | x-(?:amz|goog)-(?:signature|credential|security-token)
        )=.*
        | (?: token | auth | secret | sig | signature ) = .{16,}""",
    re.IGNORECASE | re.VERBOSE,
)
_PARAMETER = re.compile(r"(?<=[?&])[^&#\s'\">]*&?")  # Scrapy quotes a request as <GET url>
_DANGLING_SEPARATOR = re.compile(r"[?&](?=[#\s>]|$)")


@lru_cache(maxsize=1 << 14)
def normalize(url: str) -> str | None:
    """The canonical spelling of an absolute http(s) URL; None for anything else.

    It is `as_written`, without secret parameters and with the rest sorted by name. Parameters are
    not rewritten in any other way: to many servers `?a` is not `?a=`.
    """
    written = as_written(url)
    if written is None or "?" not in written:
        return written
    page, _, query = without_secrets(written).partition("?")
    ordered = sorted(query.split("&"), key=lambda pair: pair.partition("=")[0])
    return f"{page}?{'&'.join(ordered)}" if query else page


def has_secret(url: str) -> bool:
    return "?" in url and without_secrets(url) != url


def without_secrets(text: str) -> str:
    """A URL, or a message that quotes one, without parameters such as `access_token`."""

    def unless_secret(parameter: re.Match[str]) -> str:
        return "" if _SECRET.fullmatch(parameter[0].rstrip("&")) else parameter[0]

    kept = _PARAMETER.sub(unless_secret, text)
    return text if kept == text else _DANGLING_SEPARATOR.sub("", kept)


@lru_cache(maxsize=1 << 14)
def as_written(url: str) -> str | None:
    """What to ask a server for: without fragment, credentials, tracking or session id."""
    try:
        parts = urlsplit(safe_url_string(url))
        hostname, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not _HOSTNAME.fullmatch(hostname):
        return None
    host = f"[{hostname}]" if ":" in hostname else hostname.removesuffix(".")
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host += f":{port}"
    path = _ESCAPE.sub(_shortest_escape, _PATH_SESSION.sub("", parts.path)) or "/"
    if "/." in path:
        path = _without_dots(path)
    parameters = _ESCAPE.sub(_shortest_escape, parts.query).split("&")
    kept = [parameter for parameter in parameters if not _TRACKING.fullmatch(parameter)]
    return urlunsplit((parts.scheme, host, path, "&".join(filter(None, kept)), ""))


def _without_dots(path: str) -> str:
    """Resolve "." and "..". Unlike `urljoin`, keep empty segments, which may mean something."""
    segments = path.split("/")[1:]
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1] in (".", ".."):  # which names a folder, so a slash follows
        kept.append("")
    return "/" + "/".join(kept)


def _shortest_escape(match: re.Match[str]) -> str:
    character = chr(int(match[1], 16))
    return character if character in _UNRESERVED else match[0].upper()


def as_typed(text: str) -> str | None:
    """`as_written` for a URL as people type it, perhaps in quotes or without its scheme."""
    text = text.strip().strip("\"'<>")
    if "://" not in text:
        hostname = re.split("[:/]", text)[0]
        local = re.fullmatch(r"localhost|[\d.]+", hostname)
        if not local and ("." not in hostname.strip(".") or " " in hostname):
            return None
        text = f"{'http' if local else 'https'}://{text}"
    return as_written(text)


def resolve(base: str, reference: str) -> str | None:
    """The absolute http(s) URL that a reference points to, as it was spelt."""
    try:
        url = urljoin(base, reference.strip())
    except ValueError:
        return None
    return url if normalize(url) else None


def host_of(url: str) -> str:
    """The name and port of a normalized URL: the unit of politeness."""
    return url.split("/", 3)[2]


def origin_of(url: str) -> str:
    """The scheme, name and port of a normalized URL: what one robots.txt speaks for."""
    return "/".join(url.split("/", 3)[:3])


def site_of(url: str) -> str:
    """The host of a normalized URL, taking example.com and www.example.com as one."""
    return host_of(url).removeprefix("www.")


def path_of(url: str) -> str:
    """The path of a normalized URL."""
    return "/" + url.split("/", 3)[3].partition("?")[0]


def other_spellings(url: str) -> list[str]:
    """URLs that someone who types this one may mean: another scheme, www. or final slash."""
    target = url.removeprefix(origin_of(url))
    targets = {target} if "?" in target else {target.rstrip("/") or "/", target.rstrip("/") + "/"}
    hosts = site_of(url), f"www.{site_of(url)}"
    spellings = itertools.product(("https://", "http://"), hosts, sorted(targets))
    return ["".join(parts) for parts in spellings]
