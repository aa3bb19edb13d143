import csv
import gzip
import itertools

import pytest
from crawling import Answer, Site, filler, moved, page, plain
from office_maker import DOCUMENTS, WORKBOOKS
from pdf_maker import make_pdf


def canonical(title, target, *links):
    return page(title, *links, head=f'<link rel="canonical" href="{target}">')


def test_each_kind_of_content_gets_its_fate(site, crawler):
    bomb = gzip.compress(b" " * 1_000_000)
    site.pages = {
        "/paper": Answer(
            make_pdf("Tides of the North Sea"), headers={"Content-Type": "binary/pdf"}
        ),
        "/notes.txt": plain("Notes\nKeep the lamp lit."),
        "/guide": page("Guide", "/?utm_source=x", body='<h2 id="a">Part</h2><p>Words.</p>'),
        "/picture": Answer(b"\x89PNG", headers={"Content-Type": "image/png"}),
        "/data": Answer("{}", headers={"Content-Type": "application/json"}),
        "/blank": Answer(),
        "/big": page("Big", body="x" * 200_000),
        "/bomb": Answer(bomb, headers={"Content-Encoding": "gzip"}),
        "/garbled": Answer(b"\x1f\x8b\x08 not gzip", headers={"Content-Encoding": "gzip"}),
    }
    site.home(*site.pages, "/" + "x" * 2000, "/setup.exe")
    output = crawler.site(site.url, "-O", "pages.csv", DOWNLOAD_MAXSIZE=100_000)
    documents = crawler.documents(site)
    assert set(documents) == {"/", "/paper", "/notes.txt", "/guide"}
    assert "Tides of the North Sea" in documents["/paper"]["text"]
    assert documents["/guide"]["outlinks"] == [f"{site.url}/"]
    assert documents["/guide"]["sections"] == [{"heading": "Part", "anchor": "a", "start": 0}]
    for count in ("no text 3", "too large 2", "failed 1", "URL too long 1", "not a page 1"):
        assert count in output
    with (crawler.folder / "pages.csv").open() as file:
        assert [row["headings"] for row in csv.DictReader(file)][-1] == "Part"


def test_documents_of_each_format_are_read(site, crawler):
    files = {f"/a.{s}": make("Tides", {"Neap": [f"Crème {s}"]}) for s, make in DOCUMENTS.items()}
    files |= {f"/a.{s}": make({"Neap": [[f"Crème {s}"]]}) for s, make in WORKBOOKS.items()}
    files["/get?as=.doc"] = DOCUMENTS["docx"]("Tides", {"Neap": ["Crème doc"]})
    untyped = {"Content-Type": "application/octet-stream"}
    site.pages = {path: Answer(data, headers=untyped) for path, data in files.items()}
    site.pages |= {"/about.tex": page("About"), "/cut.docx": Answer(b"PK\x03\x04", headers=untyped)}
    site.home(*site.pages)
    assert "no text 1" in crawler.site(site.url)
    documents = crawler.documents(site)
    assert set(documents) == {"/", "/about.tex", *files}
    assert documents["/about.tex"]["title"] == "About"
    for path in files:
        assert f"Crème {path.rpartition('.')[2]}" in documents[path]["text"]


def test_one_document_per_page_and_none_lost_to_a_bad_canonical_link(site, crawler):
    site.pages = {
        "/copy": canonical("Copy", "/unlinked"),
        "/to-file": canonical("To file", "file:///usr/share/doc/a.html"),
        "/to-nothing": canonical("To nothing", "/missing"),
        "/to-home": canonical("To home", "/"),
        "/to-hidden": canonical("To hidden", "/hidden"),
        "/to-itself": canonical("To itself", "/back"),
        "/via": canonical("Via", "/detour"),
        "/ping": canonical("Ping", "/pong"),
        "/pong": canonical("Pong", "/ping"),
        "/twin-1": page("Twin"),
        "/twin-2": page("Twin"),
        "/forward": page("", head='<meta http-equiv="refresh" content="0; url=/new">', body="Go"),
        "/visit": moved("/visit?PHPSESSID=1", 302),
    }
    site.home(*site.pages)
    site.pages |= {
        "/unlinked": page("Original"),
        "/hidden": page("Hidden", headers={"X-Robots-Tag": "noindex"}),
        "/detour": moved("/dead-end"),
        "/back": moved("/to-itself"),
        "/new": page("New"),
        "/visit?PHPSESSID=1": page("Visit"),
    }
    crawler.site(site.url)
    assert set(crawler.documents(site)) == {
        *("/", "/unlinked", "/to-file", "/to-nothing", "/to-home", "/to-hidden", "/to-itself"),
        *("/via", "/pong", "/twin-1", "/new", "/visit"),
    }


