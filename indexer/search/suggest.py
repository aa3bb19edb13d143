"""Complete words and titles as the user types."""

from functools import cached_property, reduce

import numpy as np

from indexer.analysis import is_stop
from indexer.index.columns import label_key
from indexer.query.lexer import check_length
from indexer.scoring.ranker import Term
from indexer.search.matching import Matcher
from indexer.storage.arrays import Array
from indexer.storage.strings import prefix_range

LOOKED_AT = 4  # candidates for each suggestion asked for
CONTEXT = 5  # earlier words that a suggestion must go with


class Suggester:
    def __init__(self, matcher: Matcher) -> None:
        self._snapshot, self._vocabulary = matcher.snapshot, matcher.vocabulary

    def suggest(self, text: str, k: int) -> list[str]:
        """Completions of the last word that lead to a hit, then titles: about half of each."""
        check_length(text)
        parts = [token for token in self._snapshot.analyzer.tokens(text) if not token.whole]
        if not parts or not k:
            return []
        typing = parts.pop() if parts[-1].end == len(text) else None
        earlier = [Term(part.term) for part in parts][-CONTEXT:]
        words = self._words(typing.folded, earlier, k) if typing else []
        completions = [text[: typing.start] + word for word in words if typing]
        last = typing and Term(
            f"{typing.folded}*",
            variants=tuple({self._snapshot.analyzer.term_of[w] for w in (typing.folded, *words)}),
        )
        titles = self._titles(text, [*earlier, last] if last else earlier, k)
        lead = max(k - len(titles), (k + 1) // 2)
        as_titled = {label_key(title): title for title in reversed(titles)}
        distinct: dict[str, str] = {}
        for suggestion in (*completions[:lead], *titles, *completions[lead:]):
            key = label_key(suggestion)
            distinct.setdefault(key, as_titled.get(key, suggestion))
        return list(distinct.values())[:k]

    @cached_property
    def _counts(self) -> Array:
        return np.fromiter(
            map(self._vocabulary.words.__getitem__, self._vocabulary.sorted_words), int
        )

    def _words(self, prefix: str, earlier: list[Term], k: int) -> list[str]:
        snapshot, words = self._snapshot, self._vocabulary.sorted_words
        under = prefix_range(words, prefix)
        context = self._holders([term for term in earlier if not is_stop(term.text)], None)
        found: list[str] = []
        for place in _lowest(-self._counts[under.start : under.stop], LOOKED_AT * k):
            word = words[under.start + place]
            term = Term(snapshot.analyzer.term_of[word])
            if len(found) == k:
                break
            if is_stop(term.text) or not snapshot.doc_freq(term, None):
                continue
            if context is None or len(_common(context, snapshot.postings(term, None)[0])):
                found.append(word)
        return found

    def _titles(self, text: str, terms: list[Term], k: int) -> list[str]:
        """Titles that begin with the text come first, and short ones before long."""
        doc_nums = self._holders(terms, "title")
        if doc_nums is None:
            return []
        shortest = doc_nums[_lowest(self._snapshot.lengths["title"][doc_nums], LOOKED_AT * k)]
        titles = [str(self._snapshot.document(n).get("title", "")) for n in shortest.tolist()]
        typed = label_key(text)
        return sorted(
            dict.fromkeys(titles), key=lambda t: (not label_key(t).startswith(typed), len(t))
        )

    def _holders(self, terms: list[Term], field: str | None) -> Array | None:
        lists = sorted((self._snapshot.postings(term, field)[0] for term in terms), key=len)
        return reduce(_common, lists) if lists else None


def _common(some: Array, others: Array) -> Array:
    few, many = sorted((some, others), key=len)
    return few[many.take(many.searchsorted(few), mode="clip") == few] if len(few) else few


def _lowest(values: Array, k: int) -> list[int]:
    keys = values.astype(np.int64) << 32 | np.arange(len(values))  # Ties keep their order.
    if len(keys) > k:
        keys = np.partition(keys, k)[:k]
    return (np.sort(keys) & 0xFFFFFFFF).tolist()  # type: ignore[no-any-return]
