"""Complete words and titles as the user types."""

import numpy as np

from indexer.analysis import is_stop
from indexer.engine.collectors import Matches
from indexer.engine.engine import Engine
from indexer.index.columns import label_key
from indexer.query.lexer import check_length
from indexer.query.tree import And, Prefix, Query, Term
from indexer.segment.lexicon import lowest

LOOKED_AT = 4  # candidates for each suggestion asked for
CONTEXT = 5  # earlier words that a suggestion must go with


def suggest(engine: Engine, text: str, k: int) -> list[str]:
    """Completions of the last word that lead to a hit, then titles: about half of each."""
    check_length(text)
    parts = [token for token in engine.analyzer.tokens(text) if not token.whole]
    if not parts or not k:
        return []
    typing = parts.pop() if parts[-1].end == len(text) else None
    earlier = [part.term for part in parts][-CONTEXT:]
    words = _words(engine, typing.folded, earlier, k) if typing else []
    completions = [text[: typing.start] + word for word in words if typing]
    wanted: list[Query] = [Term(term, "title") for term in earlier]
    titles = _titles(engine, text, wanted + ([Prefix(typing.text, "title")] if typing else []), k)
    lead = max(k - len(titles), (k + 1) // 2)
    as_titled = {label_key(title): title for title in reversed(titles)}
    distinct: dict[str, str] = {}
    for suggestion in (*completions[:lead], *titles, *completions[lead:]):
        key = label_key(suggestion)
        distinct.setdefault(key, as_titled.get(key, suggestion))
    return list(distinct.values())[:k]


def _words(engine: Engine, prefix: str, earlier: list[str], k: int) -> list[str]:
    context = [Term(term) for term in earlier if not is_stop(term)]
    words = engine.lexicon.starting_with(prefix, LOOKED_AT * k)
    words.sort(key=lambda word: (-engine.lexicon.count(word), word))
    shared = {}
    for word in words[: LOOKED_AT * k]:
        if not is_stop(term := engine.analyzer.term_of(word)):
            count = engine.count(And((*context, Term(term))))
            shared[word] = count if context else min(count, 1)
    return sorted(filter(shared.__getitem__, shared), key=lambda word: -shared[word])[:k]


def _titles(engine: Engine, text: str, wanted: list[Query], k: int) -> list[str]:
    engine.collect(engine.compile(And(tuple(wanted))), matches := Matches())
    doc_nums = np.sort(matches.doc_nums)
    shortest = doc_nums[lowest(engine.snapshot.lengths("title")[doc_nums], LOOKED_AT * k)]
    titles = [str(engine.snapshot.head(n).get("title", "")) for n in shortest.tolist()]
    typed = label_key(text)
    return sorted(dict.fromkeys(titles), key=lambda t: (not label_key(t).startswith(typed), len(t)))
