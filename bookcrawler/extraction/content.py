"""Find a page's main content among its menus, sidebars and footers.

A lost sentence is a search that fails, so the pruning goes only as far as the kind of page allows:

- every page loses what HTML marks as navigation, and what lies outside its main element;
- any page but documentation also loses what is named like boilerplate;
- an article is narrowed to the element that holds its prose, less its lists of links.
"""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache
from typing import TYPE_CHECKING

from bookcrawler.extraction.article import PARAGRAPH, declared_article, narrow, prose_length, spare

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

    from bookcrawler.extraction.metadata import Metas

_MAIN = "main, [role=main]"
_NAVIGATION = (
    "nav, dialog, [role=navigation], [role=search], [role=menu], [role=menubar], [role=banner],"
    "[role=contentinfo], [role=dialog], [role=alertdialog]"
)
_GENERATORS = re.compile(
    r"docutils|sphinx|mkdocs|zensical|docusaurus|javadoc|rustdoc|doxygen|docbook|asciidoc|antora"
    r"|pandoc|pdoc|docfx|exdoc|makeinfo|texi2|vitepress|vuepress|starlight|gitbook|quarto",
    re.IGNORECASE,
)
_DOCUMENTATION = "dt[id], .sphinxsidebar, .rst-content, .md-content, #mdbook-content, #apicontent"
_DOCUMENTATION_CHROME = (
    "nav, button:not([aria-expanded]), .hideme, a.src, .linenos, .md-sidebar,"
    ".theme-doc-toc-desktop, .theme-doc-footer"
)
# For the generators that mark no main element.
_SURROUNDINGS = (
    "body > header, footer, .footer, #footer, #sidebar, #column2, .sphinxsidebar, .navheader,"
    ".navfooter, .nav-panel"
)
_PAGE_FURNITURE = ":is(aside, footer, header):not(:is(main, [role=main], article, section) *)"
_ARTICLE_FURNITURE = "aside, button, figcaption, footer, form, header"
_NAMED_BY_TEXT = ("h1", "h2", "h3", "h4", "h5", "h6", "section", "dt")
_ALWAYS = re.compile(
    "ads?|advert(isement|ising)?|breadcrumbs?|consent|cookies?|footer|gdpr|masthead|modal"
    "|nav(bar|igation)?|newsletter|outbrain|pager|pagination|popup|shar(e|edaddy|ing)|sidebar|skip"
    "|sponsored|taboola|toolbar"
)
# On another kind of page, such as a forum thread or a restaurant's menu, these are the content.
_IN_ARTICLES = re.compile(
    f"{_ALWAYS.pattern}|author|banner|bio|byline|caption|comments?|credit|disqus|login|menu|meta"
    "|popular|promo|recommended|related|signup|social|subscri(be|ption)|tags|trending"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# Classes that only look like it: a post's topics, what a layout has or lacks, a quoted post.
_NOT_A_NAME = re.compile(r"(?<!\S)((tag|category|has|no|with|is)[-_]\S+|\S*embed\S*)")
_SCHEMAS = '[itemtype], script[type="application/ld+json"]'
# These have dates too, but their prices, answers and replies are content.
_NO_ARTICLE = re.compile(r'["/](Product|QAPage|DiscussionForumPosting|Event)("|$)')
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")


class Kind(Enum):
    DOCUMENTATION = "documentation"
    ARTICLE = "article"
    OTHER = "other"


def kind_of(tree: LexborHTMLParser, metas: Metas, dated: bool) -> Kind:
    generator = " ".join(content for name, content in metas if name == "generator")
    if _GENERATORS.search(generator) or tree.css_first(_DOCUMENTATION):
        return Kind.DOCUMENTATION
    if ("og:type", "article") in metas or tree.css_first("[itemprop~=articleBody]"):
        return Kind.ARTICLE
    schemas = (node.attrs.get("itemtype") or node.text() for node in tree.css(_SCHEMAS))
    return Kind.ARTICLE if dated and not any(map(_NO_ARTICLE.search, schemas)) else Kind.OTHER


def main_content(body: LexborNode, kind: Kind) -> LexborNode:
    """The element that holds the content, with the boilerplate inside it removed."""
    if kind is Kind.DOCUMENTATION:
        return _documentation(body)
    _remove_minor(body, body.css(_NAVIGATION))
    root = (kind is Kind.ARTICLE and declared_article(body)) or _main_element(body)
    _remove_minor(root, _boilerplate(root, kind is Kind.ARTICLE))
    return narrow(root) if kind is Kind.ARTICLE else root


def _documentation(body: LexborNode) -> LexborNode:
    main = body.css_first(_MAIN)
    root = main or body
    for node in reversed(root.css(f":is({_DOCUMENTATION_CHROME})")):
        if node.mem_id != root.mem_id:
            node.decompose()
    if not main:
        _remove_minor(body, body.css(f":is({_NAVIGATION}, {_SURROUNDINGS})"))
    return root


def _main_element(body: LexborNode) -> LexborNode:
    main = max(body.css(_MAIN), key=prose_length, default=None)
    return main if main and prose_length(main) * 10 >= prose_length(body) else body


def _boilerplate(root: LexborNode, in_article: bool) -> list[LexborNode]:
    tags = _ARTICLE_FURNITURE if in_article else _PAGE_FURNITURE
    tagged = {node.mem_id for node in root.css(tags)}
    found = []
    for node in root.css(f":is({tags}, [class], [id], [style], [hidden]):not(code, code *, pre *)"):
        attributes = node.attributes
        # A heading's id repeats its words, and "Cookies" may well be what the page is about.
        own_id = None if node.tag in _NAMED_BY_TEXT else attributes.get("id")
        named = _is_boilerplate(f"{attributes.get('class') or ''} {own_id or ''}", in_article)
        if node.mem_id in tagged or named or (in_article and _is_hidden(attributes)):
            found.append(node)
    return found


@lru_cache(maxsize=8192)
def _is_boilerplate(names: str, in_article: bool) -> bool:
    words = map(str.lower, _WORD.findall(_NOT_A_NAME.sub("", names)))
    return any(map((_IN_ARTICLES if in_article else _ALWAYS).fullmatch, words))


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    hidden = "hidden" in attributes or _HIDDEN.search(attributes.get("style") or "") is not None
    return hidden and attributes.get("role") != "tabpanel"


def _remove_minor(root: LexborNode, nodes: list[LexborNode]) -> None:
    """Remove `nodes`, inner ones first, but not one that turns out to wrap most of the prose."""
    total = prose_length(root) if nodes else 0
    spared = {root.mem_id}
    for node in reversed(nodes):
        if node.mem_id in spared:
            continue
        if (length := prose_length(node)) * 2 > max(total, PARAGRAPH):
            spare(node, spared)
        else:
            total -= length
            node.decompose()
