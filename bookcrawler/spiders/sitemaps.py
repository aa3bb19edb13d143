"""Read a sitemap: XML, an index of sitemaps, or a plain list; any of them gzipped."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from lxml import etree  # type: ignore[import-untyped]

MAX_BYTES = 50 * 1024 * 1024  # unpacked, as sitemaps.org allows
GZIP_MAGIC = b"\x1f\x8b"

_XML_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<\?[^>]*>|(?><!--.*?-->))*+<(?:\w+:)?(?:urlset|sitemapindex)\b", re.DOTALL
)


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
    entries = etree.iterparse(
        BytesIO(body), tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False
    )
    with suppress(etree.XMLSyntaxError):  # keep what came before the fault
        for _, entry in entries:
            if url := (entry.findtext("{*}loc") or "").strip():
                yield url, entry.tag.endswith("sitemap")
            entry.clear()
