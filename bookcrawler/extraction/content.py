"""Find a page's main content among its menus, sidebars and footers.

A lost sentence is a search that fails, so the pruning goes only as far as the kind of page allows:

- every page loses what HTML marks as navigation;
- a local file also loses notices and lists of links, as its header or sidebar may be its own;
- documentation loses what lies outside its main element;
- any other page loses that too, and what is named like boilerplate;
- an article is narrowed to the element that holds its prose, less its lists of links.
"""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache
from typing import TYPE_CHECKING

from bookcrawler.extraction.article import (
    PARAGRAPH,
    declared_article,
    is_links,
    narrow,
    prose_length,
    spare,
)

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

    from bookcrawler.extraction.metadata import Metas

_MAIN = "main, [role=main]"
_FRAME = "[role=banner], [role=contentinfo]"
_NOT_FOR_SEARCH = "[data-pagefind-ignore], [data-nosnippet], .nosearch, .robots-nocontent"
_NAVIGATION = (
    "nav, dialog, [role=navigation], [role=search], [role=menu], [role=menubar], [role=dialog],"
    "[role=alertdialog], .docnav"
)
_GENERATORS = re.compile(
    r"docutils|sphinx|mkdocs|zensical|docusaurus|javadoc|rustdoc|doxygen|docbook|asciidoc|antora"
    r"|pandoc|pdoc|docfx|exdoc|makeinfo|texi2|vitepress|vuepress|starlight|gitbook|quarto"
    r"|publican",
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
_ARTICLE_FURNITURE = (
    "aside, figcaption, footer, form, header:not(section > *),"
    "button:not([aria-expanded][aria-controls], [class*=accordion], :is(h2, h3, h4, h5, dt) > *)"
)
_PANELS = (
    "[role=tabpanel], [role=region], [hidden=until-found], dd, .collapse, .tab-pane,"
    "[class*=accordion], [class*=accordion] > *, [class*=faq], [class*=faq] > *"
)
_NAMED_BY_TEXT = ("h1", "h2", "h3", "h4", "h5", "h6", "section", "dt")
_NOTICES = re.compile(
    "ads?|advert(isement|ising)?|breadcrumbs?|consent|cookies?|gdpr|modal|nav(bar|igation)?"
    "|outbrain|pager|pagination|popup|shar(e|edaddy|ing)|skip|sponsored|taboola|toolbar"
)
_ALWAYS = re.compile(f"{_NOTICES.pattern}|footer|masthead|newsletter|sidebar")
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
    FILE = "file"
    OTHER = "other"


def kind_of(tree: LexborHTMLParser, metas: Metas, dated: bool, on_web: bool) -> Kind:
    generator = " ".join(content for name, content in metas if name == "generator")
    if _GENERATORS.search(generator) or tree.css_first(_DOCUMENTATION):
        return Kind.DOCUMENTATION
    if ("og:type", "article") in metas or tree.css_first("[itemprop~=articleBody]"):
        return Kind.ARTICLE
    if not on_web:  # where a date makes no article: letters and invoices have one too
        return Kind.FILE
    schemas = (node.attrs.get("itemtype") or node.text() for node in tree.css(_SCHEMAS))
    return Kind.ARTICLE if dated and not any(map(_NO_ARTICLE.search, schemas)) else Kind.OTHER


def marked_content(body: LexborNode, keep: str, drop: str) -> LexborNode | None:
    """Remove what the site or its owner marks as no content. If they mark the content, give it."""
    for selector in filter(None, (drop, _NOT_FOR_SEARCH)):
        _remove(body, body.css(f":is({selector})"))
    kept = (keep and body.css(keep)) or body.css("[data-pagefind-body]")
    if not kept:
        return None
    wanted, around = {node.mem_id for node in kept}, set[int]()
    for node in kept:
        spare(node, around)
    wrappers = [body]
    for wrapper in wrappers:
        if wrapper.mem_id not in wanted:
            for child in list(wrapper.iter(include_text=True)):
                if child.mem_id in around:
                    wrappers.append(child)
                else:
                    child.replace_with(" ")
    return body


def main_content(body: LexborNode, kind: Kind) -> LexborNode:
    """The element that holds the content, with the boilerplate inside it removed."""
    if kind is Kind.DOCUMENTATION:
        return _documentation(body)
    if kind is Kind.FILE:
        return _file(body)
    _remove_minor(body, body.css(f":is({_NAVIGATION}, {_FRAME})"))
    root = (kind is Kind.ARTICLE and declared_article(body)) or _main_element(body)
    suspects = _boilerplate(root, kind is Kind.ARTICLE)
    if kind is Kind.ARTICLE:
        _remove_minor(root, suspects)
        return narrow(root)
    _remove_minor(root, [node for node in suspects if not _is_box_of_prose(node)])
    return root


def _is_box_of_prose(node: LexborNode) -> bool:
    """As a book's sidebar is. If it stands on every page, it goes with the site's furniture."""
    beside = node.tag == "aside" or "sidebar" in _names(node).lower()
    return beside and prose_length(node) >= 2 * PARAGRAPH and not is_links(node)


def _file(body: LexborNode) -> LexborNode:
    _remove_minor(body, body.css(_NAVIGATION))
    suspects = _boilerplate(body, in_article=False)
    _remove_minor(body, [n for n in suspects if is_links(n) or _is_named(_names(n), _NOTICES)])
    return body


def _documentation(body: LexborNode) -> LexborNode:
    main = body.css_first(_MAIN)
    root = main or body
    _remove(root, root.css(f":is({_DOCUMENTATION_CHROME})"))
    if not main:
        _remove_minor(body, body.css(f":is({_NAVIGATION}, {_FRAME}, {_SURROUNDINGS})"))
    return root


def _main_element(body: LexborNode) -> LexborNode:
    main = max(body.css(_MAIN), key=prose_length, default=None)
    return main if main and prose_length(main) * 10 >= prose_length(body) else body


def _boilerplate(root: LexborNode, in_article: bool) -> list[LexborNode]:
    tags = _ARTICLE_FURNITURE if in_article else _PAGE_FURNITURE
    tagged = {node.mem_id for node in root.css(tags)}
    words = _IN_ARTICLES if in_article else _ALWAYS
    panels = _panels(root) if in_article else set()
    suspects = root.css(f":is({tags}, [class], [id], [style], [hidden]):not(code, code *, pre *)")
    return [
        node
        for node in suspects
        if node.mem_id in tagged
        or _is_named(_names(node), words)
        or (in_article and _is_hidden(node) and node.mem_id not in panels)
    ]


def _names(node: LexborNode) -> str:
    # A heading's id repeats its words, and "Cookies" may well be what the page is about.
    own_id = None if node.tag in _NAMED_BY_TEXT else node.id
    return f"{node.attrs.sget('class')} {own_id or ''}"


@lru_cache(maxsize=8192)
def _is_named(names: str, words: re.Pattern[str]) -> bool:
    return any(words.fullmatch(word.lower()) for word in _WORD.findall(_NOT_A_NAME.sub("", names)))


def _is_hidden(node: LexborNode) -> bool:
    return "hidden" in node.attrs or _HIDDEN.search(node.attrs.sget("style")) is not None


def _panels(root: LexborNode) -> set[int]:
    """The parts of tabs and accordions, which are hidden only until the reader opens them."""
    buttons = root.css("button[aria-expanded][aria-controls]")
    opened = {name for button in buttons for name in button.attrs.sget("aria-controls").split()}
    controlled = [node for node in root.css("[id]") if node.id in opened] if opened else []
    return {node.mem_id for node in controlled + root.css(_PANELS)}


def _remove(root: LexborNode, nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):
        if node.mem_id != root.mem_id:
            node.decompose()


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
