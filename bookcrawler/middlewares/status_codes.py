"""What a status code means for a page. A redirect's target joins the queue like any link."""

from scrapy.http import Response
from scrapy.settings import BaseSettings
from w3lib.url import safe_url_string

from bookcrawler.component import Component
from bookcrawler.frontier import Fate
from bookcrawler.middlewares.directives import directives_of
from bookcrawler.scheduling.visit import Unchanged, Verdict, Visit, header, visit_of
from bookcrawler.spiders.sitemaps import DEFAULT_PATH
from bookcrawler.urls import normalize, path_of, resolve

REDIRECT_CODES = {301, 302, 303, 307, 308}


class StatusCodes(Component):
    def process_spider_input(self, response: Response) -> None:
        visit = visit_of(response)
        status = response.status
        # A server's own spelling of a URL may hold a session id, so it is used once.
        was_respelt = visit.entry.location is not None
        visit.entry.location = None
        if 200 <= status < 300:
            etag, modified = header(response, "ETag"), header(response, "Last-Modified")
            visit.validators = etag or None, modified or None
            return
        if status == 304 and (visit.entry.etag or visit.entry.last_modified):
            if "noindex" in directives_of(response, self.settings):
                raise Verdict(Fate.NOINDEX, "the page asks not to be indexed")
            raise Unchanged
        if status in REDIRECT_CODES and (target := location_of(response)):
            if normalize(target) != visit.entry.url:
                raise redirect(visit, target, self.settings, permanent=status in (301, 308))
            if was_respelt:
                raise Verdict(Fate.FAILED, "it redirects to itself; it may need cookies")
            visit.entry.location = target
            raise Verdict(Fate.QUEUED)
        if status in (404, 410):
            # Only a sitemap is neither a start page nor linked to.
            is_sitemap = visit.entry.depth > 0 and visit.entry.referrer is None
            if is_sitemap and path_of(visit.entry.url) != DEFAULT_PATH:
                self.run.warnings.append(f"the sitemap {visit.entry.url} answers HTTP {status}.")
            raise Verdict(Fate.NO_SITEMAP if is_sitemap else Fate.GONE, f"HTTP {status}")
        refused = 400 <= status < 500 and status not in (408, 425)
        raise Verdict(Fate.REFUSED if refused else Fate.FAILED, f"HTTP {status}")


def location_of(response: Response) -> str | None:
    try:
        location = safe_url_string(response.headers.get("Location") or b"")
    except ValueError:
        return None
    return resolve(response.url, location) if location else None


def redirect(visit: Visit, target: str, settings: BaseSettings, *, permanent: bool) -> Verdict:
    """Note the target, to be queued, and return the verdict on the page that redirects."""
    if visit.entry.hops >= (limit := settings.getint("REDIRECT_MAX_TIMES")):
        return Verdict(Fate.TRAP, f"it is redirect number {limit + 1} in a row")
    visit.redirect = target
    return Verdict(Fate.MOVED if permanent else Fate.REDIRECTED, f"to {normalize(target)}")
