import pytest

from bookcrawler.extraction import extract_html

PROSE = "<p>" + "The river rose in the night and took the old bridge with it. " * 4 + "</p>"
ARTICLE = '<meta property="og:type" content="article">'


def words(html, url="https://example.org/", **selectors):
    return set(extract_html(html, url, **selectors).text.split())


def test_an_article_loses_its_surroundings_and_keeps_code_tables_and_lists():
    found = words(
        f"""{ARTICLE}<header>masthead</header><div class="layout has-sidebar"><div class=post>
        {PROSE * 4}<pre><span class=comment>code</span></pre><table><tr><td>cell</table>
        <ul><li>item</ul><div class=shareButtons>tweet</div><ul><li><a href=x>teaser</a></ul></div>
        <div class=sidebar>widget</div><div id=comments>reply</div></div><footer>legal</footer>"""
    )
    assert found >= {"river", "code", "cell", "item"}
    assert not found & {"masthead", "tweet", "teaser", "widget", "reply", "legal"}


def test_a_wrapper_is_kept_whatever_its_name():
    assert "river" in words(f"{ARTICLE}<form><div class='sidebar-layout'>{PROSE * 3}</div></form>")


def test_a_long_section_does_not_push_out_its_neighbours():
    short = f"<section><p>{'opening ' * 20}</p></section>"
    assert "opening" in words(f"{ARTICLE}<div>{short}<section>{PROSE * 20}</section></div>")


@pytest.mark.parametrize(
    "part",
    [
        f"<div class=opening><p>kept {'word ' * 30}</p></div>",
        f"<ul><li>kept {'word ' * 30}</ul>",
        "<h3><button>kept</button></h3>",
        "<button aria-expanded=false aria-controls=p>Why</button><div id=p hidden>kept</div>",
        "<div class=accordion><div style='display:none'>kept</div></div>",
        "<details><summary>Why</summary>kept</details>",
    ],
)
def test_an_article_keeps_all_its_parts(part):
    assert "kept" in words(f"{ARTICLE}<article>{part}<div>{PROSE * 20}</div></article>")


def test_a_box_of_prose_beside_the_text_is_kept():
    assert "kept" in words(f"{PROSE * 9}<div class=sidebar>kept {PROSE * 2}</div>")


@pytest.mark.parametrize("url", ["", "bills/7.html"])
def test_a_local_page_keeps_its_own_header_and_aside(url):
    found = words(
        f"""<header>Acme <time datetime=2024-01-31></time></header><nav>menu</nav>
        <aside class=sidebar>Customer</aside><aside><a href=a>other</a></aside>
        <main>{PROSE * 3}</main><div class=cookie-notice>consent</div><footer>IBAN</footer>""",
        url,
    )
    assert found >= {"Acme", "Customer", "river", "IBAN"}
    assert not found & {"menu", "other", "consent"}


def test_the_marks_of_a_site_and_the_selectors_of_its_owner_are_obeyed():
    marked = "<p data-pagefind-ignore>a<p data-nosnippet>b<p class='x nosearch'>c"
    assert words(f"{marked}<p>d") == {"d"}
    parts = "out<div>side<b data-pagefind-body>e</b>,<i data-pagefind-body>f<u>g</u></i></div>"
    assert words(parts) == {"e", "fg"}
    assert words(f"{parts}<footer>h</footer>", keep="footer, i", drop="u") == {"f", "h"}
    assert words("<nav>a</nav>b", keep=".absent") == {"b"}


def test_an_article_of_links_keeps_them():
    assert "reading" in words(f"{ARTICLE}<ul>{'<li><a href=x>good reading</a>' * 20}</ul>")


def test_other_pages_keep_comments_menus_and_prices():
    found = words(
        f"""<nav>home</nav><div>{PROSE * 5}</div><div class=comment>answer</div>
        <ul class=menu><li>soup</ul><h2 id=cookies>biscuits</h2><footer>legal</footer>"""
    )
    assert found >= {"answer", "soup", "biscuits"}
    assert not found & {"home", "legal"}


def test_a_product_with_a_dated_review_is_no_article():
    schema = '{"@type": "Product", "review": {"datePublished": "2024-01-31"}}'
    html = f'<script type="application/ld+json">{schema}</script><b>£12</b><div>{PROSE * 5}</div>'
    assert "£12" in words(html)


CONTENT = f"""<h1>Guide</h1>{PROSE * 9}<section id=cookies><h2>alpha</h2></section>
<aside class=sidebar>bravo</aside><div role=tabpanel hidden>charlie</div>
<ul><li><a href=x>delta</a></ul><details><summary>echo</summary>foxtrot</details>
<figure><figcaption>golf</figcaption></figure><div class=docblock-comment>hotel</div>"""


@pytest.mark.parametrize(
    ("generator", "layout"),
    [
        ("Docutils 0.19", "<div class=related>noise</div><div class=body role=main>{}</div>"),
        ("mkdocs-1.6", "<main><div class=md-sidebar>noise</div><article>{}</article></main>"),
        ("Docusaurus v3", "<main>{}<div class=theme-doc-toc-desktop>noise</div></main>"),
        ("javadoc/ClassWriterImpl", "<header>noise</header><main>{}</main><footer>noise</footer>"),
        ("rustdoc", "<nav>noise</nav><main><button>noise</button>{}<a class=src>noise</a></main>"),
        ("DocBook XSL", "<div class=navheader>noise</div>{}<div class=navfooter>noise</div>"),
    ],
)
def test_documentation_loses_none_of_its_content(generator, layout):
    found = words(f'{ARTICLE}<meta name=generator content="{generator}">{layout.format(CONTENT)}')
    assert found >= {
        "Guide",
        "alpha",
        "bravo",
        "charlie",
        "delta",
        "echo",
        "foxtrot",
        "golf",
        "hotel",
    }
    assert "noise" not in found


@pytest.mark.parametrize(
    ("last_line", "stays"),
    [
        ("This page last modified on 2022-01-20 21:38:08 UTC", False),
        ("Last updated: March 3, 2024.", False),
        ("Last updated in 2019, the law still says nothing about rivers or their bridges.", True),
        ("Last modified files come first.", True),
    ],
)
def test_a_closing_date_stamp_is_a_footer_on_the_web_but_not_in_a_file(last_line, stays):
    html = f"{PROSE}<p>{last_line}</p>"
    assert (last_line in extract_html(html, "https://example.org/").text) == stays
    assert last_line in extract_html(html, "notes/a.html").text
