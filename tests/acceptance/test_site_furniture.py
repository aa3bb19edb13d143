"""A real site's menus and banners stay out of its documents, and so out of every snippet."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

MANUALS = {  # Debian's package: its folder, the fewest pages, and what every page repeats
    "sqlite3-doc": ("sqlite3", 700, ["Choose any three", "About Documentation Download"]),
    "debian-handbook": ("debian-handbook/html/en-US", 120, ["Download the ebook", "Up Home"]),
}


@pytest.mark.parametrize("package", MANUALS)
def test_no_menu_or_banner_is_stored(crawler, package):
    folder, fewest_pages, furniture = MANUALS[package]
    folder = Path("/usr/share/doc", folder)
    if not (folder / "index.html").exists():
        pytest.skip(f"needs Debian's {package}")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        crawler.site(f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()
    texts = {url: " ".join(page["text"].split()) for url, page in crawler.documents().items()}
    assert len(texts) >= fewest_pages
    assert [url for url, text in texts.items() if any(words in text for words in furniture)] == []
