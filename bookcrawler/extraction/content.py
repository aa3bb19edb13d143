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

from bookcrawler.extraction.article import narrow, prose_length

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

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
    "button:not(:is(h1, h2, h3, h4, h5, h6) *), .hideme, .navheader, .navfooter, .nav-panel,"
    ".theme-doc-toc-desktop, .theme-doc-footer, .md-sidebar, .md-source-file, .linenos, a.src"
)
# Sphinx gives the class "sidebar" to boxes in the text, so these count only around the content.
_SURROUNDINGS = "header, footer, .sidebar, .footer, .header, #sidebar, #footer, #header, #column2"
_ALWAYS = frozenset(
    """
    ad ads advert advertisement advertising breadcrumb breadcrumbs consent cookie cookies footer
    gdpr masthead modal nav navbar navigation newsletter outbrain pager pagination popup share
    sharedaddy sharing sidebar skip sponsored taboola toolbar
    """.split()
)
# On another kind of page, such as a forum thread or a restaurant's menu, these are the content.
_IN_ARTICLES = _ALWAYS | frozenset(
    """
    author banner bio byline caption comment comments credit disqus login menu meta popular promo
    recommended related signup social subscribe subscription tags trending
    """.split()
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# Blog engines put a post's topics among its classes, and layouts say what they have or lack.
_NOT_A_NAME = re.compile(r"(?<!\S)(tag|category|has|no|with|is)[-_]\S+")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")


class Kind(Enum):
    DOCUMENTATION = "documentation"
    ARTICLE = "article"
    OTHER = "other"


def kind_of(body: LexborNode, metas: Metas, dated: bool) -> Kind:
    generator = " ".join(content for name, content in metas if name == "generator")
    if _GENERATORS.search(generator) or body.css_first(_DOCUMENTATION):
        return Kind.DOCUMENTATION
    if dated or ("og:type", "article") in metas or body.css_first("[itemprop~=articleBody]"):
        return Kind.ARTICLE
    return Kind.OTHER


def main_content(body: LexborNode, kind: Kind) -> LexborNode:
    """The element that holds the content, with the boilerplate inside it removed."""
    mains = body.css(_MAIN)
    if kind is Kind.DOCUMENTATION:
        root = mains[0] if mains else body
        _remove(root, _NAVIGATION)
        _remove(root, _DOCUMENTATION_CHROME)
        if not mains:
            _remove_minor(root, root.css(_SURROUNDINGS))
        return root
    _remove_minor(body, body.css(_NAVIGATION))
    root = max(body.css(_MAIN), key=prose_length, default=body)
    if prose_length(root) * 10 < prose_length(body):
        root = body
    _remove_minor(root, _boilerplate(root, kind))
    return narrow(root) if kind is Kind.ARTICLE else root


def _boilerplate(root: LexborNode, kind: Kind) -> list[LexborNode]:
    in_article = kind is Kind.ARTICLE
    tags = "aside, footer, header, button, form, figcaption" if in_article else (
        ":is(aside, footer, header):not(:is(main, [role=main], article, section) *), button"
    )
    tagged = set(root.css(tags))
    found = []
    for node in root.css(f":is({tags}, [class], [id], [style], [hidden]):not(pre, pre *, code)"):
        attributes = node.attributes
        names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
        hidden = "hidden" in attributes or _HIDDEN.search(attributes.get("style") or "")
        if node in tagged or (hidden and in_article) or _is_boilerplate(names, in_article):
            found.append(node)
    return found


@lru_cache(maxsize=8192)
def _is_boilerplate(names: str, in_article: bool) -> bool:
    words = map(str.lower, _WORD.findall(_NOT_A_NAME.sub("", names)))
    return not (_IN_ARTICLES if in_article else _ALWAYS).isdisjoint(words)


def _remove(root: LexborNode, selector: str) -> None:
    for node in reversed(root.css(f":is({selector})")):
        if node != root:
            node.decompose()


def _remove_minor(root: LexborNode, nodes: list[LexborNode]) -> None:
    """Remove `nodes`, inner ones first, but not one that turns out to wrap most of the prose."""
    total = prose_length(root)
    for node in reversed(nodes):
        length = prose_length(node)
        if node != root and (length * 2 <= total or not length):
            total -= length
            node.decompose()
