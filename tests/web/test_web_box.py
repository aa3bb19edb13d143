"""The search dialog, embedded in another site's page."""

import re
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import indexer

expect = pytest.importorskip("playwright.sync_api").expect

# A host that clips and shouts, and takes / for itself.
HOST = """<!doctype html><html lang="de-AT"><meta name="viewport" content="width=device-width">
<script>document.addEventListener("keydown", e => e.key == "/" && e.preventDefault(), true)</script>
<nav style="width: 9em; height: 3em; overflow: hidden; text-transform: uppercase">
<script src="{}/static/searchbox.js" {} defer></script></nav>"""


@pytest.fixture
def embed(page, serve, folder, tmp_path):
    with ExitStack() as stack:

        def start(path=folder, attributes="", allowed=True, **options):
            handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
            site = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(site.shutdown)
            origin = f"http://127.0.0.1:{site.server_port}"
            address = serve(path, options, origins=[origin] * allowed)
            (tmp_path / "index.html").write_text(HOST.format(address, attributes))
            page.goto(origin)
            page.keyboard.press("Control+k")
            return address

        yield start


def test_keys_stay_in_the_dialog_and_the_hosts_styles_stay_out(page, embed):
    embed()
    page.keyboard.type("qqq/zzz")
    expect(page.get_by_role("status")).to_have_text("Nothing found for “qqq/zzz”")
    page.get_by_role("combobox").fill("capt")
    hit = page.get_by_role("option", name="The White Whale")
    expect(hit).to_be_in_viewport(ratio=1)
    expect(hit).to_have_css("text-transform", "none")
    assert hit.bounding_box()["width"] > 500
    page.set_viewport_size({"width": 360, "height": 640})
    page.emulate_media(color_scheme="dark")
    expect(hit).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("dialog")).to_have_css("background-color", "rgb(32, 35, 34)")
    page.keyboard.press("Escape")
    expect(hit).to_be_hidden()


def test_arrows_and_enter_open_a_section_which_insights_count(page, embed):
    address = embed(insights=True)
    page.keyboard.type("sextant")
    expect(page.get_by_role("group", name="Manual")).to_have_count(2)
    expect(page.get_by_role("option", selected=True)).to_contain_text("Calibration")
    if "docs.example" in page.get_by_role("option", selected=True).get_attribute("href"):
        for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
            page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.locator(":target mark")).to_have_text("sextant")
    page.goto(f"{address}/insights")
    expect(page.locator("#commonest tr").last).to_have_text(re.compile(r"sextant\s*1\s*2\s*1"))


def test_a_filter_holds_and_the_pages_language_comes_first(page, embed, tmp_path):
    rows = [{"title": f"Python {n}", "language": "en", "part": "docs"} for n in range(9)]
    rows += [{"title": "Anleitung", "text": "python", "language": "de", "part": "docs"}]
    rows += [{"title": "Python", "language": "de", "part": "blog"}]
    embed(indexer.build(rows, tmp_path / "site").path, 'data-filter="part:docs"')
    page.keyboard.type("python")
    expect(page.locator("[role=option] b")).to_have_text(["Anleitung", *[re.compile(r"\d")] * 5])


def test_a_site_that_may_not_read_leads_to_the_search_page(page, embed):
    address = embed(allowed=False)
    assert not page.evaluate(f"fetch('{address}/api/documents').then(a => a.ok, () => false)")
    page.keyboard.type("captain")
    page.keyboard.press("Enter")
    expect(page.locator(".hit h3")).to_have_text(["The White Whale"])
