"""Extract a response's content, once for every component that needs it."""

import asyncio
import re
from collections.abc import Callable

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response, TextResponse
from w3lib.encoding import html_to_unicode

from bookcrawler.component import Component
from bookcrawler.extraction import (
    BINARY,
    ExtractionError,
    Page,
    extract_file,
    extract_pdf,
    format_at,
    pool,
)
from bookcrawler.frontier import Fate
from bookcrawler.scheduling.visit import Verdict, media_type, visit_of
from bookcrawler.spiders.sitemaps import GZIP_MAGIC, is_xml_sitemap

_MEDIA = (b"image/", b"audio/", b"video/", b"font/")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)\b", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")


class ReadContent(Component):
    """Sets `visit.content`. Only a downloader middleware can await the worker processes."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._stop_media, signals.headers_received)

    def _stop_media(self, headers: Headers, request: Request) -> None:
        if "visit" in request.meta and (headers.get("Content-Type") or b"").startswith(_MEDIA):
            raise StopDownload(fail=False)

    async def process_response(self, request: Request, response: Response) -> Response:
        if "visit" in request.meta and 200 <= response.status < 300:
            visit = visit_of(request)
            if response.url != visit.entry.url:  # so that an id does not depend on a spelling
                response = response.replace(url=visit.entry.url)
            try:
                visit.content = await read(response, self.spider.extractor())
            except ExtractionError as error:
                visit.error = Verdict(Fate.UNREADABLE, str(error))
            except Exception as error:
                visit.error = error
        return response


async def read(response: Response, extract_html: Callable[[str, str], Page]) -> Page | None:
    """The content of a page, a document or a plain text; None for any other kind."""
    if response.body[:1024].lstrip().startswith(b"%PDF-"):
        return await asyncio.wrap_future(pool.submit(extract_pdf, response.body, response.url))
    textual = response if isinstance(response, TextResponse) else None
    if kind := format_at(response.url, response.body, textual is not None and is_html(textual)):
        content: bytes | str = response.body
        if kind not in BINARY:
            content = textual.text if textual else html_to_unicode(None, response.body)[1]
        return await asyncio.wrap_future(pool.submit(extract_file, kind, content, response.url))
    if not isinstance(response, TextResponse):
        return None
    if response.body.startswith(GZIP_MAGIC) or is_xml_sitemap(response.body):
        return None  # sitemaps come with all sorts of types
    opening = response.text[:1024]
    if len(_CONTROL.findall(opening)) > 2 + len(opening) // 50:
        raise ExtractionError("it is a binary file, whatever its type says")
    if is_html(response):
        return await asyncio.wrap_future(pool.submit(extract_html, response.text, response.url))
    if media_type(response) == "text/plain":
        text = response.text.strip()
        return Page(title=text.partition("\n")[0].strip()[:200], text=text)
    return None


def is_html(response: TextResponse) -> bool:
    return media_type(response) in _HTML_TYPES or bool(_HTML_START.match(response.text[:1024]))
