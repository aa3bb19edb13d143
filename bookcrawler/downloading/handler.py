"""Scrapy's HTTP handler, with a trust store of its own, that times out on silence."""

import asyncio
from typing import Any

import certifi
from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response
from twisted.internet._sslverify import IOpenSSLTrustRoot
from twisted.internet.ssl import optionsForClientTLS
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer  # type: ignore[import-untyped]

from bookcrawler.frontier import Fate
from bookcrawler.scheduling.visit import Verdict


@implementer(IOpenSSLTrustRoot)
class _Authorities:
    """Those of the system or of SSL_CERT_FILE, and Mozilla's, since a system may offer none."""

    def _addCACertsToContext(self, context: Any) -> None:
        context.set_default_verify_paths()
        context.load_verify_locations(certifi.where())


@implementer(IPolicyForHTTPS)
class _Policy:
    """Scrapy's settings for TLS, with these authorities."""

    def __init__(self, scrapys: Any) -> None:
        self._options = scrapys._get_cert_options_kwargs

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        trusted: Any = _Authorities()
        return optionsForClientTLS(
            hostname.decode(), trusted, extraCertificateOptions=self._options()
        )


class Handler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory = _Policy(self._contextFactory)
        self._longest = crawler.settings.getfloat("DOWNLOAD_MAX_TIME")
        self._timers: dict[Request, tuple[asyncio.Timeout, float]] = {}
        crawler.signals.connect(self._heard, signals.headers_received)
        crawler.signals.connect(self._heard, signals.bytes_received)

    async def download_request(self, request: Request) -> Response:
        silence = request.meta.get("download_timeout") or self._longest
        request.meta["download_timeout"] = longest = max(silence, self._longest)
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

    def _heard(self, request: Request) -> None:
        timer, silence = self._timers.get(request, (None, 0))
        if timer and not timer.expired():
            timer.reschedule(asyncio.get_running_loop().time() + silence)
