"""Let Chromium build a page that has been downloaded, under the crawler's own manners.

The browser has no network. The page is handed to it as downloaded, and each script or piece of
data that it asks for is fetched by the crawler: paced, checked against robots.txt, and kept from
private addresses like any other request.
"""

import asyncio
import time
from collections import OrderedDict
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page as Tab
from playwright.async_api import Request as BrowserRequest
from playwright.async_api import Route
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse
from scrapy_playwright.page import PageMethod  # type: ignore[import-untyped]

from bookcrawler.component import Component
from bookcrawler.errors import CrawlError
from bookcrawler.frontier import Fate, Lease
from bookcrawler.middlewares.backoff import check_busy, describe_error
from bookcrawler.middlewares.challenges import is_challenge
from bookcrawler.middlewares.pace import lease_for
from bookcrawler.middlewares.reading import is_html
from bookcrawler.middlewares.status_codes import REDIRECT_CODES, location_of, redirect
from bookcrawler.scheduling.visit import Verdict, header, visit_of
from bookcrawler.urls import host_of, normalize

_WANTED = ("script", "xhr", "fetch")  # images, styles and fonts add no text
_MAX_REQUESTS = 60  # for one page
_CACHED_BYTES = 64 * 1024 * 1024  # of scripts
_CACHED_SECONDS = 3600
_QUIET = 0.75  # seconds with no request, after which a page counts as built


