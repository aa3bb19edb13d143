"""One document that a search found."""

import html
from typing import Any

from indexer.display import NO_MATH, is_link, marked_html
from indexer.results.details import Details, Recording
from indexer.results.explanation import Explanation
from indexer.results.passage import Passage, deep_link
from indexer.schema import Document

_LONG = frozenset({"text", "headings", "sections", "outlinks"})  # They grow with the document.
_NOT_REPEATED = _LONG | {"doc_id", "url", "title"}  # in `to_dict`, which gives these by themselves


class Hit:
    """Read-only. `rank` counts from 1, through all pages."""

    __slots__ = ("_details", "_doc_num", "_document", "_rank", "_score")

    def __init__(self, details: Details, rank: int, score: float, doc_num: int) -> None:
        self._details = details
        self._rank = rank
        self._score = score
        self._doc_num = doc_num
        self._document: Document | None = None

    @property
    def rank(self) -> int:
        return self._rank

    @property
    def score(self) -> float:
        return self._score

    @property
    def doc_id(self) -> str:
        return self._details.doc_id(self._doc_num)

    @property
    def fields(self) -> Document:
        """The stored document."""
        if self._document is None:
            self._document = self._details.document(self._doc_num)
        return self._document

    @property
    def short_fields(self) -> Document:
        """The stored document without its text, headings, sections and links: quick to read."""
        head = self._details.head(self._doc_num)
        return {name: value for name, value in head.items() if name not in _LONG}

    @property
    def title(self) -> str:
        return self._details.head(self._doc_num).get("title") or ""

    @property
    def url(self) -> str:
        """Of a long document, with the section or PDF page that the snippet is from."""
        return deep_link(self._details.head(self._doc_num).get("url") or "", self.anchor)

    @property
    def anchor(self) -> str | None:
        """Of the section or PDF page that the snippet is from, if the document has any."""
        has_sections = "sections" in self._details.head(self._doc_num)
        return self._details.snippet(self._doc_num).anchor if has_sections else None

    @property
    def passages(self) -> list[Passage]:
        """Its sections or pages that match, best first."""
        return self._details.passages(self._doc_num)

    @property
    def snippet(self) -> str:
        """Plain text."""
        return self._details.snippet(self._doc_num).text

    @property
    def highlights(self) -> list[tuple[int, int]]:
        """Where the matches start and end in `snippet`."""
        return self._details.snippet(self._doc_num).highlights

    @property
    def snippet_html(self) -> str:
        """Escaped, with matches in <mark>."""
        snippet = self._details.snippet(self._doc_num)
        return marked_html(snippet.text, snippet.highlights)

    @property
    def title_html(self) -> str:
        return marked_html(self.title, self._details.title_highlights(self._doc_num))

    @property
    def field_scores(self) -> dict[str, float]:
        """The score by field. Under `tfidf-fields`, each field's cosine before it is weighted."""
        return self._details.field_scores(self._doc_num)

    def explain(self) -> Explanation:
        return self._details.explain(self._doc_num)

    def to_dict(self) -> dict[str, Any]:
        head, snippet = self._details.head(self._doc_num), self._details.snippet(self._doc_num)
        fields = head.copy()
        for name in _NOT_REPEATED.intersection(head):
            del fields[name]
        url = head.get("url") or ""
        return {
            "doc_id": head["doc_id"],
            "score": self._score,
            "title": head.get("title") or "",
            "url": deep_link(url, snippet.anchor) if snippet.anchor else url,
            "snippet": snippet.text,
            "fields": fields,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        recording = Recording.of(self._details, [self._doc_num], whole_search=False)
        return Hit, (recording, self._rank, self._score, self._doc_num)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and (self.doc_id, self.score) == (other.doc_id, other.score)

    def __hash__(self) -> int:
        return hash((self.doc_id, self.score))

    def __repr__(self) -> str:
        return f"Hit(doc_id={self.doc_id!r}, score={self.score:.4f}, title={self.title!r})"

    def _repr_html_(self) -> str:
        title, url = self.title_html or html.escape(self.doc_id), html.escape(self.url)
        heading = f'<a href="{url}" rel="noreferrer">{title}</a>' if is_link(self.url) else title
        return (
            f"<div {NO_MATH}><b>{heading}</b> "
            f"<small>{self.score:.3f}</small><br>{self.snippet_html}<br><small>{url}</small></div>"
        )
