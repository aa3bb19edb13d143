"""The pages in headless Chromium, against a real server on loopback."""

import re
import shutil
import socket
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import uvicorn
from pdf_maker import make_pdf

from indexer.web import Access, create_app

playwright = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright")
expect = playwright.expect
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    with playwright.sync_playwright() as driver:
        path = next(filter(None, map(shutil.which, names)), driver.chromium.executable_path)
        if not Path(path).exists():
            pytest.skip("browser tests need Chromium (apt install chromium)")
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def serve(folder):
    with ExitStack() as stack:

        def start(**access):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            app = create_app(folder, Access(trust_local=True, **access))
            server = uvicorn.Server(uvicorn.Config(app, loop="asyncio", ws="none", log_config=None))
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
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield page
    assert not faults


def titles(page):
    return page.locator(".hit h3")


def test_results_and_suggestions_as_you_type(page):
    page.goto("/")
    page.get_by_role("combobox", name="Search").press_sequentially("harb")
    expect(titles(page)).to_have_text(["Harbour Songs"])
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(
        ["Harbour Songs", "harbour"]
    )
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url("/?q=Harbour+Songs")
    expect(page.locator(".hit h3 mark")).to_have_text(["Harbour", "Songs"])
    expect(page.get_by_role("status")).to_have_text("1 result")


def test_facets_ranges_and_sorting_are_kept_in_the_url(page):
    page.goto("/?q=whale")
    page.get_by_role("checkbox", name="Sea").check()
    expect(titles(page)).to_have_count(2)
    expect(page.get_by_role("checkbox", name="Sea")).to_be_focused()
    page.get_by_label("Sort by").select_option("-price")
    expect(titles(page)).to_have_text(["Tides", "The White Whale"])
    page.get_by_role("textbox", name="Price to").fill("20")
    page.keyboard.press("Enter")
    expect(titles(page)).to_have_text(["The White Whale"])
    expect(page).to_have_url("/?q=whale&sort=-price&f.category=Sea&max.price=20")
    page.go_back()
    expect(titles(page)).to_have_text(["Tides", "The White Whale"])
    page.get_by_role("link", name="Similar").first.click()
    expect(page.get_by_text("Similar to Tides")).to_be_visible()


def test_explain_and_compare(page):
    page.goto("/?q=white+whale")
    page.get_by_role("switch", name="Ranking").check()
    page.get_by_role("combobox", name="Ranker").select_option("bm25f")
    page.get_by_label("k1").first.fill("2")
    page.get_by_role("combobox", name="Compare with").select_option("tfidf")
    expect(page.locator(".ranker-name")).to_have_text(["bm25f k1 2, b 0.75", "tfidf"])
    why = page.locator(".why").first
    why.locator("summary").click()
    expect(why.locator(".part")).to_have_text(["white · title", "whale · text", "whale · title"])
    score = float(re.search(r"score (\S+)", why.inner_text())[1])
    parts = map(float, why.locator(".number").all_inner_texts())
    assert sum(parts) == pytest.approx(score, abs=0.002)
    page.get_by_role("switch", name="Ranking").uncheck()
    expect(page).to_have_url("/?q=white+whale")


def test_grades_export_as_qrels_with_their_topics(page):
    for query, grade in (("captain", 1), ("captain", 3), ("harbour+songs", 0)):
        page.goto(f"/?q={query}&panel=1")
        page.locator(f"[data-grade='{grade}']").click()
    page.reload()
    expect(page.get_by_role("button", pressed=True)).to_have_text("0")
    exported = {}
    for name in ("qrels", "topics"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Export {name}").click()
        exported[name] = download.value.path().read_text()
    assert exported == {
        "qrels": "1\t0\tmoby\t3\n2\t0\tsongs\t0\n",
        "topics": "1\tcaptain\n2\tharbour songs\n",
    }


def choose_files(page, **files):
    chosen = [
        {"name": f"{name}.pdf", "mimeType": "application/pdf", "buffer": data}
        for name, data in files.items()
    ]
    page.locator("#upload").set_input_files(chosen)


def test_upload_read_and_delete(page):
    page.goto("/documents")
    notes = make_pdf("Field notes\nA quokka was seen.")
    choose_files(page, notes=notes, again=notes)
    choose_files(page, scan=make_pdf(""))
    expect(page.locator("#messages li")).to_contain_text(["Added", "Skipped", "scanned"])
    expect(page.locator(".documents h3").first).to_have_text("Field notes")
    page.get_by_role("button", name="Delete Ledger").click()
    expect(page.get_by_role("link", name="Ledger")).to_have_count(0)
    page.goto("/?q=quokka")
    titles(page).get_by_role("link").click()
    expect(page.locator(".prose")).to_contain_text("A quokka was seen.")
    page.wait_for_load_state()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", name="30 documents")).to_be_visible()


def test_the_page_sends_the_token(page, serve):
    page.goto(serve(token="sesame") + "/stats")
    page.get_by_role("button", name="Rebuild").click()
    expect(page.locator("#messages")).to_contain_text("Not rebuilt: Enter the server's")
    page.get_by_label("Token").fill("sesame")
    page.get_by_role("button", name="Rebuild").click()
    expect(page.locator("#messages li").last).to_have_text("Rebuilt.")


def test_a_hostile_document_stays_text(browser, serve):
    # With the policy switched off, so that escaping alone is on trial.
    with browser.new_context(base_url=serve(), bypass_csp=True) as context:
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())

        def check(selector):
            expect(page.locator(selector).first).to_contain_text("<script>window.hacked=1</script>")
            assert page.locator("main :is(img, script, [onerror], [href^=javascript])").count() == 0
            assert page.evaluate("window.hacked") is None

        page.goto("/?panel=1")
        page.locator("#q").fill("hostil")
        check("#suggestions")
        check(".hit h3")
        page.locator("#q").fill("hostile ocean")
        check(".refinements")
        titles(page).get_by_role("link", name="Hostile").click()
        check("article")
        for path, selector in (("/stats", ".charts"), ("/documents", ".documents")):
            page.goto(path)
            check(selector)
        page.get_by_role("button", name="Delete Hostile").click()
        check("#messages")


def test_searching_without_javascript(browser, serve):
    with browser.new_context(base_url=serve(), java_script_enabled=False) as context:
        page = context.new_page()
        page.goto("/")
        page.get_by_role("searchbox").fill("whale")
        page.keyboard.press("Enter")
        page.get_by_role("checkbox", name="Poetry").check()
        page.get_by_role("button", name="Apply filters").click()
        expect(titles(page)).to_have_text(["Harbour Songs"])


def test_every_page_fits_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    for path in (
        "/",
        "/?q=ocean&vs.ranker=bm25",
        "/documents",
        "/document?id=moby",
        "/stats",
        "/docs",
    ):
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path


@pytest.mark.parametrize("allowed", [True, False])
def test_the_search_box_on_another_site(page, serve, tmp_path, allowed):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        origin = f"http://127.0.0.1:{site.server_port}"
        address = serve(origins=[origin] * allowed)
        snippet = f'<script src="{address}/static/searchbox.js" defer></script>'
        (tmp_path / "index.html").write_text(f"<!doctype html><h1>My site</h1>{snippet}")
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        try:
            page.goto(origin)
        finally:
            site.shutdown()
    read = f"fetch('{address}/api/documents').then(answer => answer.ok, () => false)"
    assert page.evaluate(read) is allowed
    page.get_by_role("searchbox").fill("captain")
    expect(page.get_by_role("link", name="The White Whale")).to_have_count(int(allowed))
    page.keyboard.press("Enter")
    expect(titles(page)).to_have_text(["The White Whale"])