class Render(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._scripts: OrderedDict[str, tuple[float, Response]] = OrderedDict()

    async def process_response(self, request: Request, response: Response) -> Response:
        if "visit" not in request.meta or response.status != 200:
            return response
        if not isinstance(response, TextResponse) or not is_html(response):
            return response
        # A challenge is never run: its script might well solve it.
        if "<script" not in response.text.lower() or is_challenge(response):
            return response
        html = await Rendering(self, request, response).html()
        # An unchanged shell says nothing about the data that fills it, so no validators.
        headers = response.headers.copy()
        for name in ("ETag", "Last-Modified"):
            headers.pop(name, None)
        return HtmlResponse(response.url, headers=headers, body=html, encoding="utf-8")

    def cached_script(self, url: str) -> Response | None:
        fetched_at, response = self._scripts.get(url, (0, None))
        return response if time.monotonic() - fetched_at < _CACHED_SECONDS else None

    def keep_script(self, url: str, response: Response) -> None:
        # A copy, since Scrapy slows down while the responses that it made stay alive.
        self._scripts[url] = time.monotonic(), response.replace(request=None)
        while sum(len(kept.body) for _, kept in self._scripts.values()) > _CACHED_BYTES:
            self._scripts.popitem(last=False)

    async def fetch(self, url: str, accept: str, held: Lease) -> Response:
        """A page's script or data, through its redirects."""
        for _ in range(self.settings.getint("REDIRECT_MAX_TIMES")):
            async with lease_for(normalize(url) or url, held, self.run) as lease:
                request = Request(url, headers={"Accept": accept}, meta={"lease": lease})
                response = await self.crawler.engine.download_async(request)
                if is_challenge(response):
                    lease.stop = "it answers with a bot challenge"
                    raise Verdict(Fate.CHALLENGED, f"served at {url}")
                check_busy(response, lease, self.settings)
                if response.status >= 500:
                    raise Verdict(Fate.FAILED, f"HTTP {response.status}")
            if response.status not in REDIRECT_CODES or not (target := location_of(response)):
                break
            url = target
        return response


class Rendering:
    """One page in one tab."""

    def __init__(self, render: Render, request: Request, response: TextResponse) -> None:
        self._render = render
        self._visit = visit_of(request)
        self._response = response
        self._one_at_a_time = asyncio.Lock()
        self._tab: Tab | None = None
        self._loads: dict[str, asyncio.Task[Response | None]] = {}
        self._active_at = 0.0
        self._served = False  # the browser has been given the page itself
        self._over = False  # no further request may go out
        self._silent_hosts: set[str] = set()  # which have failed, and are not asked again
        self._problem: Exception | None = None

    async def html(self) -> str:
        settings = self._render.settings
        meta = {
            "download_handler": "browser",
            "playwright": True,
            "playwright_context_kwargs": {
                "user_agent": settings["USER_AGENT"],
                "service_workers": "block",
                "accept_downloads": False,
            },
            "playwright_page_init_callback": self._open,
            "playwright_page_goto_kwargs": {"timeout": 0},
            "playwright_page_methods": [PageMethod(self._wait_until_built)],
        }
        watchdog = asyncio.create_task(self._give_up_after(settings.getfloat("RENDER_TIMEOUT")))
        try:
            request = Request(self._response.url, meta=meta)
            built = await self._render.crawler.engine.download_async(request)
        except BrowserError as error:
            reason = error.message.partition("\n")[0]
            raise self._problem or Verdict(Fate.FAILED, f"the browser failed: {reason}") from None
        finally:
            watchdog.cancel()
            self._over = True
            async with self._one_at_a_time:  # no request may outlive the lease
                self._loads.clear()
        if self._problem:
            raise self._problem
        return built.text

    async def _give_up_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        await self._end(Verdict(Fate.FAILED, f"it was not built in RENDER_TIMEOUT, {seconds:g} s"))

    async def _end(self, verdict: Verdict) -> None:
        self._problem = verdict
        self._over = True
        if self._tab:
            await self._tab.close()

    async def _open(self, tab: Tab, request: Request) -> None:
        self._tab = tab
        await tab.route("**", self._route)
        await tab.route_web_socket("**", lambda socket: None)  # leads nowhere
        tab.on("popup", lambda popup: popup.close())

    async def _wait_until_built(self, tab: Tab) -> None:
        self._active_at = time.monotonic()
        while self._one_at_a_time.locked() or time.monotonic() - self._active_at < _QUIET:
            await asyncio.sleep(0.05)

    async def _route(self, route: Route) -> None:
        answer = await self._answer(route.request)
        with suppress(BrowserError):  # the tab may have closed meanwhile
            await (route.fulfill(**answer) if answer else route.abort())

    async def _answer(self, asked: BrowserRequest) -> dict[str, Any] | None:
        """The arguments for `route.fulfill`, or None to abort the request."""
        url = normalize(asked.url)
        if self._over or url is None or asked.method != "GET":
            return None
        if asked.is_navigation_request() and asked.frame.parent_frame is None:
            if not self._served:
                self._served = True
                return {"body": self._response.text, "content_type": "text/html; charset=utf-8"}
            if url != self._visit.entry.url:
                await self._end(redirect(self._visit, url, self._render.settings, permanent=False))
            return {"status": 204}  # which keeps the tab where it is
        if asked.resource_type not in _WANTED:
            return None
        response = self._render.cached_script(asked.url)
        if response is None:
            # Once for each URL, so that a page that polls still comes to rest.
            if asked.url not in self._loads and len(self._loads) < _MAX_REQUESTS:
                self._loads[asked.url] = asyncio.create_task(self._load(asked, host_of(url)))
            response = await self._loads[asked.url] if asked.url in self._loads else None
        if response is None:
            return None
        names = ("Content-Type", "Access-Control-Allow-Origin")
        headers = {name: value for name in names if (value := header(response, name))}
        return {"status": response.status, "headers": headers, "body": response.body}

    async def _load(self, asked: BrowserRequest, host: str) -> Response | None:
        async with self._one_at_a_time:
            try:
                if self._over or host in self._silent_hosts:
                    return None
                accept = asked.headers.get("accept", "*/*")
                response = await self._render.fetch(asked.url, accept, self._visit.lease)
            except Exception as error:
                self._note_failure(error, asked.url, host)
                return None
            finally:
                self._active_at = time.monotonic()
        if asked.resource_type == "script" and response.status == 200:
            self._render.keep_script(asked.url, response)
        return response

    def _note_failure(self, error: Exception, url: str, host: str) -> None:
        """Without its own host's data a page is half built, and must not replace a whole one."""
        fate = error.fate if isinstance(error, Verdict) else Fate.FAILED
        if fate is Fate.DISALLOWED:
            return
        self._silent_hosts.add(host)
        if isinstance(error, CrawlError):
            self._problem = error
        elif host == self._visit.lease.host:
            self._problem = Verdict(fate, f"it needs {url} ({describe_error(error)})")
