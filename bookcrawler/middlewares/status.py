"""What a status code means for a page. A redirect's target joins the queue like any link."""

from scrapy.http import Response
from scrapy.settings import BaseSettings
from w3lib.url import safe_url_string

from bookcrawler.component import Component
from bookcrawler.frontier import Fate
from bookcrawler.middlewares.directives import directives_of
from bookcrawler.scheduling.visit import Unchanged, Verdict, Visit, header, visit_of
from bookcrawler.spiders.sitemaps import GUESS
from bookcrawler.urls import normalize, path_of, resolve

REDIRECTS = {301, 302, 303, 307, 308}


class Status(Component):
    def process_spider_input(self, response: Response) -> None:
        visit, status = visit_of(response), response.status
        # A server's own spelling of a URL may hold a session id, so it is used once.
        respelt, visit.entry.location = visit.entry.location, None
        if 200 <= status < 300:
            etag, modified = header(response, "ETag"), header(response, "Last-Modified")
            visit.validators = etag or None, modified or None
            return
        if status == 304 and (visit.entry.etag or visit.entry.last_modified):
            if "noindex" in directives_of(response, self.settings):
                raise Verdict(Fate.NOINDEX, "the page asks not to be indexed")
            raise Unchanged
        if status in REDIRECTS and (target := location_of(response)):
            if normalize(target) != visit.entry.url:
                raise redirect(visit, target, status in (301, 308), self.settings)
            if respelt:
                raise Verdict(Fate.FAILED, "it redirects to itself; it may need cookies")
            visit.entry.location = target
            raise Verdict(Fate.QUEUED)
        if status in (404, 410):
            looked_for = visit.entry.depth and visit.entry.referrer is None  # no start, no link
            if looked_for and path_of(visit.entry.url) != GUESS:
                self.run.warnings.append(f"the sitemap {visit.entry.url} answers HTTP {status}.")
            raise Verdict(Fate.NO_SITEMAP if looked_for else Fate.GONE, f"HTTP {status}")
        refused = 400 <= status < 500 and status not in (408, 425)
        raise Verdict(Fate.REFUSED if refused else Fate.FAILED, f"HTTP {status}")


def location_of(response: Response) -> str | None:
    try:
        location = safe_url_string(response.headers.get("Location") or b"")
    except ValueError:
        return None
    return resolve(response.url, location) if location else None


def redirect(visit: Visit, target: str, permanent: bool, settings: BaseSettings) -> Verdict:
    if visit.entry.hops >= (limit := settings.getint("REDIRECT_MAX_TIMES")):
        return Verdict(Fate.TRAP, f"it is redirect number {limit + 1} in a row")
    visit.redirect = target
    return Verdict(Fate.MOVED if permanent else Fate.REDIRECTED, f"to {normalize(target)}")
