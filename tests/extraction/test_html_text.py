import pytest

from bookcrawler.extraction import ExtractionError, doc_id_of, extract_html

URL = "https://example.org/docs/page.html"


def page(html):
    return extract_html(html, URL)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<span>os.path.</span><span>join</span>", "os.path.join"),
        ("<p>un<b>break</b>a&shy;b<wbr>le</p>", "unbreakable"),
        ("<h2>north</h2><p>east</p><div>west<br>centre</div>", "north\neast\nwest\ncentre"),
        ("<ul><li>apple<li>pear</ul>", "apple\npear"),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "a b\nc d"),
        ("<p>one\n   line&nbsp;only</p>", "one line only"),
        ("<p>x</p><pre>if x:  \n    <b>go</b>()</pre><p>y  z</p>", "x\nif x:\n    go()\ny z"),
        ("<a href=a>tea</a><a href=b>cake</a>", "tea cake"),
        ("<a href=a>os</a>.<a href=b>path</a>", "os.path"),
        ("a<script>b()</script><style>c{}</style><!-- d --><template>e</template>", "a"),
        ("<h2>Use<a class=headerlink href='#use'>¶</a></h2>", "Use"),
        ("<p>\ufdd1x &#xFDD1;7 &#64978;</p>", "\ufffdx \ufffd7 \ufffd"),
        ("Lisbon<sup><a href=#n>a</a></sup> in 1755<sup>2</sup>.", "Lisbon a in 1755 2."),
        ("<sup>1</sup>Leeds, Porto<a href=notes#n2>2</a>", "1 Leeds, Porto 2"),
        ("the 1<sup>st</sup> km<sup>2</sup> of H<sub>2</sub>O", "the 1st km2 of H2O"),
        ("<pre><span class=ln>1</span>import a\n<span class=ln>2</span>go", "import a\ngo"),
        ("<pre><span style='user-select:none'>1</span>go <i class=ln>log</i>", "go log"),
        ("<table><td class=gutter><pre>1\n2</pre><td><pre>go</pre></table>", "go"),
        ("<h2>Use<a href=#use><span class=sr-only>Section titled Use</span></a></h2>", "Use"),
        ("<h2>Use<a href=#use>Permalink</a></h2><h2><a href=#b>Own</a></h2>", "Use\nOwn"),
        ("<a href=x>Shop<span class=visually-hidden>new tab</span></a>", "Shop new tab"),
        ("<?xml version='1.0'?><title/><script src='a'/><p>a<br/>b <![CDATA[<c>]]>", "a\nb <c>"),
        ("<?xml version='1.0'?><script>//<![CDATA[\nx()//]]></script><textarea /><p>a", "a"),
        ("", ""),
        ("<frameset><frame src=a.html></frameset>", ""),
    ],
)
def test_layout(html, text):
    assert page(html).text == text


def test_sections_point_at_their_headings():
    result = page(
        "<p>Intro</p><section id=one><span id=old></span><h2>One</h2><p>a</p></section>"
        "<h2 id=two>Two<br>lines</h2><h3>No anchor</h3><h3><a name=three></a>Three</h3>"
        "<p>b</p><a name=four></a><h3>Four</h3><dl><dt id=f>f(x)<dd>c<dt>plain<dd>d</dl>"
    )
    assert result.headings == ["One", "Two lines", "No anchor", "Three", "Four", "f(x)"]
    starts = [(s.anchor, result.text[s.start :].split()[0]) for s in result.sections]
    assert starts == [
        ("one", "One"),
        ("two", "Two"),
        ("three", "Three"),
        ("four", "Four"),
        ("f", "f(x)"),
    ]


@pytest.mark.parametrize(
    ("html", "places"),
    [
        ("<dl><a name=abs></a><dt><p><b>abs(X)</b></dt><dd>Its size.</dl>", [("abs(X)", "abs")]),
        ("<dl><dt><a id=max></a><code>max</code> (int)<dd>The most.</dl>", [("max (int)", "max")]),
        ("<a name=size></a><hr><p><b>PRAGMA size</b><p>Sets it.", [("PRAGMA size", "size")]),
        (
            "<a name=next></a><p>Term<p>More. <a name=x></a>Last<hr>",
            [("Term", "next"), ("Last", "x")],
        ),
        ("<p><a name=old><b>Old style</b></a><br>Text.", [("Old style", "old")]),
        ("<table><tr><td><p><span id=f></span> f(text)<p>Folds.</table>", [("f(text)", "f")]),
        ("<h2 id=alias><span id=Alias>Alias</span> Directive</h2>", [("Alias", "alias")]),
        ("<a name=old></a><h2 id=new>Once</h2><p>then text", [("Once", "new")]),
        ("<a id=i1></a><p>A sentence is no term.<p>Nor <a id=i2></a>is this", []),
        ("<pre><a id=line-1></a>import this</pre>", []),
    ],
)
def test_terms_start_sections(html, places):
    result = page(f"<p>Before.</p>{html}")
    assert [(section.heading, section.anchor) for section in result.sections] == places
    assert all(result.text[s.start :].startswith(s.heading) for s in result.sections)


LINKED = """<nav><a href=menu.html>menu</a></nav><h2 id=top>Top<a href="#top">¶</a></h2>
<a href="a%20b.html?z=1&utm_source=x&a=2#caf%C3%A9">1</a> <a href="#own">2</a> <a href="../up/">3
</a> <a href="/root.html">4</a> <a href="HTTP://Other.org:80#x">5</a> <a href="#own">again</a>
<a href="/root.html#access_token=x">again</a>
<a href="#">none</a> <a href="mailto:a@b">none</a> <a href=no.html rel=nofollow>none</a>"""


