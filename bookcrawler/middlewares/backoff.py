"""When a host is busy or down: pause it, back off, and in the end give up for this run."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from scrapy import exceptions
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.internet.error import DNSLookupError

from bookcrawler.component import Component
from bookcrawler.errors import CrawlError
from bookcrawler.frontier import Fate, Lease
from bookcrawler.scheduling.visit import Verdict, header, visit_of

BUSY_CODES = {429, 502, 503, 504, 520, 521, 522, 523, 524}
_TRIES = 5
_LONGEST_PAUSE = 7 * 24 * 3600
_NETWORK_ERRORS: dict[type[Exception], str] = {
    exceptions.DownloadTimeoutError: "no answer in time",
    exceptions.DownloadConnectionRefusedError: "connection refused",
    exceptions.CannotResolveHostError: "no such host",
    DNSLookupError: "no such host",
    exceptions.ResponseDataLossError: "the answer broke off",
}


class Backoff(Component):
    def process_spider_input(self, response: Response) -> None:
        lease = visit_of(response).lease
        check_busy(response, lease, self.settings)
        lease.strikes = 0


def check_busy(response: Response, lease: Lease, settings: BaseSettings) -> None:
    """If the response says that the host is busy, pause the host and fail the page."""
    if response.status in BUSY_CODES:
        lease.pause = retry_after(response)
        back_off(lease, f"it keeps answering HTTP {response.status}", settings)
        raise Verdict(Fate.FAILED, f"HTTP {response.status}")


def back_off(lease: Lease, problem: str, settings: BaseSettings, tries: int = _TRIES) -> None:
    """Double the host's pause with each failure in a row, and stop the host after `tries`."""
    lease.strikes += 1
    if lease.strikes >= tries:
        lease.stop = problem
    else:
        backoff = settings.getfloat("BACKOFF_START") * 2 ** (lease.strikes - 1)
        lease.pause = max(lease.pause, backoff)


def retry_after(response: Response) -> float:
    """The seconds of quiet that a response asks for; 0 if it names none."""
    value = header(response, "Retry-After")
    try:
        seconds = float(value)
    except ValueError:
        # Measured on the server's own clock, which need not agree with ours.
        now = parse_date(header(response, "Date")) or time.time()
        seconds = (parse_date(value) or now) - now
    return min(seconds, _LONGEST_PAUSE) if seconds > 0 else 0


def parse_date(text: str) -> float | None:
    """A date as HTTP or ISO 8601 writes it, in seconds since 1970."""
    for read in (parsedate_to_datetime, datetime.fromisoformat, _parse_day):
        with suppress(ValueError, OverflowError):
            moment = read(text.upper())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def _parse_day(text: str) -> datetime:
    return parsedate_to_datetime(f"{text} 00:00 GMT")


def verdict_on_error(error: Exception, lease: Lease, settings: BaseSettings) -> Exception:
    """What a failed download means for the page, and for its host."""
    if isinstance(error, Verdict | CrawlError):
        return error
    if "max size" in str(error) or "DOWNLOAD_MAXSIZE" in str(error):
        return Verdict(Fate.TOO_LARGE, f"DOWNLOAD_MAXSIZE is {settings['DOWNLOAD_MAXSIZE']} bytes")
    if not isinstance(error, exceptions.IgnoreRequest | exceptions.DecompressionError):
        back_off(lease, f"it cannot be reached ({describe_error(error)})", settings)
    return Verdict(Fate.FAILED, describe_error(error))


def describe_error(error: Exception) -> str:
    if isinstance(error, Verdict):
        return error.detail
    if "VerificationError" in str(error):
        return "its certificate is for another name"
    if "certificate" in str(error).lower():
        return "its certificate is not trusted; if a private authority signs it, set SSL_CERT_FILE"
    message = " ".join(str(error).split())
    return _NETWORK_ERRORS.get(type(error)) or f"{type(error).__name__}: {message[:200]}"
