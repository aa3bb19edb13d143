"""Where results get what is worked out only when it is first read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from indexer.errors import OptionError
from indexer.results.explanation import Explanation
from indexer.results.passage import Passage
from indexer.results.snippets import Snippet
from indexer.schema import UNARCHIVED_FIELDS, Document, find_field


class Details(Protocol):
    """A hit is known to it by its doc_num."""

    def doc_id(self, doc_num: int) -> str: ...
    def head(self, doc_num: int) -> Document: ...
    def document(self, doc_num: int) -> Document: ...
    def snippet(self, doc_num: int) -> Snippet: ...
    def title_highlights(self, doc_num: int) -> list[tuple[int, int]]: ...
    def passages(self, doc_num: int) -> list[Passage]: ...
    def explain(self, doc_num: int) -> Explanation: ...
    def field_scores(self, doc_num: int) -> dict[str, float]: ...
    def total(self) -> int: ...
    def understood(self) -> str: ...
    def excluded(self) -> list[str]: ...
    def ordered_fields(self) -> list[str]: ...
    def range_of(self, field: str) -> tuple[Any, Any] | None: ...


_OF_A_HIT = "doc_id head document snippet title_highlights passages explain field_scores".split()
_OF_A_SEARCH = "total understood excluded ordered_fields".split()


@dataclass(frozen=True)
class Recording:
    """What `Details` answered, kept to outlast the index. This is what gets pickled."""

    answers: dict[tuple[Any, ...], Any]

    @classmethod
    def of(cls, details: Details, doc_nums: Iterable[int], whole_search: bool) -> Any:
        calls: list[tuple[Any, ...]] = [(name, n) for n in doc_nums for name in _OF_A_HIT]
        if whole_search:
            calls += [(name,) for name in _OF_A_SEARCH]
            calls += [("range_of", field) for field in details.ordered_fields()]
        return cls({call: getattr(details, call[0])(*call[1:]) for call in calls})

    def __getattr__(self, name: str) -> Any:
        if name not in _OF_A_HIT + _OF_A_SEARCH:
            raise AttributeError(name)
        return lambda *arguments: self.answers[name, *arguments]

    def range_of(self, name: str) -> Any:
        if (field := find_field(name, dict.fromkeys(self.ordered_fields(), "number"))) is None:
            raise OptionError(f"Only numbers and dates have a range, and {name!r} holds neither.")
        return self.answers["range_of", field]


def shown(document: Document) -> Document:
    """A page that asked not to be archived is found, but its text is not given out."""
    if not document.get("noarchive"):
        return document
    return {name: value for name, value in document.items() if name not in UNARCHIVED_FIELDS}
