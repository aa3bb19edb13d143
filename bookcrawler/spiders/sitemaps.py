"""Read a sitemap: XML, an index of sitemaps, RSS, Atom or a plain list; any of them gzipped."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from lxml import etree  # type: ignore[import-untyped]

MAX_BYTES = 50 * 1024 * 1024  # unpacked, as sitemaps.org allows
DEFAULT_PATH = "/sitemap.xml"  # where robots.txt names none
GZIP_MAGIC = b"\x1f\x8b"

_XML_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<\?[^>]*>|(?><!--.*?-->)|<!DOCTYPE[^>[]*(?>\[.*?\]\s*)?>)*+"
    rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)\b",
    re.DOTALL,
)
_STRAY_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^<]*?\]\]>)|&(?!(?:amp|lt|gt|quot|apos|#x?\w+);)")
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")


def unpack(body: bytes) -> bytes:
    if body.startswith(GZIP_MAGIC):
        with suppress(zlib.error):
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_BYTES)
    return body.removeprefix(b"\xef\xbb\xbf").lstrip()


def is_xml_sitemap(body: bytes) -> bool:
    return bool(_XML_ROOT.match(body[:4096]))


def locations(body: bytes) -> Iterator[tuple[str, bool]]:
    """Each URL in an unpacked sitemap, and whether it is that of another sitemap."""
    if not is_xml_sitemap(body):
        lines = map(str.strip, body.decode(errors="replace").splitlines())
        yield from ((line, False) for line in lines if line.startswith(("http://", "https://")))
        return
    body = _STRAY_AMPERSAND.sub(lambda match: match[1] or b"&amp;", body)
    entries = etree.iterparse(BytesIO(body), tag=_ENTRIES, recover=True, resolve_entities=False)
    with suppress(etree.XMLSyntaxError):  # keep what came before the fault
        for _, entry in entries:
            # A link is an item's page, an entry's, or a translation of the page at `loc`.
            for child in entry.iterchildren("{*}loc", "{*}link"):
                url = (child.get("href") or child.text or "").strip()
                if url and child.get("rel", "alternate") == "alternate":
                    yield url, entry.tag.endswith("sitemap")
            entry.clear()
