"""Scrapy's HTTP handler, with a trust store of its own and a timeout on silence.

Neither Scrapy nor Twisted has a public way to add certificate authorities, so this leans on their
internals. tests/crawl/test_crawl_internals.py fails if those change.
"""

import asyncio
from typing import TYPE_CHECKING, Any, cast

import certifi
from scrapy import Request, signals
from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response
from twisted.internet._sslverify import IOpenSSLTrustRoot
from twisted.internet.ssl import optionsForClientTLS
from zope.interface import implementer  # type: ignore[import-untyped]

from bookcrawler.frontier import Fate
from bookcrawler.scheduling.visit import Verdict

if TYPE_CHECKING:
    from OpenSSL.SSL import Context


@implementer(IOpenSSLTrustRoot)
class _TrustRoot:
    """The system's authorities (or SSL_CERT_FILE's), and Mozilla's, as a system may have none."""

    def _addCACertsToContext(self, context: "Context") -> None:
        context.set_default_verify_paths()
        context.load_verify_locations(certifi.where())


class _TlsPolicy(_ScrapyClientContextFactory):
    """Scrapy's TLS settings, with our trust root."""

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:  # mypy cannot follow zope
        return optionsForClientTLS(
            hostname.decode(),
            cast(IOpenSSLTrustRoot, _TrustRoot()),
            extraCertificateOptions=self._get_cert_options_kwargs(),
        )


class HttpHandler(HTTP11DownloadHandler):
    """DOWNLOAD_TIMEOUT bounds each silence, and DOWNLOAD_MAX_TIME the whole transfer."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory = _TlsPolicy.from_crawler(crawler)
        self._max_seconds = crawler.settings.getfloat("DOWNLOAD_MAX_TIME")
        self._timers: dict[Request, tuple[asyncio.Timeout, float]] = {}
        crawler.signals.connect(self._restart_timer, signals.headers_received)
        crawler.signals.connect(self._restart_timer, signals.bytes_received)

    async def download_request(self, request: Request) -> Response:
        silence = request.meta.get("download_timeout") or self._max_seconds
        request.meta["download_timeout"] = longest = max(silence, self._max_seconds)
        try:
            async with asyncio.timeout(silence) as timer:
                self._timers[request] = timer, silence
                return await super().download_request(request)
        except (TimeoutError, DownloadTimeoutError):
            if "download_latency" not in request.meta:
                raise DownloadTimeoutError from None
            # The host did answer, so this is held against the file alone.
            how = f"stalled for {silence:g}" if timer.expired() else f"took over {longest:g}"
            raise Verdict(Fate.FAILED, f"the download {how} s") from None
        finally:
            del self._timers[request]

    def _restart_timer(self, request: Request) -> None:
        timer, silence = self._timers.get(request, (None, 0))
        if timer and not timer.expired():
            timer.reschedule(asyncio.get_running_loop().time() + silence)
