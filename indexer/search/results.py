"""The hits of a search. Ranking is done; everything else is worked out when first read."""

import html
from collections.abc import Iterator, Sequence
from itertools import count, repeat
from typing import TYPE_CHECKING, Any, overload
from urllib.parse import quote

from indexer.display import NO_MATH, is_link, marked
from indexer.search.explanation import Explanation
from indexer.search.search import Search
from indexer.segment.table import Document

if TYPE_CHECKING:
    import pandas

# Left out of `to_dict`: what a hit gives by itself, and what is as long as the document.
_NOT_REPEATED = frozenset({"doc_id", "url", "title", "text", "headings", "sections", "outlinks"})
_COPIES_OF_TEXT = ("text", "description", "headings", "sections")


def shown(document: Document) -> Document:
    """A page that asked not to be archived is found, but its text is not given out."""
    if not document.get("noarchive"):
        return document
    return {name: value for name, value in document.items() if name not in _COPIES_OF_TEXT}


class Hit:
    """Read-only. `rank` counts from 1, through all pages."""

    __slots__ = ("_doc_num", "_document", "_passage", "_rank", "_score", "_search")

    def __init__(self, search: Search, rank: int, score: float, doc_num: float) -> None:
        self._search = search
        self._rank = rank
        self._score = score
        self._doc_num = int(doc_num)
        self._document: Document | None = None
        self._passage: tuple[str, str | None] | None = None

    @property
    def rank(self) -> int:
        return self._rank

    @property
    def score(self) -> float:
        return self._score

    @property
    def doc_id(self) -> str:
        return self._search.snapshot.doc_id(self._doc_num)

    @property
    def fields(self) -> Document:
        """The stored document."""
        document = self._document
        if document is None:
            document = self._search.snapshot.document(self._doc_num)
            self._document = document = shown(document) if "noarchive" in document else document
        return document

    @property
    def title(self) -> str:
        return self.fields.get("title") or ""

    @property
    def url(self) -> str:
        """Of a long document, with the section or PDF page that the snippet is from."""
        url: str = self.fields.get("url") or ""
        anchor = url and "#" not in url and self.anchor
        return f"{url}#{quote(anchor, safe='=/:@!$&()*+,;%')}" if anchor else url

    @property
    def snippet(self) -> str:
        """Plain text."""
        return (self._passage or self._find_passage())[0]

    @property
    def anchor(self) -> str | None:
        """Of the section or PDF page that the snippet is from, if the document has any."""
        return (self._passage or self._find_passage())[1] if "sections" in self.fields else None

    def _find_passage(self) -> tuple[str, str | None]:
        self._passage = self._search.snippets.passage(self.fields)
        return self._passage

    @property
    def highlights(self) -> list[tuple[int, int]]:
        """Where the matches start and end in `snippet`."""
        return self._search.snippets.highlights(self.snippet)

    @property
    def snippet_html(self) -> str:
        """Escaped, with matches in <mark>."""
        return marked(self.snippet, self.highlights)

    @property
    def title_html(self) -> str:
        return marked(self.title, self._search.snippets.highlights(self.title))

    @property
    def field_scores(self) -> dict[str, float]:
        """The score by field. Under `tfidf-fields`, each field's cosine before it is weighted."""
        return self._search.field_scores(self._doc_num)

    def explain(self) -> Explanation:
        return self._search.explain(self._doc_num)

    def to_dict(self) -> dict[str, Any]:
        return {
            "doc_id": self.doc_id,
            "score": self.score,
            "title": self.title,
            "url": self.url,
            "snippet": self.snippet,
            "fields": {k: v for k, v in self.fields.items() if k not in _NOT_REPEATED},
        }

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


class Results(Search, Sequence[Hit]):
    """A sequence of hits, best first."""

    _hits: list[Hit] | None = None

    @property
    def hits(self) -> list[Hit]:
        if self._hits is None:
            offset = self.request.offset
            pairs = iter(self.ranking.tolist()[2 * offset :])
            self._hits = list(map(Hit, repeat(self), count(offset + 1), pairs, pairs))
        return self._hits

    def __len__(self) -> int:
        return max(0, len(self.ranking) // 2 - self.request.offset)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    @overload
    def __getitem__(self, at: int) -> Hit: ...
    @overload
    def __getitem__(self, at: slice) -> list[Hit]: ...
    def __getitem__(self, at: int | slice) -> Hit | list[Hit]:
        return self.hits[at]

    def to_dict(self) -> dict[str, Any]:
        """What `indexer search --json` prints."""
        answer = {
            "query": self.query,
            "corrected": self.corrected,
            "total": self.total,
            "hits": [hit.to_dict() for hit in self],
        }
        extras = {"facets": self.facets, "rewritten": self.rewritten, "notice": self.notice}
        return answer | {name: value for name, value in extras.items() if value}

    def to_pandas(self) -> "pandas.DataFrame":
        """A row per hit, with its stored fields as further columns."""
        import pandas

        rows = []
        for hit in self:
            row = {"rank": hit.rank, **hit.to_dict()}
            stored = row.pop("fields")
            rows.append(row | {f"fields.{k}" if k in row else k: v for k, v in stored.items()})
        empty = ["rank", "doc_id", "score", "title", "url", "snippet"]
        return pandas.DataFrame(rows, columns=None if rows else empty)

    def __repr__(self) -> str:
        lines = [f"{self.total} results for {self.corrected or self.query!r}"]
        return "\n".join(lines + [f"{hit.rank:3}. {hit!r}" for hit in self])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{hit._repr_html_()}</li>" for hit in self)
        searched = html.escape(self.corrected or self.rewritten or self.query)
        return (
            f"<p {NO_MATH}>{self.total:,} results for <b>{searched}</b></p>"
            f'<ol start="{self.request.offset + 1}">{items}</ol>'
        )
