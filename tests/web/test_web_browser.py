"""The pages in headless Chromium, against a real server on loopback."""

import json
import re
import shutil

import pytest
from pdf_maker import make_pdf
from web_calls import eventually

import indexer
from indexer.cli import main

playwright = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright")
expect = playwright.expect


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


def test_a_dropped_folder_and_a_refused_file_are_named(page, serve, tmp_path):
    (tmp_path / "holiday").mkdir()
    (tmp_path / "note.txt").write_text("A quokka.")
    page.goto(serve(token="sesame") + "/documents")
    files = [str(tmp_path / "holiday"), str(tmp_path / "note.txt")]
    drag = {"x": 300, "y": 200, "data": {"items": [], "files": files, "dragOperationsMask": 1}}
    session = page.context.new_cdp_session(page)
    for step in "dragEnter", "dragOver", "drop":
        session.send("Input.dispatchDragEvent", {"type": step, **drag})
    expect(page.locator("#messages li")).to_contain_text(
        ["holiday is a folder", "note.txt: Enter the server's token"]
    )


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
        page.locator("#q").fill("hostile OR ocean")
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


def test_what_shows_while_typing_is_what_its_url_shows(page):
    page.goto("/")
    page.locator("#q").press_sequentially("wha")
    page.get_by_role("checkbox", name="Sea").check()
    expect(titles(page)).to_have_count(2)
    shown = titles(page).all_inner_texts()
    page.reload()
    expect(titles(page)).to_have_text(shown)
    page.go_back()
    expect(page).to_have_url("/?q=wha")


@pytest.mark.parametrize(("box", "name"), [("Price to", "max.price"), ("k1", "k1")])
def test_a_slow_click_after_typing_in_a_box_is_not_lost(page, box, name):
    page.goto("/?q=whale&ranker=bm25")
    page.get_by_label(box).first.click()
    page.keyboard.type("20")
    page.get_by_role("checkbox", name="Sea").hover()
    with page.expect_response(re.compile(f"{name}=20")):
        page.mouse.down()
    page.wait_for_timeout(200)
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"(?=.*{name}=20).*f.category=Sea"))
    expect(page.get_by_role("link", name="Remove the filter Category")).to_be_visible()


def test_back_skips_half_typed_values(page):
    held = []
    page.goto("/?q=whale")
    page.route(re.compile("min.price=1$"), lambda route: held.append(route), times=1)
    page.get_by_label("Price from").fill("1")
    page.keyboard.press("Tab")
    page.keyboard.type("2")
    eventually(lambda: page.wait_for_timeout(10) or held)
    held[0].continue_()
    expect(page.locator(".chips a")).to_have_count(1)
    page.keyboard.type("0")
    page.keyboard.press("Enter")
    expect(page).to_have_url("/?q=whale&min.price=1&max.price=20")
    page.go_back()
    expect(page).to_have_url("/?q=whale&min.price=1")


def test_suggestions_cover_no_hit_and_show_the_words_that_differ(page, serve, tmp_path):
    books = [{"title": f"The Long Voyage of the Good Ship {name}"} for name in ("Ada", "Bea")]
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(serve(indexer.build(books, tmp_path / "ships").path))
    page.locator("#q").fill("the long voy")
    expect(titles(page)).to_have_count(2)
    option = page.get_by_role("option", name="Ship Bea")
    expect(option).to_have_text("… Bea")
    row = page.get_by_role("listbox").bounding_box()
    assert row["y"] + row["height"] <= page.locator("#count").bounding_box()["y"]
    option.click()
    expect(page.locator("#q")).to_have_value(books[1]["title"])


def test_the_filters_are_near_by_keyboard_and_the_reader_leads_back_to_them(page):
    page.goto("/?q=whale")
    page.locator("#q").focus()
    for key in ("Tab", "Tab", "Tab", "Enter", "Tab", "Space"):
        page.keyboard.press(key)
    expect(titles(page)).to_have_count(2)
    page.get_by_role("link", name="Read").first.click()
    expect(page.locator(".prose mark")).to_have_text(["whale"])
    page.wait_for_load_state()
    page.get_by_role("link", name="Back to the results").click()
    expect(page).to_have_url("/?q=whale&f.category=Sea")


def test_the_top_hits_once_graded_score_one_under_the_command_shown(page, folder, tmp_path, capsys):
    searches = ["whitte whaale", "whale NOT captain", "whale price:>20", "harb"]
    searches += [
        "wha&f.category=Poetry",
        "whale calf roses&match=any",
        "captain whale harbour songs calf&match=any&max.price=20",
        "whaale roses&exact=1",
        "songs OR whale&min.price=20&f.category=Sea&f.category=X",
    ]
    for search in searches:
        page.goto(f"/?panel=1&q={search}")
        page.locator("[data-grade='3']").first.click()
    argv = page.locator("#grades code").inner_text().split()[1:]
    for name, file in ("qrels", "qrels.txt"), ("topics", "topics.tsv"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Export {name}").click()
        download.value.save_as(tmp_path / file)
        argv[argv.index(file)] = str(tmp_path / file)
    assert main([*argv, f"--index={folder}", "--ranker=auto", "-m", "nDCG@10"]) == 0
    assert re.search(r"auto\s+1\.0", capsys.readouterr().out)


def test_another_collection_in_the_same_folder_has_none_of_the_grades(page, folder):
    page.goto("/?q=captain&panel=1")
    page.locator("[data-grade='3']").click()
    page.goto("/?panel=1")
    expect(page.locator("#grade-count")).to_have_text("(1)")
    shutil.rmtree(folder)
    indexer.build([{"doc_id": "moby", "title": "A DJ", "text": "captain"}], folder)
    eventually(lambda: page.request.get("/healthz").json()["documents"] == 1)
    with page.expect_response("**/fingerprints"):
        page.goto("/?q=captain&panel=1")
    expect(page.locator("[data-grade='3']")).to_have_attribute("aria-pressed", "false")
    expect(page.get_by_role("button", name="Export qrels")).to_be_disabled()


def test_a_watching_page_fills_by_itself_and_tells_of_a_stall(page, serve, tmp_path):
    crawl = tmp_path / "new/documents"
    crawl.mkdir(parents=True)
    page.goto(serve(tmp_path / "new/index", {"watch": True}) + "/?q=quokka")
    expect(page.locator("#nothing-yet")).to_contain_text(str(crawl))
    (crawl / "a.jsonl").write_text(json.dumps({"doc_id": "a", "title": "Quokka"}) + "\n")
    expect(titles(page)).to_have_text(["Quokka"])
    (crawl / "b.jsonl").write_text("{broken\n")
    expect(page.get_by_role("alert")).to_contain_text("b.jsonl")
    assert "b.jsonl" not in page.request.get(page.url, headers={"x-real-ip": "192.0.2.1"}).text()


def test_every_operation_can_be_tried(page, serve):
    page.goto(serve(options={"insights": True}) + "/docs")
    values = {
        "q": "whale",
        "doc_id": "notes/on disk?.md",
        "words": "whale, orca",
        "doc_ids": "moby",
    }
    operations = page.locator(".operation").all()
    for operation in sorted(operations, key=lambda each: "DELETE" in each.inner_text()):
        operation.evaluate("details => details.open = true")
        for box in operation.locator("[required], [name=q]").all():
            if (name := box.get_attribute("name")) == "file":
                box.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"Hi"})
            else:
                box.fill(values[name])
        operation.get_by_role("button", name="Try it").click()
        expect(operation.locator("pre")).to_contain_text(re.compile("^20[014] "))
    assert len(operations) == 17
