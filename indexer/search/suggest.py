"""Complete words and titles as the user types."""

from functools import reduce

from indexer.analysis import is_stop
from indexer.index.columns import label_key
from indexer.query.lexer import check_length
from indexer.scoring.ranker import Term
from indexer.search.matching import Matcher
from indexer.segment.lexicon import lowest
from indexer.storage.arrays import Array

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
            form=typing.folded,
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

    def _words(self, prefix: str, earlier: list[Term], k: int) -> list[str]:
        """The commonest words; after other words, those that share the most documents with them."""
        snapshot, vocabulary = self._snapshot, self._vocabulary
        context = self._holders([term for term in earlier if not is_stop(term.text)], None)
        words = vocabulary.words_under(prefix, LOOKED_AT * k)
        words.sort(key=lambda word: (-vocabulary.count(word), word))
        shared: dict[str, int] = {}
        for word in words[: LOOKED_AT * k]:
            term = Term(snapshot.analyzer.term_of[word])
            if context is None and len(shared) == k:
                break
            if is_stop(term.text) or not snapshot.doc_freq(term, None):
                continue
            if context is None:
                shared[word] = 1
            else:
                shared[word] = len(_common(context, snapshot.postings(term, None)[0]))
        return sorted(filter(shared.__getitem__, shared), key=lambda word: -shared[word])[:k]

    def _titles(self, text: str, terms: list[Term], k: int) -> list[str]:
        """Titles that begin with the text come first, and short ones before long."""
        doc_nums = self._holders(terms, "title")
        if doc_nums is None:
            return []
        shortest = doc_nums[lowest(self._snapshot.lengths["title"][doc_nums], LOOKED_AT * k)]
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
