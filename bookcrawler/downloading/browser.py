"""Set Scrapy up to render pages in Chromium."""

import shutil
from importlib.util import find_spec

from scrapy.settings import BaseSettings

from bookcrawler.errors import CrawlError

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
_FLAGS = [
    # The browser cannot look up any host. All that it loads comes through the crawler.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
]


def configure(settings: BaseSettings) -> None:
    """Add the browser's download handler and middleware, or say what is to be installed."""
    if not find_spec("scrapy_playwright"):
        raise CrawlError('-a render=1 needs the "render" extra: pip install ".[render]"')
    names = [settings["CHROMIUM"]] if settings["CHROMIUM"] else _NAMES
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        raise CrawlError(
            "-a render=1 needs Chromium: install it (apt install chromium), "
            "or name it with -s CHROMIUM=PATH."
        )
    wanted: dict[str, dict[str, object]] = {
        "DOWNLOAD_HANDLERS_BY_NAME": {"browser": _HANDLER},
        "DOWNLOADER_MIDDLEWARES": {"bookcrawler.middlewares.render.Render": 500},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": path, "args": _FLAGS},
    }
    for name, value in wanted.items():
        settings.set(name, value | settings.getdict(name), "cmdline")