def test_endless_sites_end_and_long_ones_are_read_whole(site, crawler):
    def calendar(path):
        day = int(path.partition("=")[2])
        links = [f"/calendar?day={day + step}" for step in (-1, 1, 30)]
        return page("Events", *links, body=f"Nothing on {day % 28 + 1} March, day {day}.")

    def series(path):
        number = int(path.partition("=")[2])
        return page("Readings", f"/series?n={min(number + 1, 40)}", body=f"Level: {number}.25 m")

    hops = itertools.count()
    site.pages = {
        "/calendar": calendar,
        "/series": series,
        "/hop": lambda path: moved(f"/hop?n={next(hops)}", 302),
        "/noise": lambda path: page(path, f"/noise?n={next(hops)}", body=filler(path)),
    }
    site.pages["/"] = page("Home", "/calendar?day=9000", "/series?n=1", "/hop", "/noise")
    output = crawler.site(site.url, DEPTH_LIMIT=45)
    counts = {name: sum(name in path for path in site.requested()) for name in site.pages}
    assert counts["/calendar"] < 60
    assert (counts["/series"], counts["/hop"], counts["/noise"]) == (40, 11, 45)
    assert "too deep 1" in output


def test_a_folder_typed_without_its_slash_and_sitemaps_of_every_kind(site, crawler):
    def sitemap(root, entry, *paths):
        entries = "".join(f"<{entry}><loc> {site.url}{path} </loc></{entry}>" for path in paths)
        return f"\n<?xml version='1.0'?><{root} xmlns='urn:x'>{entries}</{root}>"

    xml = {"Content-Type": "text/xml"}
    cut_off = sitemap("urlset", "url", "/docs/a", "/blog", "/docs/lost")[:-30]
    site.pages = {path: page(path) for path in ("/docs/a", "/docs/b", "/blog")} | {
        "/docs": moved("/docs/"),
        "/docs/": page("Docs", "/blog"),
        "/sitemap.xml": Answer(sitemap("sitemapindex", "sitemap", "/1.gz", "/2.txt"), headers=xml),
        "/1.gz": Answer(gzip.compress(cut_off.encode()), headers={"Content-Type": "text/xml"}),
        "/2.txt": plain(f"{site.url}/docs/b\n"),
    }
    crawler.site(f"{site.url}/docs")
    assert set(crawler.documents(site)) == {"/docs/", "/docs/a", "/docs/b"}


def test_feeds_translations_and_sitemaps_kept_elsewhere(site, crawler):
    maps = {
        "/rss": "<rss><channel><item><link>@/1</link></item></channel></rss>",
        "/atom": "<feed xmlns='urn:a'><entry><link href='@/2'/><link rel='edit' href='@/no'/>"
        "</entry></feed>",
        "/doctype": "<!DOCTYPE urlset []><urlset><url><loc>@/3</loc></url></urlset>",
        "/stray": "<urlset xmlns:x='urn:x'><url><loc>@/4?a=1&b=2</loc><x:link rel='alternate' "
        "href='@/5?a=1&amp;b=2'/></url><url><loc><![CDATA[@/6?a=1&b=2]]></loc></url></urlset>",
        "/empty": "<urlset></urlset>",
    }
    site.pages = {f"/{number}": page(number) for number in range(1, 8)} | {"/no": page("No")}
    site.pages["/"] = page("Home", head="<link rel=alternate hreflang=de href=/7>")
    with Site() as cdn:
        cdn.pages = {path: plain(xml.replace("@", site.url)) for path, xml in maps.items()}
        named = (f"Sitemap: {cdn.url}{path}" for path in (*maps, "/missing"))
        site.pages["/robots.txt"] = plain("\n".join(named))
        output = crawler.site(site.url)
    queries = {f"/{number}?a=1&b=2" for number in (4, 5, 6)}
    assert set(crawler.documents(site)) == {"/", "/1", "/2", "/3", "/7", *queries}
    assert f"the sitemap {cdn.url}/empty lists no URLs" in output
    assert f"the sitemap {cdn.url}/missing answers HTTP 404" in output


