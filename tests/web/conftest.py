"""A small shop's index, and clients of a server over it."""

import json
import shutil
import socket
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import indexer
from indexer.web import Access, create_app
from indexer.web.common import live
from indexer.web.server import configure

ATTACK = "<img src=x onerror=window.hacked=1>\"'><script>window.hacked=1</script>{{7*7}}"
GUIDE = "Setup\nUnpack the crate.\nCalibration\nTurn the sextant until the horizon is level."


def book(doc_id, title, text, category, price, rating):
    facts = {"category": category, "price": price, "currency": "GBP", "rating": rating}
    url = f"https://shop.example/{doc_id}"
    return {"doc_id": doc_id, "url": url, "title": title, "text": text, **facts}


def guide(doc_id, url):
    start = GUIDE.index("Calibration")
    sections = [{"heading": "Calibration", "anchor": "calibration", "start": start}]
    return {"doc_id": doc_id, "url": url, "title": "Manual", "text": GUIDE, "sections": sections}


DOCUMENTS = [
    book("moby", "The White Whale", "A captain hunts a whale across the ocean.", "Sea", 12.5, 5),
    book("songs", "Harbour Songs", "Verses on a whale, a whale calf, the ocean.", "Poetry", 4, 3),
    book("tides", "Tides", "The ocean rises, and one whale passes the light.", "Sea", 30, 4),
    *(book(f"g{n:02}", f"Garden {n}", "Roses in a garden.", "Home", n, 2) for n in range(1, 24)),
    guide("online", "https://docs.example/manual"),
    guide("notes/on disk?.md", "notes/manual.md"),
    {"doc_id": "paper", "title": "On Glaciers", "authors": ["A. Berg", "C. Firn"], "year": 2021},
    {"doc_id": "private", "title": "Ledger", "text": "unarchived figures", "noarchive": True},
    {
        "doc_id": f"hostile{ATTACK}",
        "url": "javascript:window.hacked=1",
        "title": f"Hostile {ATTACK}",
        "text": f"Intro\nhostile ocean {ATTACK}",
        "category": ATTACK,
        "authors": [ATTACK],
        "sections": [{"heading": ATTACK, "anchor": ATTACK, "start": 6}, 7, {"start": "x"}],
        ATTACK: 3,
    },
]


@pytest.fixture(autouse=True)
def quick_jobs(monkeypatch):
    monkeypatch.setattr(live, "REFRESH_SECONDS", 0.02)
    monkeypatch.setattr(live, "WATCH_SECONDS", 0.02)
    monkeypatch.delenv("REWRITE_URL", raising=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "documents").mkdir()
    lines = "".join(f"{json.dumps(each)}\n" for each in DOCUMENTS)
    (tmp_path / "documents/shop.jsonl").write_text(lines)
    return indexer.build(tmp_path / "documents", tmp_path / "index").path


@pytest.fixture
def connect():
    """Starts an application, by default as on loopback, and returns a client of it."""
    with ExitStack() as stack:

        def start(path, access=None, **options):
            app = create_app(path, access or Access(trust_local=True), **options)
            return stack.enter_context(TestClient(app, "http://localhost:8000"))

        yield start


@pytest.fixture
def client(connect, folder):
    return connect(folder)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=20_000)
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    with playwright.sync_playwright() as driver:
        path = next(filter(None, map(shutil.which, names)), driver.chromium.executable_path)
        if not Path(path).exists():
            pytest.skip("browser tests need Chromium (apt install chromium)")
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def serve(folder):
    with ExitStack() as stack:

        def start(path=folder, options=None, **access):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            app = create_app(path, Access(**{"trust_local": True} | access), **options or {})
            server = configure(app, loop="asyncio")
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread.start()
            stack.callback(thread.join, 10)
            stack.callback(setattr, server, "should_exit", True)
            return address

        yield start


@pytest.fixture
def page(browser, serve):
    """Fails its test on an error in a script, a breach of the policy, or a call to another host."""
    address, faults = serve(), []
    with browser.new_context(base_url=address) as context:
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", lambda fault: faults.append(fault))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield page
    assert not faults
