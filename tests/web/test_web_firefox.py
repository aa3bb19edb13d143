"""In Firefox, what depends on the order of a browser's events."""

import shutil

import firefox
import pytest
from firefox import CONTROL, DOWN, ENTER

TITLES = "[...document.querySelectorAll('.hit h3')].map(each => each.textContent)"


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox (apt install firefox-esr)")
    with firefox.running(program, tmp_path_factory.mktemp("profile")) as tab:
        yield tab


def test_typing_a_slow_click_and_going_back(tab, serve):
    tab.goto(serve())
    tab.click("#q")
    tab.type("wha")
    tab.expect(f"{TITLES}.length", 3)
    tab.click("#max-price")
    tab.type("20")
    tab.click("[value=Sea]", 500)
    tab.expect(TITLES, ["The White Whale"])
    assert tab.evaluate("location.search") == "?q=wha&f.category=Sea&max.price=20"
    tab.evaluate("history.back()")
    tab.expect(f"[location.search, {TITLES}.length]", ["?q=wha&max.price=20", 2])


def test_the_dialog(tab, serve):
    tab.goto(f"{serve()}/stats")
    tab.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), "
        "{src: 'static/searchbox.js'}))"
    )
    root = "document.querySelector('.bookcrawler-search').shadowRoot"
    tab.expect(f"!!{root}", True)
    tab.type("k", CONTROL)
    tab.type("glaci")
    tab.expect(f"{root}.querySelector('[aria-selected=true] b').textContent", "On Glaciers")
    tab.type(DOWN + ENTER)
    tab.expect("document.querySelector('h1').textContent", "On Glaciers")