@pytest.mark.parametrize(
    ("url", "targets"),
    [
        (
            "https://e.org/d/p",
            "https://e.org/d/a%20b.html?a=2&z=1#café|https://e.org/d/p#own|https://e.org/up/"
            "|https://e.org/root.html|",
        ),
        ("/d/p.html", "/d/a b.html#café|/d/p.html#own|/up/index.html|/root.html|"),
        ("/p.html", "/a b.html#café|/p.html#own|/up/index.html|/root.html|"),
        ("", ""),
    ],
)
def test_outlinks_name_documents_and_sections_as_they_name_themselves(url, targets):
    outlinks = extract_html(LINKED, url).fields()["outlinks"]
    assert "|".join(outlinks) == f"{targets}http://other.org/#x"


def test_fields_leave_out_what_is_empty():
    assert page("<p>").fields() == {"title": "", "text": ""}
    html = (
        "<html lang=en-GB><title> Fish &amp;\n chips</title><meta name=Description content=Hot>"
        "<meta property=article:published_time content=2024-01-31T09:00:00Z><h2 id=a>Cod</h2>"
    )
    assert page(html).fields() == {
        "title": "Fish & chips",
        "text": "Cod",
        "description": "Hot",
        "language": "en",
        "date": "2024-01-31",
        "headings": ["Cod"],
        "sections": [{"heading": "Cod", "anchor": "a", "start": 0}],
    }


@pytest.mark.parametrize(
    ("html", "url", "language"),
    [
        ("<a href=/>Home</a><div lang=de-DE>Ein ganzes Kapitel</div>", URL, "de"),
        ("<body xml:lang=fr>Un chapitre", URL, "fr"),
        ("<p>A long line that quotes <i lang=la>et al</i>", URL, ""),
        ("<p>Um texto", "https://example.org/pt-BR/a.html", "pt"),
        ("<html lang=en><div lang=de>Ein ganzes Kapitel</div>", URL, "en"),
    ],
)
def test_language(html, url, language):
    assert extract_html(html, url).language == language


def test_title_falls_back_on_the_first_heading():
    assert page("<svg><title>icon</title></svg><h1>Real</h1>").title == "Real"


def test_an_impossible_date_is_no_date():
    assert page("<meta name=date content=2024-02-31>").date is None


def test_links():
    html = """<nav><a href="a.html#x">a</a></nav><a href=" a.html ">again</a><a href="#top">top</a>
    <a href="?p=2">2</a><a href="../up">up</a><a href="//other.org/">o</a><a href="mailto:a@b">m</a>
    <a href=no rel="external NoFollow">n</a><a href="http://[bad">b</a>
    <iframe src=in.html></iframe>"""
    assert page(html).links == [
        "https://example.org/docs/a.html",
        "https://example.org/docs/page.html?p=2",
        "https://example.org/up",
        "https://other.org/",
        "https://example.org/docs/in.html",
    ]


def test_base_applies_to_links_canonical_and_refresh():
    result = page(
        "<base href=/v2/><link rel=canonical href=c>"
        """<meta http-equiv=Refresh content="0; URL='r'"><a href=a>a</a>"""
    )
    base = "https://example.org/v2/"
    assert (result.links, result.canonical, result.refresh) == (
        [f"{base}a"],
        f"{base}c",
        f"{base}r",
    )


@pytest.mark.parametrize(
    "html",
    [
        "<meta http-equiv=refresh content=30>",
        "<meta http-equiv=refresh content='1800;url=/logout'>",
        "<noscript><meta http-equiv=refresh content='0;url=/no-script'></noscript>",
    ],
)
def test_what_is_not_a_move(html):
    assert page(html).refresh is None


def test_robots_tags():
    html = (
        "<meta name=ROBOTS content=NOINDEX><meta name=bookcrawler content=nofollow>"
        "<meta name=slurp content='noarchive'><meta name=author content=Ann>"
        "<meta name=description content=None>"
    )
    assert page(html).robots == [
        ("robots", "noindex"),
        ("bookcrawler", "nofollow"),
        ("slurp", "noarchive"),
    ]


@pytest.mark.parametrize(
    ("html", "shell"),
    [
        ("<div id=root>Loading…</div><script src=app.js></script>", True),
        ("<div id=x></div><script>build()</script>", True),
        ("<p>A short page.</p><script>count()</script>", False),
        (f"<div id=root>{'Rendered on the server. ' * 20}</div><script></script>", False),
    ],
)
def test_shells(html, shell):
    assert page(html).looks_like_shell is shell


def test_deep_nesting_is_refused():
    assert page("<div>" * 1000 + "deep").text == "deep"
    with pytest.raises(ExtractionError, match="nested past the limit"):
        page("<div>" * 200_000)


@pytest.mark.parametrize(
    ("opening", "row"),
    [
        ("<table>", "<tr><td><div>row</td></tr>"),
        ("<table>", "<TR><TD><DIV class=x>row"),
        ("<ul>", "<li><div>row"),
        ("", "<section><div>row</section>"),
        ("", "<p>row<script>write('<div>')</script><!-- <div> -->"),
    ],
)
def test_a_flat_page_with_unclosed_tags_is_read(opening, row):
    assert page(opening + row * 6000).text.split() == ["row"] * 6000


def test_doc_id_is_the_start_of_the_sha1():
    assert doc_id_of("abc") == "a9993e364706"
