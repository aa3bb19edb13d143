"""robots.txt as RFC 9309 has it, with Crawl-delay and Sitemap."""

import re
import time
from collections import OrderedDict

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from w3lib.encoding import html_to_unicode

from bookcrawler.component import Component
from bookcrawler.errors import CrawlError
from bookcrawler.frontier import Fate, Lease
from bookcrawler.middlewares.backoff import back_off, describe_error, retry_after
from bookcrawler.middlewares.directives import robot_name
from bookcrawler.middlewares.pace import lease_for
from bookcrawler.middlewares.status_codes import REDIRECT_CODES, location_of
from bookcrawler.scheduling.visit import Verdict, Visit
from bookcrawler.urls import normalize, origin_of

_MAX_REDIRECTS = 5
_MAX_BYTES = 1 << 20  # the RFC asks that at least 500 KiB be read
_TRIES = 3
_CACHED_ORIGINS = 1000
_AGENT_LINE = re.compile(r"\s*user[- ]?agent\s*[:\s]([^#]*)", re.IGNORECASE)
_RULE_LINE = re.compile(r"\s*(dis)?allow\b", re.IGNORECASE)


def parse_rules(body: str, agent: str) -> Protego:
    """Groups are chosen by the whole product token (RFC 9309, 2.2.1).

    Protego alone would take a group for "book" as ours, and miss one for "bookcrawler/0.1". It
    would also let any line end a run of User-agent lines, which only a rule does (2.2.4).
    """

    def product_token(names: str) -> str:
        if agent in re.findall(r"[\w.-]+", names.lower()):
            return agent
        return "*" if names.split()[:1] == ["*"] else "(another)"

    lines: list[str] = []
    group: set[str] = set()
    has_rules = False
    for line in body.splitlines():
        if named := _AGENT_LINE.match(line):
            if has_rules:  # so this line starts a new group
                group = set()
                has_rules = False
            group.add(product_token(named[1]))
            # The group is spelt out again, in case a Crawl-delay has ended it for Protego.
            lines += (f"User-agent: {name}" for name in sorted(group))
        else:
            has_rules = has_rules or bool(_RULE_LINE.match(line))
            lines.append(line)
    return Protego.parse("\n".join(lines))


class Robots(Component):
    """Each run reads a robots.txt before the first page, and again once it is 24 hours old."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._agent = robot_name(self.settings)
        self._parsed: OrderedDict[str, tuple[Protego, float]] = OrderedDict()  # with its expiry

    async def process_request(self, request: Request) -> None:
        if "lease" not in request.meta or request.meta.get("is_robots"):
            return
        lease: Lease = request.meta["lease"]
        visit: Visit | None = request.meta.get("visit")  # a side request has none
        url = normalize(request.url) or request.url
        origin = origin_of(url)
        rules = self._cached_rules(origin)
        just_read = rules is None
        if rules is None:
            body = await self._read(origin, lease)
            self.frontier.hosts.save_robots(origin, body)
            rules = parse_rules(body, self._agent)
        lease.crawl_delay = self._delay(rules)
        if not all(rules.can_fetch(spelling, self._agent) for spelling in {request.url, url}):
            raise Verdict(Fate.DISALLOWED, f"{origin}/robots.txt forbids it")
        if visit and just_read and lease.gap:
            raise Verdict(Fate.QUEUED)  # wait out the gap in the frontier, where it is free
        if visit and visit.entry.depth == 0:
            visit.sitemaps = self.spider.sitemaps(visit.entry.url, list(rules.sitemaps))

    def _cached_rules(self, origin: str) -> Protego | None:
        if origin not in self._parsed or self._parsed[origin][1] < time.monotonic():
            max_age = self.settings.getfloat("ROBOTSTXT_MAX_AGE")
            stored = self.frontier.hosts.robots(origin, self.run.started_at, max_age)
            if stored is None:
                return None
            body, good_for = stored
            self._parsed[origin] = parse_rules(body, self._agent), time.monotonic() + good_for
        self._parsed.move_to_end(origin)
        if len(self._parsed) > _CACHED_ORIGINS:
            self._parsed.popitem(last=False)
        return self._parsed[origin][0]

    def _delay(self, rules: Protego) -> float:
        rate = rules.request_rate(self._agent)
        spacing = rate.seconds / rate.requests if rate and rate.requests else 0
        return min(max(0, spacing, rules.crawl_delay(self._agent) or 0), 24 * 3600)

    async def _read(self, origin: str, lease: Lease) -> str:
        """The text of robots.txt. If it cannot be fetched, the page stays queued."""
        try:
            return await self._download(f"{origin}/robots.txt", lease)
        except CrawlError:
            raise
        except Exception as error:
            problem = (
                f"its robots.txt could not be read ({describe_error(error)}), so nothing is allowed"
            )
            back_off(lease, problem, self.settings, tries=_TRIES)
            raise Verdict(Fate.QUEUED) from None

    async def _download(self, url: str, held: Lease) -> str:
        for _ in range(1 + _MAX_REDIRECTS):
            async with lease_for(normalize(url) or url, held, self.run) as lease:
                request = Request(url, meta={"lease": lease, "is_robots": True})
                response = await self.crawler.engine.download_async(request)
                self.stats.inc_value("robots/requests")
                if response.status == 429 or response.status >= 500:
                    lease.pause = retry_after(response)
                    raise Verdict(Fate.FAILED, f"HTTP {response.status}")
            if 200 <= response.status < 300:
                return html_to_unicode(None, response.body[:_MAX_BYTES])[1].replace("\0", "")
            if response.status not in REDIRECT_CODES or not (target := location_of(response)):
                break
            url = target
        return ""  # there is none, which allows everything
