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
    PARAGRAPH_LENGTH,
    declared_article,
    is_mostly_links,
    narrow,
    prose_length,
    spare,
)

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

    from bookcrawler.extraction.metadata import Metas

_MAIN = "main, [role=main]"
_HEADER_AND_FOOTER = "[role=banner], [role=contentinfo]"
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
_DOCUMENTATION_BOILERPLATE = (
    "nav, button:not([aria-expanded]), .hideme, a.src, .linenos, .md-sidebar,"
    ".theme-doc-toc-desktop, .theme-doc-footer"
)
# For the generators that mark no main element.
_SURROUNDINGS = (
    "body > header, footer, .footer, #footer, #sidebar, #column2, .sphinxsidebar, .navheader,"
    ".navfooter, .nav-panel"
)
_PAGE_BOILERPLATE = ":is(aside, footer, header):not(:is(main, [role=main], article, section) *)"
_ARTICLE_BOILERPLATE = (
    "aside, figcaption, footer, form, header:not(section > *),"
    "button:not([aria-expanded][aria-controls], [class*=accordion], :is(h2, h3, h4, h5, dt) > *)"
)
_PANELS = (
    "[role=tabpanel], [role=region], [hidden=until-found], dd, .collapse, .tab-pane,"
    "[class*=accordion], [class*=accordion] > *, [class*=faq], [class*=faq] > *"
)
_NAMED_BY_TEXT = ("h1", "h2", "h3", "h4", "h5", "h6", "section", "dt")
_NOTICE_NAMES = re.compile(
    "ads?|advert(isement|ising)?|breadcrumbs?|consent|cookies?|gdpr|modal|nav(bar|igation)?"
    "|outbrain|pager|pagination|popup|shar(e|edaddy|ing)|skip|sponsored|taboola|toolbar"
)
_BOILERPLATE_NAMES = re.compile(f"{_NOTICE_NAMES.pattern}|footer|masthead|newsletter|sidebar")
# On another kind of page, such as a forum thread or a restaurant's menu, these are the content.
_ARTICLE_BOILERPLATE_NAMES = re.compile(
    f"{_BOILERPLATE_NAMES.pattern}|author|banner|bio|byline|caption|comments?|credit|disqus|login|menu|meta"
    "|popular|promo|recommended|related|signup|social|subscri(be|ption)|tags|trending"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# Classes that only look like it: a post's topics, what a layout has or lacks, a quoted post.
_NOT_A_NAME = re.compile(r"(?<!\S)((tag|category|has|no|with|is)[-_]\S+|\S*embed\S*)")
_SCHEMAS = '[itemtype], script[type="application/ld+json"]'
# These have dates too, but their prices, answers and replies are content.
_NO_ARTICLE = re.compile(r'["/](Product|QAPage|DiscussionForumPosting|Event)("|$)')
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")


class PageType(Enum):
    DOCUMENTATION = "documentation"
    ARTICLE = "article"
    FILE = "file"
    OTHER = "other"


def page_type_of(tree: LexborHTMLParser, metas: Metas, dated: bool, on_web: bool) -> PageType:
    generator = " ".join(content for name, content in metas if name == "generator")
    if _GENERATORS.search(generator) or tree.css_first(_DOCUMENTATION):
        return PageType.DOCUMENTATION
    if ("og:type", "article") in metas or tree.css_first("[itemprop~=articleBody]"):
        return PageType.ARTICLE
    if not on_web:  # where a date makes no article: letters and invoices have one too
        return PageType.FILE
    schemas = (node.attrs.get("itemtype") or node.text() for node in tree.css(_SCHEMAS))
    return (
        PageType.ARTICLE if dated and not any(map(_NO_ARTICLE.search, schemas)) else PageType.OTHER
    )


def marked_content(body: LexborNode, keep: str, drop: str) -> LexborNode | None:
    """Remove what `drop` or the site's own attributes exclude from search.

    If `keep` or the site marks the content, return the body with only that left; else None.
    """
    for selector in filter(None, (drop, _NOT_FOR_SEARCH)):
        _remove(body, body.css(f":is({selector})"))
    kept = (keep and body.css(keep)) or body.css("[data-pagefind-body]")
    if not kept:
        return None
    wanted = {node.mem_id for node in kept}
    around: set[int] = set()  # those nodes and their ancestors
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


def main_content(body: LexborNode, page_type: PageType) -> LexborNode:
    """The element that holds the content, with the boilerplate inside it removed."""
    if page_type is PageType.DOCUMENTATION:
        return _documentation_content(body)
    if page_type is PageType.FILE:
        return _file_content(body)
    _remove_minor(body, body.css(f":is({_NAVIGATION}, {_HEADER_AND_FOOTER})"))
    root = (page_type is PageType.ARTICLE and declared_article(body)) or _main_element(body)
    suspects = _boilerplate(root, page_type is PageType.ARTICLE)
    if page_type is PageType.ARTICLE:
        _remove_minor(root, suspects)
        return narrow(root)
    _remove_minor(root, [node for node in suspects if not _is_box_of_prose(node)])
    return root


def _is_box_of_prose(node: LexborNode) -> bool:
    """Whether a sidebar has prose to keep. One that every page repeats goes as furniture."""
    beside = node.tag == "aside" or "sidebar" in _class_and_id(node).lower()
    return beside and prose_length(node) >= 2 * PARAGRAPH_LENGTH and not is_mostly_links(node)


def _file_content(body: LexborNode) -> LexborNode:
    _remove_minor(body, body.css(_NAVIGATION))
    suspects = _boilerplate(body, in_article=False)
    _remove_minor(
        body,
        [n for n in suspects if is_mostly_links(n) or _is_named(_class_and_id(n), _NOTICE_NAMES)],
    )
    return body


def _documentation_content(body: LexborNode) -> LexborNode:
    main = body.css_first(_MAIN)
    root = main or body
    _remove(root, root.css(f":is({_DOCUMENTATION_BOILERPLATE})"))
    if not main:
        _remove_minor(body, body.css(f":is({_NAVIGATION}, {_HEADER_AND_FOOTER}, {_SURROUNDINGS})"))
    return root


def _main_element(body: LexborNode) -> LexborNode:
    main = max(body.css(_MAIN), key=prose_length, default=None)
    return main if main and prose_length(main) * 10 >= prose_length(body) else body


def _boilerplate(root: LexborNode, in_article: bool) -> list[LexborNode]:
    """The elements whose tag, class or id suggests boilerplate; in an article, hidden ones too."""
    tags = _ARTICLE_BOILERPLATE if in_article else _PAGE_BOILERPLATE
    tagged = {node.mem_id for node in root.css(tags)}
    words = _ARTICLE_BOILERPLATE_NAMES if in_article else _BOILERPLATE_NAMES
    panels = _panels(root) if in_article else set()
    suspects = root.css(f":is({tags}, [class], [id], [style], [hidden]):not(code, code *, pre *)")
    return [
        node
        for node in suspects
        if node.mem_id in tagged
        or _is_named(_class_and_id(node), words)
        or (in_article and _is_hidden(node) and node.mem_id not in panels)
    ]


def _class_and_id(node: LexborNode) -> str:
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
        if (length := prose_length(node)) * 2 > max(total, PARAGRAPH_LENGTH):
            spare(node, spared)
        else:
            total -= length
            node.decompose()