def test_a_redirect_back_gets_one_more_request(site, crawler):
    site.pages = {
        "/news": [moved("/a", 307), page("News")],
        "/a": moved("/b"),
        "/b": moved("/news"),
    }
    site.pages |= {"/ping": moved("/pong"), "/pong": moved("/ping")}
    site.home("/news", "/ping")
    crawler.site(site.url)
    assert set(crawler.documents(site)) == {"/", "/news"}
    assert [site.requested().count(path) for path in ("/news", "/ping", "/pong")] == [2, 2, 1]


def test_patterns_can_be_changed_between_runs(site, crawler):
    site.home("/a", "/a-draft", "/b")
    crawler.site(site.url, include="/a", exclude="draft")
    assert site.requested() == ["/", "/a"]
    crawler.site(site.url, exclude="draft")
    assert site.requested() == ["/", "/a", "/b"]


def test_a_start_that_leads_off_the_host_says_where_to_start(site, crawler):
    with Site() as other:
        site.pages["/"] = moved(f"{other.url}/")
        assert f"start there: -a start={other.url}/" in crawler.site(site.url, exits=1)
    assert not other.seen


def test_report_and_why(site, crawler):
    shell = '<div id="root"></div><script src="/app.js"></script>'
    site.pages = {
        "/robots.txt": plain("User-agent: *\nDisallow: /private"),
        "/a": page("A", "/missing"),
        "/old": moved("/a"),
        "/app": page("App", body=shell),
    }
    site.home("/a", "/old", "/missing", "/private", "/app")
    del site.pages["/missing"]
    assert "Try -a render=1" in crawler.site(site.url)
    report = crawler.run("report")
    assert "3 documents" in report
    assert "1  robots.txt" in report
    holders = f"    on {site.url}/\n    on {site.url}/a\n"
    assert f"Broken links: 1\n  {site.url}/missing (HTTP 404)\n{holders}" in report
    assert f"render=1): 1\n  {site.url}/app\n" in report
    assert "description 3" in report
    story = crawler.run("why", f"{site.url}/old/#part")
    assert f"moved for good (to {site.url}/a)" in story
    assert crawler.documents(site)["/a"]["doc_id"] in story
    assert "never seen" in crawler.run("why", f"{site.url}/other")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"DOWNLOAD_DELAY": "0,5"}, "takes a number such as 0.5"),
        ({"start": ""}, "Say where to begin"),
        ({"maxpages": 3}, "no argument 'maxpages'. It takes: confirm, crawl, drop, exclude"),
        ({"keep": "main >"}, "takes CSS selectors"),
        ({"exclude": "*.pdf"}, "takes a regular expression"),
    ],
)
def test_a_mistaken_command_gets_one_line_and_leaves_nothing(site, crawler, arguments, message):
    [line] = crawler.run("crawl", "site", exits=1, **{"start": site.url} | arguments).splitlines()
    assert message in line
    assert not crawler.data.exists()


def test_a_page_that_exhausts_the_parser_costs_only_itself(site, crawler):
    fonts = "".join(f"<p><font color=#{number:06x}>line</p>" for number in range(9000))
    site.pages["/fonts"] = page("Fonts", body=fonts)
    site.home("/fonts", "/sound")
    crawler.site(site.url)
    assert set(crawler.documents(site)) == {"/", "/sound"}
    assert "reading it takes more than" in crawler.run("why", f"{site.url}/fonts")
