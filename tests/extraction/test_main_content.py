import pytest

from bookcrawler.extraction import extract_html

PROSE = "<p>" + "The river rose in the night and took the old bridge with it. " * 4 + "</p>"
ARTICLE = '<meta property="og:type" content="article">'


def words(html):
    return set(extract_html(html, "https://example.org/").text.split())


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
