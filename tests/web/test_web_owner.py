"""What a site's owner sets up: a brand, a path behind a proxy, and insights."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

import httpx2
import pytest
from web_calls import eventually, found

import indexer
from indexer.evaluation import read_topics
from indexer.web import Access, Brand

expect = pytest.importorskip("playwright.sync_api").expect

NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{ access_log off; {temporary}
  server {{ listen 127.0.0.1:{port}; location /help/find {{ {directives} }} }} }}"""
FORWARDING = "proxy_set_header Host $http_host; proxy_set_header X-Forwarded-For $remote_addr;"


@pytest.fixture(params=["", "rewrite ^/help/find(/.*) $1 break;"], ids=["passed", "stripped"])
def proxied(request, serve, tmp_path):
    (tmp_path / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"/>'
    )
    brand = Brand("Acme <Help>", tmp_path / "logo.svg", "#00008b")
    target = serve(options={"base_path": "help/find/", "brand": brand})
    with running_nginx(f"proxy_pass {target}; {FORWARDING} {request.param}", tmp_path) as address:
        yield address


@contextmanager
def running_nginx(directives, tmp_path):
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("needs nginx (apt install nginx-light)")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    settings = NGINX.format(port=port, directives=directives, temporary=temporary)
    (tmp_path / "nginx.conf").write_text(settings)

    def is_up():
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            eventually(is_up)
            yield f"http://127.0.0.1:{port}/help/find"
        finally:
            proxy.terminate()


def test_behind_nginx_visitors_get_search_alone_under_the_sites_brand(page, proxied):
    refused = []
    page.on("response", lambda answer: answer.status >= 400 and refused.append(answer.url))
    page.goto(proxied)
    page.locator("#q").fill("captain")
    expect(page).to_have_title("captain · Acme <Help>")
    expect(page).to_have_url(f"{proxied}/?q=captain")
    expect(page.get_by_role("navigation", name="Main")).to_have_count(0)
    expect(page.get_by_role("switch")).to_have_count(0)
    assert page.locator(".brand img").bounding_box()["width"] == 44
    assert "oklch" in page.locator(".primary").evaluate("e => getComputedStyle(e).backgroundColor")
    page.get_by_role("link", name="Read").click()
    expect(page.locator(".prose mark")).to_have_text("captain")
    page.goto(f"{proxied}/docs")
    expect(page.get_by_text(f"{proxied}/static/searchbox.js")).to_be_visible()
    assert not refused
    page.goto(f"{proxied}/no/such/page")
    page.get_by_role("link", name="Go to the search page").click()
    expect(page).to_have_url(f"{proxied}/")


def test_a_proxy_that_sets_no_header_does_not_make_owners_of_its_visitors(serve, tmp_path):
    target = serve(options={"base_path": "/help/find"})
    with (
        running_nginx(f"proxy_pass {target};", tmp_path) as address,
        httpx2.Client(trust_env=False, timeout=60) as client,
    ):
        assert client.get(f"{address}/api/documents/moby").status_code == 200
        assert client.delete(f"{address}/api/documents/moby").status_code == 403
        assert client.delete(f"{target}/api/documents/moby").status_code == 200


def test_a_bad_brand_or_path_is_refused(connect, folder):
    for options in {"color": "red;}"}, {"logo": folder / "index.json"}:
        with pytest.raises(indexer.OptionError):
            Brand(**options)
    with pytest.raises(indexer.OptionError, match="plain path"):
        connect(folder, base_path="https://example.org/search")


def test_insights_are_the_owners_alone_and_hold_nothing_of_who_asked(connect, folder, tmp_path):
    client = connect(folder, Access(token="sesame"), insights=True)
    for query in "Whale", "whale ", "zzzz", "ocean":
        found(client, query)
    found(client, "wha", record=False)
    answer = client.post("/api/insights", json={"q": "whale", "opened": "moby"})
    assert (answer.status_code, client.cookies) == (204, {})
    for path in "/api/insights", "/api/insights/topics":
        assert client.get(path).status_code == 401
    assert "zzzz" not in client.get("/insights").text
    for path in "/api/pins", "/api/synonyms":
        assert client.post(path, json={}).status_code == 401

    owner = {"authorization": "Bearer sesame"}
    report = client.get("/api/insights", headers=owner).json()
    assert report["commonest"][0] == {"query": "whale", "times": 2, "hits": 3, "opened": 1}
    assert [each["query"] for each in report["found_nothing"]] == ["zzzz"]
    assert [each["query"] for each in report["never_opened"]] == ["ocean"]
    restarted = connect(folder, insights=True)
    (tmp_path / "topics.tsv").write_text(restarted.get("/api/insights/topics").text)
    assert read_topics(tmp_path / "topics.tsv") == {"1": "whale", "2": "ocean", "3": "zzzz"}


def test_without_insights_nothing_is_kept(client, folder):
    found(client, "whale")
    assert client.get("/api/insights").status_code == 409
    assert not list(folder.parent.glob("*.sqlite"))


def test_the_owner_answers_failed_searches_with_a_synonym_and_a_pin(page, serve):
    address = serve(options={"insights": True}, token="sesame")
    page.goto(address)
    for query in "leviathan", "refund":
        page.locator("#q").clear()
        page.locator("#q").press_sequentially(query)
        with page.expect_response("**/api/insights"):
            page.keyboard.press("Enter")
    page.goto(f"{address}/insights")
    page.get_by_label("Token").fill("sesame")
    failed = page.locator("#found-nothing")
    expect(failed.get_by_role("link")).to_have_text(["leviathan", "refund"])
    failed.get_by_role("button", name="leviathan").click()
    page.get_by_label("It means").fill("whale")
    page.keyboard.press("Enter")
    expect(page.locator("#messages")).to_contain_text("now also finds")
    failed.get_by_role("button", name="refund").click()
    page.get_by_label("Find a document").fill("glaciers")
    page.get_by_role("button", name="Pin On Glaciers").click()
    expect(page.locator("#pins a")).to_have_text(["refund"])
    for query, hits in ("leviathan", 3), ("refund", 1):
        assert page.request.get(f"{address}/api/search?q={query}").json()["total"] == hits
    page.get_by_role("button", name="Unpin").click()
    expect(page.locator("#pins")).to_have_count(0)
