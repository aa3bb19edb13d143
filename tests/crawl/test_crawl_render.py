import shutil

import pytest
from crawling import Answer, Site, page, plain

from bookcrawler.settings import USER_AGENT

pytest.importorskip("scrapy_playwright", reason='the "render" extra is not installed')
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")

APP = """
fetch("/api" + location.pathname).then(answer => answer.text()).then(text => {
    document.getElementById("root").innerHTML = `<p>${text}</p><a href="/forward">next</a>`;
});
for (const url of ["/private/data", "INSIDE/data"]) fetch(url).catch(() => {});
setInterval(() => fetch("/api" + location.pathname), 100);
new Image().src = "/pixel";
new WebSocket("INSIDE/socket".replace("http", "ws"));
"""


def test_pages_that_scripts_build_are_read_with_the_usual_manners(site, crawler):
    shell = page("App", body='<div id="root"></div><script src="/app.js"></script>')
    with Site("127.0.0.2") as inside:
        script = APP.replace("INSIDE", inside.url)
        site.pages = {
            "/robots.txt": plain("User-agent: *\nDisallow: /private"),
            "/": shell,
            "/forward": page("Go", body="<script>location = '/second'</script>"),
            "/second": shell,
            "/app.js": Answer(script, headers={"Content-Type": "text/javascript"}),
            "/api/": plain("Première page"),
            "/api/second": plain("Second page"),
        }
        crawler.site(site.url)
        site.seen.clear()
        output = crawler.site(site.url, render=1, DOWNLOAD_DELAY=0.1)
    documents = crawler.documents(site)
    assert "Première page" in documents["/"]["text"]
    assert "Second page" in documents["/second"]["text"]
    assert site.requested() == ["/", "/app.js", "/api/", "/forward", "/second", "/api/second"]
    assert min(site.gaps()) >= 0.1
    assert {seen.headers["User-Agent"] for seen in site.seen} == {USER_AGENT}
    assert not inside.seen
    assert "WARNING" not in output
